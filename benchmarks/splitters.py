"""Sentence splitters, on hard cases and on corpora whose sentences are joined and split again."""

import json
import os
import subprocess
import sys
from collections.abc import Iterator
from itertools import accumulate
from pathlib import Path

from benchmarks.timing import PEERS_PYTHON, timed
from sentorder.corpora.readers import authors, eos
from sentorder.report.rendering.table import Table, make_frame
from sentorder.text.fingerprint import text_fingerprint
from sentorder.text.sentences import segment

PEERS = ("sentencex", "pysbd", "syntok", "blingfire")
MAX_DOCUMENTS = 1000
NOTE = (
    "cases counts the paragraphs of tests/cases/splitting.txt that are split exactly right; our "
    "rules were written with those paragraphs in mind. acl, sind and nips give the F1 score of the "
    f"sentence boundaries, in percent, on up to {MAX_DOCUMENTS:,} documents. sind and nips are "
    "lower-cased, and nips is tokenized. time is relative to our splitter."
)


def run(data: Path, out: Path) -> Iterator[Table]:
    """Yield the table of accuracy and speed, or nothing if SENTORDER_SHARED is not set."""
    shared = os.environ.get("SENTORDER_SHARED")
    if not shared:
        print("Skipped splitters: set SENTORDER_SHARED to the folder of corpora.", file=sys.stderr)
        return
    gold_by_corpus = read_gold_sentences(Path(shared, "corpora"))
    rows = []
    for name in ("ours", *PEERS):
        row: dict = {"splitter": name, "time": 0.0}
        for corpus, gold in gold_by_corpus.items():
            predicted, seconds = run_splitter(name, [" ".join(sentences) for sentences in gold])
            if corpus == "cases":
                row[corpus] = f"{count_exact_matches(predicted, gold)} of {len(gold)}"
            else:
                row[corpus] = boundary_f1(predicted, gold)
            row["time"] += seconds
        rows.append(row)
    our_seconds = rows[0]["time"]
    for row in rows:
        row["time"] /= our_seconds
    yield Table("splitters", "Sentence splitters", make_frame(rows), [NOTE])


def read_gold_sentences(folder: Path) -> dict[str, list[list[str]]]:
    """Return the documents of the hard cases and of each corpus, as lists of sentences."""
    corpora = {
        "acl": authors.read({"all": folder / "acl-sample/acl.zip"}, authors.Options()),
        "sind": eos.read({"test": folder / "sind/test.tsv"}, eos.Options()),
        "nips": eos.read({"test": folder / "nips/test.lower"}, eos.Options()),
    }
    cases = Path("tests/cases/splitting.txt").read_text("utf-8").splitlines()
    gold_by_corpus = {"cases": [case.split(" | ") for case in cases]}
    for name, documents in corpora.items():
        nonempty = [list(document.sentences) for document in documents if document.sentences]
        gold_by_corpus[name] = nonempty[:MAX_DOCUMENTS]
    return gold_by_corpus


def run_splitter(name: str, texts: list[str]) -> tuple[list[list[str]], float]:
    """Return each text's sentences, and the total seconds. A peer runs in a separate process."""
    if name == "ours":
        call = timed(lambda: list(map(segment, texts)))
        return call.result, call.seconds
    command = [PEERS_PYTHON, "benchmarks/splitter_peers.py", name]
    return json.loads(subprocess.check_output(command, input=json.dumps(texts), text=True))


def count_exact_matches(predicted: list[list[str]], gold: list[list[str]]) -> int:
    """Return the number of documents whose sentences, once stripped, equal the gold ones."""
    matches = 0
    for sentences, gold_sentences in zip(predicted, gold, strict=True):
        if [sentence.strip() for sentence in sentences] == gold_sentences:
            matches += 1
    return matches


def boundary_f1(predicted: list[list[str]], gold: list[list[str]]) -> float:
    """Return the F1 score of the sentence boundaries over all documents, in percent."""
    predicted_boundaries = sentence_boundaries(predicted)
    gold_boundaries = sentence_boundaries(gold)
    correct = len(predicted_boundaries & gold_boundaries)
    return 200 * correct / (len(predicted_boundaries) + len(gold_boundaries))


def sentence_boundaries(documents: list[list[str]]) -> set[tuple[int, int]]:
    """Return (document index, offset) for each boundary between two sentences.

    Offsets count only letters and digits, since some splitters drop or add spaces.
    """
    boundaries = set()
    for index, sentences in enumerate(documents):
        lengths = [len(text_fingerprint(sentence)) for sentence in sentences[:-1]]
        boundaries.update((index, offset) for offset in accumulate(lengths))
    return boundaries
