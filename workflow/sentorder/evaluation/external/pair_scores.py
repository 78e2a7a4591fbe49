"""Evaluate a user's file of scores, by running each decoder on it under every numbering."""

import pandas as pd

from sentorder.decoding.decoders import PAIRWISE
from sentorder.decoding.pairwise.problem import JOINT_TERMS
from sentorder.evaluation.external.findings import Findings
from sentorder.evaluation.external.score_files import ScoreEntry, is_btsort_tsv, read_score_file
from sentorder.evaluation.numbering import numbering_effects
from sentorder.evaluation.ordering import load_decoders, prediction_rows
from sentorder.evaluation.settings import DecodeSettings
from sentorder.inputs.file import UserFile
from sentorder.inputs.rows import json_rows, parquet_rows
from sentorder.support.errors import InputError
from sentorder.support.progress import terminal_bar

PRECEDENCE_DECODERS = [name for name in PAIRWISE if name != "joint"]
LONG_ABOVE = 10  # a document with more sentences is in the subset "long"


def holds_scores(file: UserFile) -> bool:
    """Return whether a file has scores, and not orders or text, going by its type or first row."""
    if file.suffix == ".npy" or is_btsort_tsv(file):
        return True
    if file.kind not in ("jsonl", "parquet"):
        return False
    rows = json_rows(file) if file.kind == "jsonl" else parquet_rows(file)
    _, row = next(rows, ("", None))
    if not isinstance(row, dict):
        return False
    return isinstance(row.get("p"), list) or isinstance(row.get("precedence"), list)


def evaluate_scores(
    files: list[UserFile], decoders: list[str] | None, subset: str, settings: DecodeSettings
) -> Findings:
    """Decode a subset of the documents with the named decoders, or all that apply, and measure it.

    `files` is one file of scores, or the two files that a run of BerTSP writes.
    """
    toposort_entries, entries = read_decoder_inputs(files)
    has_joint_terms = any(term in entries[0].terms for term in JOINT_TERMS)
    available = list(PAIRWISE) if has_joint_terms else PRECEDENCE_DECODERS
    decoders = list(dict.fromkeys(name.lower() for name in decoders or available))
    for name in decoders:
        if name not in available:
            raise InputError(f"Unknown decoder '{name}'. Use one of: {', '.join(available)}.")
    toposort_only = load_decoders(["toposort"])
    other_decoders = load_decoders([name for name in decoders if name != "toposort"])
    rows = []
    with terminal_bar("Decoding", len(entries), "documents") as bar:
        entry_pairs = zip(toposort_entries, entries, strict=True)
        for number, (toposort_entry, entry) in enumerate(entry_pairs, 1):
            document_id = entry.id or str(number)
            # Toposort always runs, because its input decides whether the document is cyclic.
            toposort_scores = toposort_entry.to_document_scores(document_id)
            toposort_rows = list(prediction_rows(toposort_scores, settings, toposort_only))
            if is_in_subset(toposort_rows[0], subset):
                document_rows = toposort_rows if "toposort" in decoders else []
                scores = entry.to_document_scores(document_id)
                document_rows += prediction_rows(scores, settings, other_decoders)
                rows += [row | {"id": number} for row in document_rows]
            bar.update()
    if not rows:
        raise InputError(f"{files[0]} has no {subset} document. Choose another --subset.")
    return summarize_predictions(pd.DataFrame(rows), decoders, settings.shuffles)


def summarize_predictions(rows: pd.DataFrame, decoders: list[str], shuffles: int) -> Findings:
    """Return each decoder's metrics under each numbering, with notes on what varies and why."""
    findings = Findings()
    for decoder in decoders:
        decoder_rows = rows[rows["decoder"] == decoder]
        for indexing, group in decoder_rows.groupby("indexing", sort=False):
            repeats = shuffles if indexing == "shuffled" else 1
            findings.add_row(decoder, indexing, group["order"].tolist(), repeats)
        if timeouts := decoder_rows.loc[decoder_rows["timed_out"], "id"].nunique():
            findings.notes.append(f"{decoder} reached its time limit on {timeouts} documents.")
    findings.compare_numberings()
    for effect in numbering_effects(rows):
        if effect["changed"]:
            findings.notes.append(
                f"{effect['decoder']}'s order changes with the numbering in {effect['changed']:,} "
                f"documents. Tied scores explain {effect['ties']:,} of them, and the time limit "
                f"{effect['time_limit']:,}."
            )
    return findings


def read_decoder_inputs(files: list[UserFile]) -> tuple[list[ScoreEntry], list[ScoreEntry]]:
    """Return the scores for toposort and for the other decoders, in the same document order.

    A single file serves both. Of BerTSP's two files, the shorter has one direction of each pair and
    is for toposort, and the longer has both directions.
    """
    if len(files) == 1:
        entries = read_score_file(files[0])
        return entries, entries
    if len(files) == 2 and all(map(is_btsort_tsv, files)):
        line_counts = [len(file.text.split("\n")) for file in files]
        shorter_file, longer_file = files if line_counts[0] < line_counts[1] else files[::-1]
        toposort_by_id = {entry.id: entry for entry in read_score_file(shorter_file)}
        entries = read_score_file(longer_file)
        toposort_sizes = {entry.id: entry.size for entry in toposort_by_id.values()}
        sizes = {entry.id: entry.size for entry in entries}
        if line_counts[0] != line_counts[1] and toposort_sizes == sizes:
            return [toposort_by_id[entry.id] for entry in entries], entries
    raise InputError(
        f"{files[0]} and {files[-1]} are not BerTSP's TopoSort and TSP files of one run. "
        "Evaluate them one at a time."
    )


def is_in_subset(prediction: dict, subset: str) -> bool:
    """Return whether the document of a row of predictions is in a subset that `--subset` names."""
    if subset == "all":
        return True
    if subset == "long":
        return prediction["sentences"] > LONG_ABOVE
    if subset == "cyclic":
        return prediction["cyclic"]
    return not prediction["cyclic"]
