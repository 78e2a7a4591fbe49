"""The format of the predictions file, which has a row for each document, decoder and numbering."""

from pathlib import Path
from typing import TYPE_CHECKING

import pyarrow as pa

from sentorder.support.storage import FileFormat

if TYPE_CHECKING:
    import pandas as pd

INDEXINGS = ("correct", "shuffled", "reverse")  # the numberings, as named in the `indexing` column
GIVEN = "given"  # the `decoder` and `indexing` of orders that were imported, not decoded here
REPAIRS = ("repaired", "unusable")  # what can be wrong with a chat model's reply
PREDICTIONS = FileFormat("predictions", 2)
MENDING = FileFormat("mending", 2)  # the results of `check` and `insert` on each document
SCHEMA = PREDICTIONS.schema(
    {
        "id": pa.string(),
        "sentences": pa.int16(),
        "cyclic": pa.bool_(),  # the graph that toposort reads has a cycle
        "neutral_pairs": pa.int32(),  # pairs with a probability above 0.5 in both directions
        "decoder": pa.string(),
        "indexing": pa.string(),
        "shuffle": pa.int16(),  # which of the shuffled numberings it is, counted from 0
        "order": pa.list_(pa.int16()),  # the gold position of each sentence, in predicted order
        "score": pa.float64(),
        "optimal": pa.bool_(),
        "timed_out": pa.bool_(),
        "confidence": pa.float64(),  # only for `joint` and with reranking, up to 16 sentences
        "repair": pa.string(),  # only for replies: "none" or one of REPAIRS; version 1 lacks it
    }
)


def read_predictions(path: Path) -> "pd.DataFrame":
    """Read a predictions file into a data frame, after checking its format version."""
    return PREDICTIONS.open_parquet(path).read().to_pandas()
