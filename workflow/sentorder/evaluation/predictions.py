"""The file of predictions: a row for each document, decoder and numbering."""

from pathlib import Path
from typing import TYPE_CHECKING

import pyarrow as pa

from sentorder.support.storage import FileFormat

if TYPE_CHECKING:
    import pandas as pd

INDEXINGS = ("correct", "shuffled", "reverse")
GIVEN = "given"  # the decoder and the indexing of predictions that came finished
PREDICTIONS = FileFormat("predictions", 1)
MENDING = FileFormat("mending", 2)  # what `insert` and `check` did with each document
SCHEMA = PREDICTIONS.schema(
    {
        "id": pa.string(),
        "sentences": pa.int16(),
        "cyclic": pa.bool_(),
        "neutral_pairs": pa.int32(),
        "decoder": pa.string(),
        "indexing": pa.string(),
        "shuffle": pa.int16(),
        "order": pa.list_(pa.int16()),
        "score": pa.float64(),
        "optimal": pa.bool_(),
        "timed_out": pa.bool_(),
        "confidence": pa.float64(),  # of `joint` and `reranked` alone, up to 16 sentences
    }
)


def read_predictions(path: Path) -> "pd.DataFrame":
    return PREDICTIONS.open_parquet(path).read().to_pandas()
