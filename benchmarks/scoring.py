"""Scoring throughput: the authors' padded fp32 batches, `pair` and `set`, on the same encoder."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import permutations
from pathlib import Path

import torch

from benchmarks.timing import MACHINE, timed
from sentorder.corpora.documents import read_documents
from sentorder.report.rendering.table import Table, frame
from sentorder.scoring.loading import load_scorer
from sentorder.scoring.pair.scorer import PairScorer

ROUNDS, DOCUMENTS_A_ROUND = 3, 100
AUTHORS_TOKENS, AUTHORS_BATCH = 105, 32


def run(data: Path, out: Path) -> Iterator[Table]:
    test, dev = (
        [d.sentences for d in read_documents(data / f"corpora/splits/nips/{split}.parquet")]
        for split in ("test", "dev")
    )
    pair, one_pass = (load_scorer(data / "models/nips" / name) for name in ("pair", "set"))
    authors = partial(as_the_authors, PairScorer.load(data / "models/nips/pair", "fp32"))
    ways = {"authors": authors, "pair": pair.score, "set": one_pass.score}
    # A kernel is compiled for each new shape, and the authors' batches have only one.
    for name, score in ways.items():
        score(dev[: 2 if name == "authors" else DOCUMENTS_A_ROUND])
    # They take turns, so that a slow spell of the machine falls on all three.
    seconds, total = dict.fromkeys(ways, 0.0), ROUNDS * DOCUMENTS_A_ROUND
    for start in range(0, total, DOCUMENTS_A_ROUND):
        for name, score in ways.items():
            seconds[name] += timed(score, test[start : start + DOCUMENTS_A_ROUND]).seconds
    rows = [
        {"scorer": name, "seconds": spent, "documents_a_second": total / spent}
        | {"times_as_fast": seconds["authors"] / spent}
        for name, spent in seconds.items()
    ]
    notes = [f"{total} NIPS test abstracts. On a CPU, pair and set run in 8 bits.", MACHINE]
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
