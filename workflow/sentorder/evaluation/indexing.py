"""The decode stage: every decoder on every document, under every numbering of its sentences.

This is the one place where the gold order meets the decoders, and it does so on purpose: the
`correct` and `reverse` numberings are the leak that the experiment measures.
"""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from scipy.special import expit

from sentorder.corpora.documents import draw
from sentorder.decoding.confidence import confidence
from sentorder.decoding.decode import DECODERS, run
from sentorder.decoding.pairwise.joint import joint_terms
from sentorder.decoding.pairwise.problem import Problem
from sentorder.decoding.pairwise.toposort import has_cycle
from sentorder.evaluation.predictions import SCHEMA
from sentorder.parts import rows_of_part
from sentorder.progress import progress
from sentorder.scoring.scores import SCORES, DocumentScores, read_scores
from sentorder.settings import Decoding

DOCUMENTS_PER_ROW_GROUP = 256
JOINT_TERMS = ("adjacency", "first", "last")


def decode_scores(out: Path, scores: Path, settings: Decoding, part: int = 0) -> None:
    share = rows_of_part(SCORES.open_parquet(scores).metadata.num_rows, 1, part, settings.parts)
    documents = islice(read_scores(scores), share.start, share.stop)
    with (
        pq.ParquetWriter(out / "predictions.parquet", SCHEMA) as writer,
        progress("Decoding", len(share), "documents") as bar,
    ):
        while batch := list(islice(documents, DOCUMENTS_PER_ROW_GROUP)):
            rows = [row for document in batch for row in predictions(document, settings)]
            writer.write_table(pa.Table.from_pylist(rows, SCHEMA))
            bar.update(len(batch))


def predictions(document: DocumentScores, settings: Decoding) -> Iterator[dict[str, Any]]:
    size = len(document.positions)
    rng = np.random.default_rng([settings.seed, int(draw(document.id) * 2**48)])
    p = expit(document.terms["precedence"])
    np.fill_diagonal(p, 0)
    upper = np.triu(np.ones((size, size), bool), 1)
    heads = rng.random((size, size)) < 0.5
    asked = (upper & heads) | (upper & ~heads).T
    facts = {
        "id": document.id,
        "sentences": size,
        "cyclic": has_cycle(p, asked),
        "neutral_pairs": int((upper & (p > 0.5) & (p.T > 0.5)).sum()),
    }
    terms = {name: document.terms[name] for name in JOINT_TERMS if name in document.terms}
    weight = float(document.terms.get("precedence_weight", 1))
    problem = Problem(p, asked, settings.exact_up_to, settings.time_limit, weight, terms)
    # Without terms of its own, `joint` would only repeat `lop`.
    decoders = [decoder for decoder in DECODERS if decoder != "joint" or terms]
    sureness = confidence(k=1, **joint_terms(p, weight, **terms)) if terms else None
    solved: dict = {}
    for indexing, shuffle, units in numberings(document.positions, settings.shuffles, rng):
        numbered = problem.renumbered(units)
        for decoder in decoders:
            result = run(decoder, numbered, units.tolist(), solved)
            yield facts | {
                "decoder": decoder,
                "indexing": indexing,
                "shuffle": shuffle,
                "order": document.positions[units[result.order]].tolist(),
                "score": result.score,
                "optimal": result.optimal,
                "timed_out": result.timed_out,
                "confidence": sureness.probabilities[0]
                if sureness and decoder == "joint"
                else None,
            }


def numberings(
    positions: np.ndarray, shuffles: int, rng: np.random.Generator
) -> Iterator[tuple[str, int, np.ndarray]]:
    """Yield each indexing, with the canonical index of the sentence that each number goes to."""
    correct = np.argsort(positions)
    yield "correct", 0, correct
    for shuffle in range(shuffles):
        yield "shuffled", shuffle, rng.permutation(len(positions))
    yield "reverse", 0, correct[::-1]
