"""The decode stage of ordering: run each decoder on each document, under each numbering.

This is where the gold order reaches the decoders, and it does so on purpose: the `correct` and
`reverse` numberings are the leak that the experiment measures. A decoder gets the renumbered
matrix as it is, and nothing is sorted or cached on its behalf.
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
from sentorder.support.progress import progress_bar

DOCUMENTS_PER_SHARD = 64

Decoders = Mapping[str, Callable[[Problem], Result]]


def load_decoders(names: Sequence[str]) -> Decoders:
    """Import the built-in decoders with these names, and return them by name."""
    return {name: resolve_name(PAIRWISE[name]) for name in names}


def decode_scores(
    out: Path,
    scores_file: Path,
    settings: DecodeSettings,
    part: int = 0,
    decoders: Decoders | None = None,
) -> None:
    """Decode one part of a file of scores, and write `predictions.parquet`.

    `part` counts from 0. Shards that an interrupted run finished are not decoded again.
    """
    document_count = SCORES.open_parquet(scores_file).metadata.num_rows
    row_range = rows_of_part(document_count, 1, part, settings.parts)
    documents = islice(read_scores(scores_file), row_range.start, row_range.stop)

    def batches() -> Iterator[list[DocumentScores]]:
        while batch := list(islice(documents, DOCUMENTS_PER_SHARD)):
            yield batch

    def decode_batch(batch: list[DocumentScores]) -> pa.Table:
        rows = [row for document in batch for row in prediction_rows(document, settings, decoders)]
        return pa.Table.from_pylist(rows, SCHEMA)

    with progress_bar("Decoding", len(row_range), "documents") as bar:
        for decoded_count in write_in_shards(out / "predictions.parquet", batches(), decode_batch):
            bar.update(decoded_count)


def prediction_rows(
    document: DocumentScores,
    settings: DecodeSettings,
    decoders: Decoders | None = None,
) -> Iterator[dict[str, Any]]:
    """Decode a document, and yield a row of predictions for each numbering and decoder.

    By default the decoders are the built-in ones that `settings` lists. `joint` is left out if the
    document has only precedence scores.
    """
    problem, document_columns, rng = build_problem(document, settings)
    if decoders is None:
        decoders = load_decoders(settings.built_in)
    if not problem.terms:
        # With precedence scores alone, `joint` would only repeat `lop`.
        decoders = {name: decoder for name, decoder in decoders.items() if name != "joint"}
    joint_confidence = resolve_name(JOINT_CONFIDENCE)(problem) if "joint" in decoders else None
    for indexing, shuffle, permutation in numberings(document.positions, settings.shuffles, rng):
        for name, decoder in decoders.items():
            try:
                result = decoder(problem.renumbered(permutation))
            except InputError as error:
                raise InputError(f"On document '{document.id}', {error}") from error
            gold_positions = document.positions[permutation]
            row = prediction_columns(name, indexing, shuffle, result, gold_positions)
            row["confidence"] = joint_confidence if name == "joint" else None
            yield document_columns | row


def prediction_columns(
    decoder: str, indexing: str, shuffle: int, result: Result, gold_positions: np.ndarray
) -> dict[str, Any]:
    """Return the columns that describe one decoder's result under one numbering.

    `gold_positions` has the gold position of each sentence, in that numbering.
    """
    return {
        "decoder": decoder,
        "indexing": indexing,
        "shuffle": shuffle,
        "order": gold_positions[result.order].tolist(),
        "score": result.score,
        "optimal": result.optimal,
        "timed_out": result.timed_out,
    }


def build_problem(
    document: DocumentScores, settings: DecodeSettings
) -> tuple[Problem, dict[str, Any], np.random.Generator]:
    """Return a document's decoding problem, the columns that all its rows share, and its generator.

    The random generator is seeded by the document's id. The caller draws the shuffles from it.
    """
    size = len(document.positions)
    rng = np.random.default_rng([settings.seed, int(hash_uniform(document.id) * 2**48)])
    p = expit(document.terms["precedence"])
    np.fill_diagonal(p, 0)
    # Toposort reads only one of p[i, j] and p[j, i]. That choice is random, and is made once for
    # all numberings.
    upper = np.triu(np.ones((size, size), bool), 1)
    is_forward = rng.random((size, size)) < 0.5
    direction_mask = (upper & is_forward) | (upper & ~is_forward).T
    document_columns = {
        "id": document.id,
        "sentences": size,
        "cyclic": has_cycle(p, direction_mask),
        "neutral_pairs": int((upper & (p > 0.5) & (p.T > 0.5)).sum()),
    }
    terms = {name: document.terms[name] for name in JOINT_TERMS if name in document.terms}
    weight = float(document.terms.get("precedence_weight", 1))
    problem = Problem(p, direction_mask, settings.exact_up_to, settings.time_limit, weight, terms)
    return problem, document_columns, rng


def numberings(
    gold_positions: np.ndarray, shuffles: int, rng: np.random.Generator
) -> Iterator[tuple[str, int, np.ndarray]]:
    """Yield (name, shuffle index, permutation) for the correct, shuffled and reverse numberings.

    `permutation[i]` is the index in the stored scores of the sentence that gets the number i.
    """
    gold_order = np.argsort(gold_positions)
    yield "correct", 0, gold_order
    for shuffle in range(shuffles):
        yield "shuffled", shuffle, rng.permutation(len(gold_positions))
    yield "reverse", 0, gold_order[::-1]
