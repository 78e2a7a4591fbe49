"""The mean and the spread of each result over the seeds of training."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from sentorder.evaluation.metrics import evaluate
from sentorder.evaluation.predictions import read_predictions
from sentorder.evaluation.summary import HEADLINE
from sentorder.report.ordering.run import OrderingRun
from sentorder.report.rendering.table import Table


def seeds_table(runs: list[OrderingRun]) -> Table:
    each = pd.DataFrame(row for run in runs for row in results(run))
    columns = {
        f"{m}_{name}": (m, how) for m in HEADLINE for name, how in (("mean",) * 2, ("sd", "std"))
    }
    columns |= {"tau_min": ("tau", "min"), "tau_max": ("tau", "max")}
    groups = each.groupby(["dataset", "scorer", "decoder"], sort=False)
    note = (
        f"Seeds {', '.join(map(str, runs[0].seeds))}, on the same splits; all documents, under the "
        "shuffled indexing. sd is the sample standard deviation."
    )
    return Table(
        "seeds",
        "Mean and spread over seeds",
        groups.agg(seeds=("tau", "size"), **columns).reset_index(),
        [note, *(run.provenance for run in runs)],
        {column: ".3f" for column in columns if column.startswith("tau")},
    )


def results(run: OrderingRun) -> Iterator[dict[str, Any]]:
    for predictions in run.seeds.values():
        for scorer, path in predictions.items():
            rows = read_predictions(path).query("indexing == 'shuffled'")
            for decoder, group in rows.groupby("decoder", sort=False):
                system = {"dataset": run.name, "scorer": scorer, "decoder": decoder}
                yield system | evaluate(order.tolist() for order in group["order"])
