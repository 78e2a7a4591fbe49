"""How often `insert` and `check` are right."""

from typing import Any

import pandas as pd

from sentorder.evaluation.predictions import MENDING
from sentorder.report.ordering.run import OrderingRun
from sentorder.report.rendering.table import Table, frame

NOTE = (
    "Percentages of documents of 4 to 10 sentences. inserted: a sentence that was taken out is put "
    "back in its place. named: with one sentence moved two places or more, check flags the "
    "document and names that one first. chance is a guess's share of either. false_alarm: check "
    "flags the document as it was written. The mean counts each dataset alike."
)
MEASURES = ["inserted", "named", "chance", "false_alarm"]


def mending_tables(runs: list[OrderingRun]) -> list[Table]:
    rows: list[dict[str, Any]] = []
    for run in runs:
        if run.mending and (trials := MENDING.read_json(run.mending / "mending.json")["trials"]):
            shares = pd.DataFrame(trials).eval("chance = 1 / sentences")[MEASURES].mean()
            rows.append({"dataset": run.name, "documents": len(trials), **100 * shares})
    if not rows:
        return []
    total = sum(row["documents"] for row in rows)
    rows.append({"dataset": "mean", "documents": total, **pd.DataFrame(rows)[MEASURES].mean()})
    notes = [NOTE, *(run.description for run in runs)]
    return [
        Table("mending", "insert and check", frame(rows), notes, dict.fromkeys(MEASURES, ".1f"))
    ]
