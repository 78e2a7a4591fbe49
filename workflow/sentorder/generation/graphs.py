"""A selection graph with the text that its paths stand for, and the file of such graphs."""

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
RESTORED = FileFormat("restored orders", 1)
TEXTS, NUMBERS = pa.list_(pa.string()), pa.list_(pa.float64())
SCHEMA = GRAPHS.schema(
    {"id": pa.string(), "k": pa.int32(), "default_k": pa.int32(), "units": TEXTS}
    | {"classes": pa.list_(pa.int64()), "links": TEXTS}
    | dict.fromkeys(("selection", "transition", "first", "last"), NUMBERS)
    | {"references": TEXTS, "baselines": pa.map_(pa.string(), pa.string())}
)


@dataclass(frozen=True)
class TextGraph:
    units: list[str]
    classes: np.ndarray
    selection: np.ndarray
    transition: np.ndarray
    first: np.ndarray
    last: np.ndarray
    links: np.ndarray  # the word, or "", that stands between two units

    @property
    def longest(self) -> int:
        return len(set(self.classes.tolist()))

    @property
    def weights(self) -> dict[str, Any]:
        """The arguments of `select`."""
        names = ("selection", "transition", "classes", "first", "last")
        return {name: getattr(self, name) for name in names}

    def text(self, path: Sequence[int]) -> str:
        words = [self.units[v] for v in path[:1]]
        for u, v in pairwise(path):
            words += [self.links[u, v], self.units[v]]
        return " ".join(filter(None, words))


@dataclass(frozen=True)
class Case:
    """A test graph. Decoders are given `graph.weights` and a length, and nothing else."""

    id: str
    graph: TextGraph
    k: int
    default_k: int  # the length to use where there is no reference
    references: Sequence[str]
    baselines: dict[str, str] = field(default_factory=dict)


def write_cases(path: Path, cases: Iterator[Case]) -> None:
    with pq.ParquetWriter(path, SCHEMA) as writer:
        for case in cases:
            arrays = {name: np.ravel(values).tolist() for name, values in vars(case.graph).items()}
            row = vars(case) | arrays | {"baselines": list(case.baselines.items())}
            writer.write_table(pa.Table.from_pylist([row], SCHEMA))


def read_cases(path: Path) -> Iterator[Case]:
    for batch in GRAPHS.open_parquet(path).iter_batches(1):
        (row,) = batch.to_pylist()
        square = (math.isqrt(len(row["transition"])),) * 2
        arrays = {
            name: np.array(row.pop(name)) for name in ("classes", "selection", "first", "last")
        }
        arrays |= {name: np.reshape(row.pop(name), square) for name in ("transition", "links")}
        graph = TextGraph(row.pop("units"), **arrays)
        yield Case(graph=graph, **row | {"baselines": dict(row["baselines"])})
