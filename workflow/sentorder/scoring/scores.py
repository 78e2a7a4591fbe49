"""Validate, write and read scores. A scores file is a Parquet table with one row per document."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from sentorder.scoring.scorers import Documents, Scorer, Terms
from sentorder.support.errors import InputError
from sentorder.support.storage import FileFormat

SCORES = FileFormat("scores", 1)
# Each term's number of axes. Every axis has one entry per sentence.
TERM_DIMENSIONS = {"precedence": 2, "precedence_weight": 0, "adjacency": 2, "first": 1, "last": 1}


@dataclass(frozen=True)
class DocumentScores:
    """One document's scores.

    The score stage numbers its sentences in canonical order: sorted by a hash of their text.
    """

    id: str
    positions: np.ndarray  # the gold position of each sentence, for evaluation only
    terms: dict[str, np.ndarray]  # logits


def score_and_validate(scorer: Scorer, documents: Documents) -> list[Terms]:
    """Score documents, and check the name and shape of every term.

    A term with a wrong name or shape would otherwise be stored, and then silently ignored.
    """
    scores = []
    for document, raw_terms in zip(documents, scorer.score(documents), strict=True):
        terms = {name: np.asarray(values) for name, values in raw_terms.items()}
        shapes = {name: (len(document),) * axes for name, axes in TERM_DIMENSIONS.items()}
        for name in {"precedence", *terms}:
            if name not in terms or terms[name].shape != shapes.get(name):
                raise InputError(
                    f"{type(scorer).__name__}.score gives no valid `{name}`. Return `precedence` "
                    f"and any others of these, with these shapes: {shapes}."
                )
        scores.append(terms)
    return scores


def scores_table(documents: Sequence[DocumentScores], dtype: str = "float32") -> pa.Table:
    """Return the table of a scores file. Each term is a column, flattened row by row."""
    fields = {"id": pa.string(), "positions": pa.list_(pa.int16())}
    fields |= {name: pa.list_(pa.type_for_alias(dtype)) for name in documents[0].terms}
    rows = []
    for document in documents:
        row: dict[str, Any] = {"id": document.id, "positions": document.positions}
        row |= {name: values.ravel() for name, values in document.terms.items()}
        rows.append(row)
    return pa.Table.from_pylist(rows, SCORES.schema(fields))


def read_scores(path: Path) -> Iterator[DocumentScores]:
    """Yield the scores of each document in a scores file."""
    for batch in SCORES.open_parquet(path).iter_batches(256):
        for row in batch.to_pylist():
            size = len(row["positions"])
            terms = {
                name: np.array(row[name]).reshape((size,) * axes)
                for name, axes in TERM_DIMENSIONS.items()
                if name in row
            }
            yield DocumentScores(row["id"], np.array(row["positions"]), terms)
