"""Tables of the mean and spread over seeds, for each result and each gain that the paper claims."""

from collections.abc import Iterator
from statistics import fmean, stdev
from typing import Any

import numpy as np

from sentorder.evaluation.outcomes import HEADLINE_METRICS, System
from sentorder.report.ordering.claims import GAINS, published_gain
from sentorder.report.ordering.run import OrderingRun
from sentorder.report.rendering.table import Table, make_frame

NOTE = "Every seed has the same splits. The spread, sd, is the sample standard deviation."
GAINS_NOTE = (
    "A gain is the difference between two decoders on the same model. Level sd is the spread of "
    "the better decoder's own figure, which limits any comparison between separate trainings."
)


def seeds_tables(runs: list[OrderingRun]) -> Iterator[Table]:
    """Yield `seeds` and `seed_gains`, for the datasets that list seeds."""
    runs = [run for run in runs if any(each.seeds for each in run.scorers.values())]
    if not runs:
        return
    spreads = make_frame(row for run in runs for row in spread_rows(run))
    formats = {column: ".3f" for column in spreads if column.startswith("tau")}
    yield Table("seeds", "Mean and spread over seeds", spreads, [NOTE], formats)
    gains = make_frame(row for run in runs if run.follows_paper for row in gain_rows(run))
    if len(gains):
        title = "The paper's gains beside the spread over seeds"
        yield Table("seed_gains", title, gains, [GAINS_NOTE, NOTE], dict.fromkeys(gains, ".3f"))


def standard_deviation(values: list[float]) -> float | None:
    """Return the sample standard deviation, or None for fewer than two values."""
    return stdev(values) if len(values) > 1 else None


def spread_rows(run: OrderingRun) -> Iterator[dict[str, Any]]:
    """Yield each headline metric's mean and standard deviation over seeds, a row per system.

    Only systems with a trained scorer, under a shuffled or given numbering, are included.
    """
    for system in run.outcomes.fractions:
        if not system.is_fair or system.scorer not in run.trained:
            continue
        by_seed = run.metrics_by_seed(system, "all")
        row: dict[str, Any] = {
            "dataset": run.name,
            "scorer": system.scorer,
            "decoder": system.decoder,
            "seeds": len(by_seed["tau"]),
        }
        for metric in HEADLINE_METRICS:
            row[f"{metric}_mean"] = fmean(by_seed[metric])
            row[f"{metric}_sd"] = standard_deviation(by_seed[metric])
        yield row | {"tau_min": min(by_seed["tau"]), "tau_max": max(by_seed["tau"])}


def gain_rows(run: OrderingRun) -> Iterator[dict[str, Any]]:
    """Yield the mean and spread over seeds of each gain that the paper claims on all documents.

    There are no rows if the first scorer was imported, and so has no seeds.
    """
    if run.first_scorer not in run.trained:
        return
    for gain in GAINS:
        systems = [System(run.first_scorer, *method) for method in (gain.better, gain.worse)]
        if gain.subset != "all" or not all(map(run.has, systems)):
            continue
        better, worse = (run.metrics_by_seed(system, "all")[gain.metric] for system in systems)
        differences = np.subtract(better, worse).tolist()
        yield {
            "dataset": run.name,
            "claim": gain.claim,
            "paper_gain": published_gain(run, gain),
            "gain_mean": fmean(differences),
            "gain_sd": standard_deviation(differences),
            "level_sd": standard_deviation(better),
        }
