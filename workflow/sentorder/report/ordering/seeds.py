"""The mean and the spread of each result, and of each gain that the paper claims, over seeds."""

from collections.abc import Iterator
from statistics import fmean, stdev
from typing import Any

import numpy as np

from sentorder.evaluation.summary import HEADLINE, System
from sentorder.report.ordering.claims import GAINS, published_gain
from sentorder.report.ordering.run import OrderingRun
from sentorder.report.rendering.table import Table, frame

NOTE = "Every seed has the same splits. sd is the sample standard deviation."
GAINS_NOTE = (
    "gain_mean and gain_sd are of the difference between two decoders on one seed's model. "
    "level_sd is the spread of the better one's own figure, which a comparison across trainings "
    "would have to overcome."
)


def seeds_tables(runs: list[OrderingRun]) -> Iterator[Table]:
    if not (runs := [run for run in runs if run.seeds]):
        return
    notes = [NOTE, *(run.description for run in runs)]
    rows = frame(row for run in runs for row in spreads(run))
    formats = {column: ".3f" for column in rows if column.startswith("tau")}
    yield Table("seeds", "Mean and spread over seeds", rows, notes, formats)
    if len(rows := frame(row for run in runs if run.follows_paper for row in gains(run))):
        formats = dict.fromkeys(rows, ".3f")
        title = "The paper's gains beside the spread over seeds"
        yield Table("seed_gains", title, rows, [GAINS_NOTE, *notes], formats)


def sd(figures: list[float]) -> float | None:
    return stdev(figures) if len(figures) > 1 else None


def spreads(run: OrderingRun) -> Iterator[dict[str, Any]]:
    for system in (s for s in run.outcomes.fractions if s.is_fair and s.scorer in run.models):
        each = run.over_seeds(system, "all")
        row = {"dataset": run.name, "scorer": system.scorer, "decoder": system.decoder}
        figures: dict[str, Any] = {"seeds": len(each["tau"])}
        for metric in HEADLINE:
            figures |= {f"{metric}_mean": fmean(each[metric]), f"{metric}_sd": sd(each[metric])}
        yield row | figures | {"tau_min": min(each["tau"]), "tau_max": max(each["tau"])}


def gains(run: OrderingRun) -> Iterator[dict[str, Any]]:
    for gain in (gain for gain in GAINS if gain.subset == "all"):
        systems = [System(run.lead, *method) for method in (gain.better, gain.worse)]
        if run.lead not in run.models or not run.outcomes.fractions.keys() >= set(systems):
            continue
        better, worse = (run.over_seeds(system, "all")[gain.metric] for system in systems)
        ours = np.subtract(better, worse).tolist()
        yield {
            "dataset": run.name,
            "claim": gain.claim,
            "paper_gain": published_gain(run, gain),
            "gain_mean": fmean(ours),
            "gain_sd": sd(ours),
            "level_sd": sd(better),
        }
