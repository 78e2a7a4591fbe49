"""The formats of the files that hold results on titles and summaries."""

import pyarrow as pa

from sentorder.support.storage import FileFormat

PATHS = FileFormat("paths", 1)  # each decoder's path through each graph
SWEEPS = FileFormat("sweeps", 1)  # decoding times by length and by colors, and a beam width
WRITTEN_TEXTS = FileFormat("written texts", 1)  # what `title` and `summarize` wrote
OUTCOMES = FileFormat("selection outcomes", 1)  # the paths and baselines with their ROUGE
QUOTED_TEXTS = FileFormat("quoted texts", 1)  # every method's text, and a reference

PATH_COLUMNS = {
    "id": pa.string(),
    "decoder": pa.string(),
    "k": pa.int32(),
    "order": pa.list_(pa.int32()),
    "score": pa.float64(),
    "found": pa.bool_(),  # the score equals an optimum that some decoder proved
    "optimal": pa.bool_(),  # this decoder proved it
    "timed_out": pa.bool_(),
    "refused": pa.bool_(),  # color coding would have needed too much memory
    "seconds": pa.float64(),
    "cpu_seconds": pa.float64(),
    # The rest are for color coding only.
    "colors": pa.int32(),
    "history": pa.list_(pa.float64()),  # the best score after each run
    "hit_run": pa.int32(),  # the first run, counted from 1, to reach the best score of any decoder
    "hit_seconds": pa.float64(),  # the time up to the end of that run
}
PATHS_SCHEMA = PATHS.schema(PATH_COLUMNS)
OUTCOMES_SCHEMA = OUTCOMES.schema(
    {
        **PATH_COLUMNS,
        "vertices": pa.int32(),
        "rouge_1": pa.float64(),
        "rouge_2": pa.float64(),
        "rouge_l": pa.float64(),
    }
)
