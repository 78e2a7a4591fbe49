"""Throughput of `pair` and `set` against the authors' padded fp32 batches, on the same encoder."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import permutations
from pathlib import Path

import torch

from benchmarks.timing import timed
from sentorder.corpora.documents import read_documents
from sentorder.report.rendering.table import Table, make_frame
from sentorder.scoring.loading import load_scorer
from sentorder.scoring.pair.scorer import PairScorer

# The scorers alternate for this many rounds, so that a slow period of the machine affects them all.
ROUNDS = 3
DOCUMENTS_PER_ROUND = 100
AUTHORS_SEQUENCE_LENGTH = 105
AUTHORS_BATCH_SIZE = 32


def run(data: Path, out: Path) -> Iterator[Table]:
    """Yield the table of each scorer's throughput on NIPS abstracts."""
    splits = data / "corpora/splits/nips"
    test = [document.sentences for document in read_documents(splits / "test.parquet")]
    dev = [document.sentences for document in read_documents(splits / "dev.parquet")]
    pair_scorer = load_scorer(data / "models/nips/pair")
    set_scorer = load_scorer(data / "models/nips/set")
    fp32_pair_scorer = PairScorer.load(data / "models/nips/pair", "fp32")
    score_functions = {
        "authors": partial(score_padded_batches, fp32_pair_scorer),
        "pair": pair_scorer.score,
        "set": set_scorer.score,
    }
    # Warm up. A kernel is compiled for each new shape, and the authors' batches have only one.
    for name, score in score_functions.items():
        warmup_documents = 2 if name == "authors" else DOCUMENTS_PER_ROUND
        score(dev[:warmup_documents])
    seconds = dict.fromkeys(score_functions, 0.0)
    document_count = ROUNDS * DOCUMENTS_PER_ROUND
    for start in range(0, document_count, DOCUMENTS_PER_ROUND):
        for name, score in score_functions.items():
            seconds[name] += timed(score, test[start : start + DOCUMENTS_PER_ROUND]).seconds
    rows = [
        {
            "scorer": name,
            "seconds": elapsed,
            "documents_a_second": document_count / elapsed,
            "times_as_fast": seconds["authors"] / elapsed,
        }
        for name, elapsed in seconds.items()
    ]
    note = (
        f"The input is {document_count} NIPS test abstracts. On a CPU, pair and set are quantized "
        "to int8."
    )
    yield Table("scoring", "Scoring throughput", make_frame(rows), [note])


def score_padded_batches(
    scorer: PairScorer, documents: Sequence[Sequence[str]]
) -> list[torch.Tensor]:
    """Return logits for all sentence pairs, padded to a fixed length as in the authors' code."""
    pairs = [pair for document in documents for pair in permutations(document, 2)]
    logits = []
    with torch.no_grad():
        for start in range(0, len(pairs), AUTHORS_BATCH_SIZE):
            inputs = scorer.tokenizer(
                pairs[start : start + AUTHORS_BATCH_SIZE],
                return_tensors="pt",
                padding="max_length",
                truncation=True,
                max_length=AUTHORS_SEQUENCE_LENGTH,
            )
            logits.append(scorer.model(**inputs.to(scorer.runtime.device)).logits.cpu())
    return logits
