"""The file of scores: a row a document, with its sentences numbered in their canonical order."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa

from sentorder.scoring.scorers import Documents, Scorer, Terms
from sentorder.support.errors import InputError
from sentorder.support.storage import FileFormat

SCORES = FileFormat("scores", 1)
TERM_DIMENSIONS = {"precedence": 2, "precedence_weight": 0, "adjacency": 2, "first": 1, "last": 1}


@dataclass(frozen=True)
class DocumentScores:
    id: str
    positions: np.ndarray  # the gold position of each sentence, for evaluation alone
    terms: dict[str, np.ndarray]  # logits


def checked_scores(scorer: Scorer, documents: Documents) -> list[Terms]:
    """A misspelt or misshapen term would otherwise be stored, and then passed over in silence."""
    found = [
        {name: np.asarray(t) for name, t in terms.items()} for terms in scorer.score(documents)
    ]
    for document, terms in zip(documents, found, strict=True):
        shapes = {name: (len(document),) * axes for name, axes in TERM_DIMENSIONS.items()}
        for name in {"precedence", *terms}:
            if name not in terms or terms[name].shape != shapes.get(name):
                raise InputError(
                    f"{type(scorer).__name__}.score gives no valid `{name}`. Return `precedence` "
                    f"and any others of these, with these shapes: {shapes}."
                )
    return found


def scores_table(documents: Sequence[DocumentScores], dtype: str = "float32") -> pa.Table:
    fields = {"id": pa.string(), "positions": pa.list_(pa.int16())}
    fields |= {term: pa.list_(pa.type_for_alias(dtype)) for term in documents[0].terms}
    rows = [
        {"id": d.id, "positions": d.positions} | {t: v.ravel() for t, v in d.terms.items()}
        for d in documents
    ]
    return pa.Table.from_pylist(rows, SCORES.schema(fields))


def read_scores(path: Path) -> Iterator[DocumentScores]:
    for batch in SCORES.open_parquet(path).iter_batches(256):
        for row in batch.to_pylist():
            size = len(row["positions"])
            terms = {
                term: np.array(row[term]).reshape((size,) * dimensions)
                for term, dimensions in TERM_DIMENSIONS.items()
                if term in row
            }
            yield DocumentScores(row["id"], np.array(row["positions"]), terms)
