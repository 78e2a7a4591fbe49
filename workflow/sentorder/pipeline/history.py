"""Collect the provenance of results from their records: the runs and corpus files behind them."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from sentorder.pipeline.record import STAGES, Record

# Rules whose names start with these write the same bytes wherever they run. Their runs are left
# out, so that reproducing a result does not change its provenance.
DETERMINISTIC_RULES = ("copy_shipped", "gather_", "decode_orders", "join_", "measure_selections")


def history_of(files: Iterable[str]) -> tuple[list[dict[str, Any]], dict[str, str]]:
    """Return the runs that led to these files, in stage order, and the hash of each corpus file.

    Runs of the report and of `DETERMINISTIC_RULES` are left out.
    """
    runs: list[dict[str, Any]] = []
    corpus_hashes: dict[str, str] = {}
    for record in upstream_records(files):
        corpus_hashes |= record.data
        if not record.rule.startswith(DETERMINISTIC_RULES):
            # The shipped scores of one model all list the run that trained it, so drop repeats.
            runs += [run for run in record.runs if run["stage"] != "report" and run not in runs]
    stage_order = list(STAGES.values())
    runs.sort(key=lambda run: (stage_order.index(run["stage"]), run["result"]))
    return runs, dict(sorted(corpus_hashes.items()))


def upstream_records(files: Iterable[str]) -> list[Record]:
    """Return the records of the jobs that wrote these files, and of all jobs upstream of them."""
    records: dict[Path, Record] = {}
    pending = list(files)
    while pending:
        folder = Path(pending.pop()).parent
        if folder in records:
            continue
        record = Record.read(folder)
        if not record:
            continue
        records[folder] = record
        # The report reads the splits only to quote examples, and not every clone has the splits.
        is_report = folder.parts[2] == "report"  # the part after data/<experiment>/
        pending += [name for name in record.inputs if not (is_report and "/corpora/" in name)]
    return list(records.values())
