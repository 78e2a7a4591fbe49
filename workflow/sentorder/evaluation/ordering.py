"""The decode stage of orders: each decoder on each document, under each numbering.

This is the one place where the gold order meets the decoders, and it does so on purpose: the
`correct` and `reverse` numberings are the leak that the experiment measures. A decoder gets the
renumbered matrix as it is, and nothing is sorted or remembered on its behalf.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import islice
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import numpy as np
import pyarrow as pa
from scipy.special import expit

from sentorder.corpora.documents import hash_uniform
from sentorder.decoding.decoders import JOINT_CONFIDENCE, PAIRWISE
from sentorder.decoding.pairwise.problem import JOINT_TERMS, Problem
from sentorder.decoding.pairwise.toposort import has_cycle
from sentorder.decoding.result import Result
from sentorder.evaluation.predictions import SCHEMA
from sentorder.evaluation.settings import DecodeSettings
from sentorder.scoring.scores import SCORES, DocumentScores, read_scores
from sentorder.support.errors import InputError
from sentorder.support.parts import rows_of_part, write_in_shards
from sentorder.support.progress import progress

DOCUMENTS_A_SHARD = 64

Decoders = Mapping[str, Callable[[Problem], Result]]


def built_in(names: Sequence[str]) -> Decoders:
    return {name: resolve_name(PAIRWISE[name]) for name in names}


def decode_scores(
    out: Path,
    scores: Path,
    settings: DecodeSettings,
    part: int = 0,
    decoders: Decoders | None = None,
) -> None:
    """Shards that an interrupted run finished are kept."""
    share = rows_of_part(SCORES.open_parquet(scores).metadata.num_rows, 1, part, settings.parts)
    documents = islice(read_scores(scores), share.start, share.stop)
    batches = iter(lambda: list(islice(documents, DOCUMENTS_A_SHARD)), [])

    def table_of(batch: list[DocumentScores]) -> pa.Table:
        rows = [row for each in batch for row in predictions(each, settings, decoders)]
        return pa.Table.from_pylist(rows, SCHEMA)

    with progress("Decoding", len(share), "documents") as bar:
        for done in write_in_shards(out / "predictions.parquet", batches, table_of):
            bar.update(done)


def predictions(
    document: DocumentScores,
    settings: DecodeSettings,
    decoders: Decoders | None = None,
) -> Iterator[dict[str, Any]]:
    problem, facts, rng = problem_of(document, settings)
    # Without terms of its own, `joint` would only repeat `lop`.
    given = built_in(settings.built_in) if decoders is None else decoders
    chosen = {n: decoder for n, decoder in given.items() if n != "joint" or problem.terms}
    sureness = resolve_name(JOINT_CONFIDENCE)(problem) if "joint" in chosen else None
    for indexing, shuffle, units in numberings(document.positions, settings.shuffles, rng):
        for name, decoder in chosen.items():
            try:
                result = decoder(problem.renumbered(units))
            except InputError as error:
                raise InputError(f"On document '{document.id}', {error}") from error
            yield facts | {
                "decoder": name,
                "indexing": indexing,
                "shuffle": shuffle,
                "order": document.positions[units[result.order]].tolist(),
                "score": result.score,
                "optimal": result.optimal,
                "timed_out": result.timed_out,
                "confidence": sureness if name == "joint" else None,
            }


def problem_of(
    document: DocumentScores, settings: DecodeSettings
) -> tuple[Problem, dict[str, Any], np.random.Generator]:
    """Also return what each of the document's rows repeats, and the source of its shuffles."""
    size = len(document.positions)
    rng = np.random.default_rng([settings.seed, int(hash_uniform(document.id) * 2**48)])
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
    return Problem(p, asked, settings.exact_up_to, settings.time_limit, weight, terms), facts, rng


def numberings(
    positions: np.ndarray, shuffles: int, rng: np.random.Generator
) -> Iterator[tuple[str, int, np.ndarray]]:
    """Yield each indexing, with the canonical index of the sentence that each number goes to."""
    correct = np.argsort(positions)
    yield "correct", 0, correct
    for shuffle in range(shuffles):
        yield "shuffled", shuffle, rng.permutation(len(positions))
    yield "reverse", 0, correct[::-1]
