"""Sentence splitters, on hard cases and on rejoined documents of SENTORDER_SHARED's corpora."""

import json
import os
import subprocess
import sys
from collections.abc import Iterator
from itertools import accumulate
from pathlib import Path

from benchmarks.timing import MACHINE, timed
from sentorder.corpora.documents import letters
from sentorder.corpora.readers import authors, eos
from sentorder.report.rendering.table import Table, frame
from sentorder.text.sentences import segment

PEERS = ("sentencex", "pysbd", "syntok", "blingfire")
DOCUMENTS = 1000
NOTE = (
    "cases counts the paragraphs of tests/cases/splitting.txt that are cut just as they should be; "
    "our rules were written with those in view. The other columns are F1 of the boundaries, in "
    f"percent, on up to {DOCUMENTS:,} documents. sind and nips are lower-cased, and nips is "
    "tokenised. time is relative to ours."
)


def run(data: Path, out: Path) -> Iterator[Table]:
    if not (shared := os.environ.get("SENTORDER_SHARED")):
        print("Skipped splitters: SENTORDER_SHARED names no folder of corpora.", file=sys.stderr)
        return
    corpora, rows = known_boundaries(Path(shared, "corpora")), []
    for name in ("ours", *PEERS):
        row: dict = {"splitter": name, "time": 0.0}
        for corpus, golds in corpora.items():
            found, seconds = split(name, [" ".join(gold) for gold in golds])
            row[corpus] = exact(found, golds) if corpus == "cases" else f1(found, golds)
            row["time"] += seconds
        rows.append(row)
    rows = [row | {"time": row["time"] / rows[0]["time"]} for row in rows]
    yield Table("splitters", "Sentence splitters", frame(rows), [NOTE, MACHINE])


def known_boundaries(folder: Path) -> dict[str, list[list[str]]]:
    read = {
        "acl": authors.read({"all": folder / "acl-sample/acl.zip"}, authors.Options()),
        "sind": eos.read({"test": folder / "sind/test.tsv"}, eos.Options()),
        "nips": eos.read({"test": folder / "nips/test.lower"}, eos.Options()),
    }
    cases = Path("tests/cases/splitting.txt").read_text("utf-8").splitlines()
    return {"cases": [case.split(" | ") for case in cases]} | {
        name: [list(d.sentences) for d in documents if d.sentences][:DOCUMENTS]
        for name, documents in read.items()
    }


def split(name: str, texts: list[str]) -> tuple[list[list[str]], float]:
    if name == "ours":
        call = timed(lambda: list(map(segment, texts)))
        return call.result, call.seconds
    command = [".venv-peers/bin/python", "benchmarks/splitter_peers.py", name]
    return json.loads(subprocess.check_output(command, input=json.dumps(texts), text=True))


def exact(found: list[list[str]], golds: list[list[str]]) -> str:
    right = sum([s.strip() for s in f] == gold for f, gold in zip(found, golds, strict=True))
    return f"{right} of {len(golds)}"


def f1(found: list[list[str]], golds: list[list[str]]) -> float:
    ours, theirs = boundaries(found), boundaries(golds)
    return 200 * len(ours & theirs) / (len(ours) + len(theirs))


def boundaries(documents: list[list[str]]) -> set[tuple[int, int]]:
    """Count letters alone, since some splitters drop or add spaces."""
    return {
        (number, end)
        for number, pieces in enumerate(documents)
        for end in accumulate(len(letters(piece)) for piece in pieces[:-1])
    }
