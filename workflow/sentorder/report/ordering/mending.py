"""How often `check` and `insert` are right."""

from typing import Any

import numpy as np

from sentorder.evaluation.predictions import MENDING
from sentorder.mending.fitting import SPOILT_SHARE
from sentorder.report.ordering.run import OrderingRun
from sentorder.report.rendering.table import Table, frame

Trials = dict[str, list[dict[str, Any]]]
NOTES = (
    "words are those of the passages that check read as they were written, and false_alarms the "
    "passages among them that it remarked on. In each of the spoilt passages one unit was moved "
    "two places or more; named is the share in which check's first remark is on that unit. stated "
    "is the mean chance that first remarks give, and cured the share of them that restore the "
    f"order, both for a text with {SPOILT_SHARE:.0%} of its passages spoilt.",
    "In each of the inserts a unit was taken out; inserted is the share that was put back in its "
    "place, and chance a guess's. own_refused is the share of those units that were said to belong "
    "nowhere, and stranger_refused the same for a unit of another passage of the dataset.",
    "Shares are percentages.",
)
INSERTS = ("inserted", "own_refused", "stranger_refused")
SHARES = ("named", "stated", "cured", "chance", *INSERTS)


def mending_tables(runs: list[OrderingRun]) -> list[Table]:
    read = {r.name: MENDING.read_json(r.mending / "mending.json") for r in runs if r.mending}
    if not (tried := {name: trials for name, trials in read.items() if trials["spoilt"]}):
        return []
    kinds = ("sound", "spoilt", "inserts")
    pooled = {kind: [each for trials in tried.values() for each in trials[kind]] for kind in kinds}
    rows = [{"dataset": name} | row_of(t) for name, t in [*tried.items(), ("all", pooled)]]
    notes = [*NOTES, *(run.description for run in runs)]
    return [Table("mending", "check and insert", frame(rows), notes, dict.fromkeys(SHARES, ".1f"))]


def row_of(trials: Trials) -> dict[str, Any]:
    sound, spoilt, inserts = trials["sound"], trials["spoilt"], trials["inserts"]
    remarks = [
        (trial["stated"], trial.get("cured", False), share / len(kind))
        for kind, share in ((sound, 1 - SPOILT_SHARE), (spoilt, SPOILT_SHARE))
        for trial in kind
        if "stated" in trial
    ]
    stated = cured = None
    if remarks:
        stated, cured = 100 * np.average([r[:2] for r in remarks], 0, [r[2] for r in remarks])
    return {
        "words": sum(trial["words"] for trial in sound),
        "false_alarms": sum("stated" in trial for trial in sound),
        "spoilt": len(spoilt),
        "named": 100 * np.mean([trial["named"] for trial in spoilt]),
        "stated": stated,
        "cured": cured,
        "inserts": len(inserts),
        "chance": 100 * np.mean([1 / trial["gaps"] for trial in inserts]),
    } | {name: 100 * np.mean([trial[name] for trial in inserts]) for name in INSERTS}
