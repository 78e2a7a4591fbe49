"""Scoring throughput: the authors' padded fp32 batches, `pair` and `set`, on the same encoder."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import permutations
from pathlib import Path

import torch

from benchmarks.timing import MACHINE, timed
from sentorder.corpora.documents import read_documents
from sentorder.report.table import Table, frame
from sentorder.scoring.pair import PairScorer
from sentorder.scoring.set import SetScorer

DOCUMENTS = 50
AUTHORS_TOKENS, AUTHORS_BATCH = 105, 32


def run(data: Path, out: Path) -> Iterator[Table]:
    test = read_documents(data / "corpora/splits/nips/test.parquet")
    documents = [document.sentences for document in test[:DOCUMENTS]]
    pair = PairScorer.load(data / "models/nips/pair")
    ways = {"authors": partial(as_the_authors, pair), "pair": pair.score}
    ways["set"] = SetScorer.load(data / "models/nips/set").score
    rows: list[dict] = []
    for name, score in ways.items():
        score([document.sentences for document in test[-5:]])
        seconds = timed(score, documents).seconds
        gain = rows[-1]["seconds"] / seconds if rows else None
        row = {"scorer": name, "seconds": seconds, "documents_a_second": len(documents) / seconds}
        rows.append(row | {"times_the_row_above": gain})
    notes = [f"{len(documents)} NIPS test abstracts. pair and set run on {pair.runtime}.", MACHINE]
    yield Table("scoring", "Scoring throughput", frame(rows), notes)


def as_the_authors(scorer: PairScorer, documents: Sequence[Sequence[str]]) -> list[torch.Tensor]:
    pairs = [pair for document in documents for pair in permutations(document, 2)]
    padding = {"padding": "max_length", "truncation": True, "max_length": AUTHORS_TOKENS}
    logits = []
    with torch.no_grad():
        for start in range(0, len(pairs), AUTHORS_BATCH):
            inputs = scorer.tokenizer(
                pairs[start : start + AUTHORS_BATCH], return_tensors="pt", **padding
            )
            logits.append(scorer.model(**inputs.to(scorer.runtime.device)).logits.cpu())
    return logits
