"""A file of scores, decoded under every numbering."""

import pandas as pd

from sentorder.decoding.decoders import PAIRWISE
from sentorder.decoding.pairwise.problem import JOINT_TERMS
from sentorder.evaluation.external.findings import Findings
from sentorder.evaluation.external.own_scores import Scored, is_tsv, read_score_file
from sentorder.evaluation.numbering import numbering_effects
from sentorder.evaluation.ordering import built_in, predictions
from sentorder.evaluation.settings import DecodeSettings
from sentorder.inputs.file import UserFile
from sentorder.inputs.rows import json_rows, parquet_rows
from sentorder.support.errors import InputError
from sentorder.support.progress import terminal_bar

PAIR_DECODERS = [name for name in PAIRWISE if name != "joint"]
LONG_ABOVE = 10


def holds_scores(file: UserFile) -> bool:
    if file.suffix == ".npy" or is_tsv(file):
        return True
    if file.kind not in ("jsonl", "parquet"):
        return False
    _, first = next(json_rows(file) if file.kind == "jsonl" else parquet_rows(file), ("", None))
    return isinstance(first, dict) and any(
        isinstance(first.get(k), list) for k in ("p", "precedence")
    )


def evaluate_scores(
    files: list[UserFile], decoders: list[str] | None, subset: str, settings: DecodeSettings
) -> Findings:
    """Of BerTSP's two files, the one with both directions serves every decoder but toposort."""
    fewest, most = read_files(files)
    known = list(PAIRWISE) if set(JOINT_TERMS) & set(most[0].terms) else PAIR_DECODERS
    decoders = list(dict.fromkeys(name.lower() for name in decoders or known))
    if unknown := [name for name in decoders if name not in known]:
        raise InputError(f"Unknown decoder '{unknown[0]}'. Use one of: {', '.join(known)}.")
    baseline, others = built_in(["toposort"]), built_in([d for d in decoders if d != "toposort"])
    rows = []
    with terminal_bar("Decoding", len(most), "documents") as bar:
        for number, (drawn, whole) in enumerate(zip(fewest, most, strict=True), 1):
            name, place = whole.id or str(number), {"id": number}
            sorts = list(predictions(drawn.named(name), settings, baseline))
            if belongs(sorts[0], subset):
                rows += [row | place for row in sorts if "toposort" in decoders]
                rows += [row | place for row in predictions(whole.named(name), settings, others)]
            bar.update()
    if not rows:
        raise InputError(f"{files[0]} has no {subset} document. Choose another --subset.")
    return findings_of(pd.DataFrame(rows), decoders, settings.shuffles)


def findings_of(rows: pd.DataFrame, decoders: list[str], shuffles: int) -> Findings:
    findings = Findings()
    for decoder in decoders:
        for indexing, group in rows[rows["decoder"] == decoder].groupby("indexing", sort=False):
            rounds = shuffles if indexing == "shuffled" else 1
            findings.add(decoder, indexing, group["order"].tolist(), rounds)
            if indexing == "correct" and (timeouts := group["timed_out"].sum()):
                findings.notes.append(f"{decoder} reached its time limit on {timeouts} documents.")
    findings.compare_numberings()
    findings.notes += [
        "{decoder}'s order varies in {changed:,} documents: in {ties:,} among tied scores, and in "
        "{time_limit:,} at the time limit.".format(**effect)
        for effect in numbering_effects(rows)
        if effect["changed"]
    ]
    return findings


def read_files(files: list[UserFile]) -> tuple[list[Scored], list[Scored]]:
    """Return the documents of the file with the fewest pairs, and of that with the most."""
    if len(files) == 1:
        return (documents := read_score_file(files[0])), documents
    if len(files) == 2 and all(map(is_tsv, files)):
        lines = [len(file.text.split("\n")) for file in files]
        fewest, most = map(read_score_file, files if lines[0] < lines[1] else files[::-1])
        by_id = {document.id: document for document in fewest}
        sizes = [{d.id: d.size for d in documents} for documents in (fewest, most)]
        if lines[0] != lines[1] and sizes[0] == sizes[1]:
            return [by_id[document.id] for document in most], most
    raise InputError(
        f"{files[0]} and {files[-1]} are not BerTSP's TopoSort and TSP files of one run. "
        "Evaluate them one at a time."
    )


def belongs(prediction: dict, subset: str) -> bool:
    if subset in ("all", "long"):
        return subset == "all" or prediction["sentences"] > LONG_ABOVE
    return prediction["cyclic"] == (subset == "cyclic")
