"""The runs and the corpus files behind some results, gathered from their records."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from sentorder.pipeline.record import STAGES, Record

# These give the same bytes wherever they run, so a reproduction must not be credited for them.
REPEATABLE = ("copy_shipped", "gather_", "decode_orders", "join_", "measure_selections")


def history_of(files: Iterable[str]) -> tuple[list[dict[str, Any]], dict[str, str]]:
    """Return the runs in the order of their stages, and the hash of each corpus file."""
    records: dict[Path, Record] = {}
    waiting = list(files)
    while waiting:
        folder = Path(waiting.pop()).parent
        if folder not in records and (record := Record.read(folder)):
            records[folder] = record
            # The tables read the splits only to quote them, which not every clone can do.
            is_report = folder.parts[2] == "report"
            waiting += [name for name in record.inputs if not (is_report and "/corpora/" in name)]
    runs: list[dict[str, Any]] = []
    data: dict[str, str] = {}
    for record in records.values():
        data |= record.data
        if not record.rule.startswith(REPEATABLE):
            # Shipped scores of one model each repeat the run that trained it.
            runs += [run for run in record.runs if run["stage"] != "report" and run not in runs]
    runs.sort(key=lambda run: (list(STAGES.values()).index(run["stage"]), run["result"]))
    return runs, dict(sorted(data.items()))
