"""Selection graphs whose vertices are words or sentences, and the Parquet file that stores them."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from sentorder.support.storage import FileFormat

GRAPHS = FileFormat("graphs", 1)
RESTORED_ORDERS = FileFormat("restored orders", 1)
SCHEMA = GRAPHS.schema(
    {
        "id": pa.string(),
        "k": pa.int32(),
        "default_k": pa.int32(),
        "units": pa.list_(pa.string()),
        "classes": pa.list_(pa.int64()),
        "links": pa.list_(pa.string()),
        "selection": pa.list_(pa.float64()),
        "transition": pa.list_(pa.float64()),
        "first": pa.list_(pa.float64()),
        "last": pa.list_(pa.float64()),
        "references": pa.list_(pa.string()),
        "baselines": pa.map_(pa.string(), pa.string()),
    }
)


@dataclass(frozen=True)
class TextGraph:
    """A weighted graph on n words or sentences, in which a path spells out a title or a summary."""

    units: list[str]  # the text of each vertex
    classes: np.ndarray  # (n,) a path may take at most one vertex of each class
    selection: np.ndarray  # (n,) the score for including a vertex
    transition: np.ndarray  # (n, n) the score for putting the column directly after the row
    first: np.ndarray  # (n,) the score for starting at a vertex
    last: np.ndarray  # (n,) the score for ending at a vertex
    links: np.ndarray  # (n, n) the function words written between the row and the column, or ""

    @property
    def max_length(self) -> int:
        """The most vertices that a path can have, which is the number of classes."""
        return len(set(self.classes.tolist()))

    @property
    def weights(self) -> dict[str, Any]:
        """The graph as keyword arguments for `select`."""
        names = ("selection", "transition", "classes", "first", "last")
        return {name: getattr(self, name) for name in names}

    def path_text(self, path: Sequence[int]) -> str:
        """Return the text of a path: its units, with the links between them."""
        pieces = [self.units[vertex] for vertex in path[:1]]
        for previous, vertex in pairwise(path):
            pieces += [self.links[previous, vertex], self.units[vertex]]
        return " ".join(filter(None, pieces))


@dataclass(frozen=True)
class Case:
    """A test case: a graph with its reference texts and the output of each baseline.

    Decoders are given only `graph.weights` and a length, so they cannot see the references.
    """

    id: str
    graph: TextGraph
    k: int  # the length at which decoders are compared
    default_k: int  # the length that would be used if there were no reference
    references: Sequence[str]
    baselines: dict[str, str] = field(default_factory=dict)


def write_cases(path: Path, cases: Iterator[Case]) -> None:
    """Write test cases to a Parquet file, one row at a time and with matrices flattened."""
    with pq.ParquetWriter(path, SCHEMA) as writer:
        for case in cases:
            arrays = {name: np.ravel(values).tolist() for name, values in vars(case.graph).items()}
            row = vars(case) | arrays | {"baselines": list(case.baselines.items())}
            writer.write_table(pa.Table.from_pylist([row], SCHEMA))


def read_cases(path: Path) -> Iterator[Case]:
    """Yield the test cases of a file that `write_cases` wrote."""
    for batch in GRAPHS.open_parquet(path).iter_batches(1):
        (row,) = batch.to_pylist()
        size = math.isqrt(len(row["transition"]))
        graph = TextGraph(
            units=row["units"],
            classes=np.array(row["classes"]),
            selection=np.array(row["selection"]),
            transition=np.reshape(row["transition"], (size, size)),
            first=np.array(row["first"]),
            last=np.array(row["last"]),
            links=np.reshape(row["links"], (size, size)),
        )
        baselines = dict(row["baselines"])
        yield Case(row["id"], graph, row["k"], row["default_k"], row["references"], baselines)
