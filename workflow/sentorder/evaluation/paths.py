"""The files of selection results: a row for each graph and decoder, and the timed sweeps."""

import pyarrow as pa

from sentorder.support.storage import FileFormat

PATHS = FileFormat("paths", 1)
SWEEPS = FileFormat("sweeps", 1)
WRITTEN = FileFormat("written texts", 1)
OUTCOMES = FileFormat("selection outcomes", 1)
QUOTED = FileFormat("quoted texts", 1)
FIELDS = {
    "id": pa.string(),
    "decoder": pa.string(),
    "k": pa.int32(),
    "order": pa.list_(pa.int32()),
    "score": pa.float64(),
    "found": pa.bool_(),  # it matches an optimum that some decoder proved
    "optimal": pa.bool_(),  # this decoder proved it
    "timed_out": pa.bool_(),
    "refused": pa.bool_(),
    "seconds": pa.float64(),
    "cpu_seconds": pa.float64(),
    "colors": pa.int32(),
    "history": pa.list_(pa.float64()),
    "hit_run": pa.int32(),
    "hit_seconds": pa.float64(),
}
SCHEMA = PATHS.schema(FIELDS)
OUTCOMES_SCHEMA = OUTCOMES.schema(
    FIELDS
    | {"vertices": pa.int32()}
    | dict.fromkeys(("rouge_1", "rouge_2", "rouge_l"), pa.float64())
)
