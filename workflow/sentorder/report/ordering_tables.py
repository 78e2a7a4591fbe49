"""The tables of sentence ordering: the long one, the tests, and the paper's Tables 2 to 6."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from sentorder.evaluation.metrics import METRICS
from sentorder.evaluation.summary import HEADLINE, System
from sentorder.report.ordering_run import OrderingRun
from sentorder.report.published import published_results
from sentorder.report.table import Table

FORMATS = {"tau": ".3f", "tau_low": ".3f", "tau_high": ".3f"}
IDENTITY = ["dataset", "scorer", "decoder", "indexing", "documents"]
PAPER_NOTE = (
    "Columns named paper are Keswani and Jhamtani's (INLG 2021), from bert-base-uncased on their "
    "own preparation of each corpus. Their worst-case B-TSort is toposort under the reverse "
    "indexing; a user would get the shuffled one, which is a mean over several shuffles."
)


def ordering_tables(runs: list[OrderingRun]) -> Iterator[Table]:
    notes = [run.provenance for run in runs]
    long_above = runs[0].settings.long_above
    everything = pd.concat(run.summary for run in runs)
    interval_note = "low and high bound a 95% bootstrap interval over documents."
    yield Table(
        "ordering",
        "Every decoder under every indexing",
        everything,
        [interval_note, *notes],
        FORMATS,
    )
    windows = tuple(metric for metric in METRICS if metric.startswith("window"))
    for name, title, subset, metrics in (
        ("table2_cyclic", "Documents whose toposort graph has a cycle", "cyclic", HEADLINE),
        ("table3_all", "All documents", "all", HEADLINE),
        ("table4_long", f"Documents of more than {long_above} sentences", "long", HEADLINE),
        ("table5_ends", "First and last sentences", "all", ("first", "last")),
        ("table6_displacement", "Sentences within a window of their place", "all", windows),
    ):
        rows = pd.DataFrame([row for run in runs for row in paper_rows(run, subset, metrics)])
        rows = rows if len(rows) else pd.DataFrame(columns=[*IDENTITY, *metrics])
        extra = [PAPER_NOTE] if any(column.startswith("paper") for column in rows) else []
        if lacking := [run.name for run in runs if run.name not in set(rows["dataset"])]:
            extra.append(f"No such documents in: {', '.join(lacking)}.")
        yield Table(name, title, rows, [*extra, *notes], FORMATS)
    test_note = (
        "difference is the system under the shuffled indexing minus the baseline. p is two-sided, "
        "from a paired randomisation test, and is not corrected for the number of tests."
    )
    yield Table(
        "significance",
        "Paired tests",
        pd.DataFrame([row for run in runs for row in comparisons(run)]),
        [test_note, interval_note, *notes],
        {"difference": "+.3f", "low": "+.3f", "high": "+.3f", "p": ".4f"},
    )


def shown_systems(summary: pd.DataFrame) -> pd.DataFrame:
    """Keep all indexings of the paper's toposort, and for the rest the one that a user gets."""
    leaky = (summary["decoder"] == "toposort") & (summary["scorer"] == summary["scorer"].iloc[0])
    rows = summary[leaky | (summary["indexing"] == "shuffled")]
    return pd.concat(group for _, group in rows.groupby(["scorer", "decoder"], sort=False))


def paper_rows(run: OrderingRun, subset: str, metrics: tuple[str, ...]) -> Iterator[dict[str, Any]]:
    for row in shown_systems(run.summary).to_dict("records"):
        if row["subset"] != subset:
            continue
        ours = {column: row[column] for column in (*IDENTITY, *metrics)}
        if "tau" in metrics:
            ours["tau_interval"] = f"[{row['tau_low']:.3f}, {row['tau_high']:.3f}]"
        if run.published_as and row["scorer"] == "pair":
            key = (run.published_as, subset, row["decoder"], row["indexing"])
            theirs = published_results().get(key, {})
            ours |= {f"paper_{metric}": theirs.get(metric) for metric in metrics}
        yield ours


def comparisons(run: OrderingRun) -> Iterator[dict[str, Any]]:
    for system in run.outcomes.fractions:
        if system.indexing != "shuffled" or system.decoder == "toposort":
            continue
        baselines = [System(system.scorer, "toposort", name) for name in ("shuffled", "reverse")]
        if system.decoder == "joint" and "pair" in run.models:
            baselines += [System("pair", "ensemble"), System("pair", "lop")]
        for baseline in baselines:
            yield from ({"dataset": run.name} | r for r in run.outcomes.compare(system, baseline))
