"""The graph that a selection decoder searches, and the options that it is given."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from sentorder.decoding.checks import as_floats, as_square, check_weights
from sentorder.decoding.compiled import kernel

INF = np.inf
INFEASIBLE = (
    "the graph has no feasible path: -inf weights and classes forbid every choice of k units"
)


class Options(NamedTuple):
    deadline: float
    width: int
    delta: float
    seed: int | None
    colors: int | None
    runs: int | None
    threads: int | None


class Graph(NamedTuple):
    selection: np.ndarray
    transition: np.ndarray  # -inf between units of one class
    first: np.ndarray
    last: np.ndarray
    classes: np.ndarray  # numbered from 0, and below the number of units

    def among(self, units: np.ndarray) -> "Graph":
        return Graph(
            self.selection[units],
            self.transition[np.ix_(units, units)],
            self.first[units],
            self.last[units],
            np.unique(self.classes[units], return_inverse=True)[1],
        )

    def backwards(self) -> "Graph":
        return self._replace(transition=self.transition.T.copy(), first=self.last, last=self.first)


def as_graph(
    selection: ArrayLike,
    transition: ArrayLike,
    first: ArrayLike | None,
    last: ArrayLike | None,
    classes: ArrayLike | None,
) -> tuple[Graph, int]:
    """Check the arguments, and return the graph and its number of classes."""
    matrix = as_square(transition, "transition")
    size = len(matrix)
    given = {"selection": selection, "first": first, "last": last}
    vectors = {
        name: np.zeros(size) if v is None else as_floats(v, name) for name, v in given.items()
    }
    labels = np.arange(size) if classes is None else np.asarray(classes)
    for name, vector in (*vectors.items(), ("classes", labels)):
        if vector.shape != (size,):
            raise ValueError(
                f"the shapes do not match: transition is {matrix.shape}, so {name} must be "
                f"{(size,)}, but it is {vector.shape}"
            )
    if labels.dtype.kind == "f" and np.isnan(labels).any():
        raise ValueError("classes holds NaN: give every unit a class, or one of its own")
    if labels.dtype.kind not in "iu":
        numbers: dict[object, int] = {}
        labels = np.array([numbers.setdefault(c, len(numbers)) for c in labels.tolist()], np.int64)
    weights, starts, ends = vectors.values()
    masked, numbered, count, valid = prepare(weights, matrix, starts, ends, labels.astype(np.int64))
    if not valid:
        for name, array in (*vectors.items(), ("transition", matrix)):
            check_weights(array, name)
    return Graph(weights, masked, starts, ends, numbered), count


@kernel
def prepare(
    selection: np.ndarray,
    transition: np.ndarray,
    first: np.ndarray,
    last: np.ndarray,
    labels: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, int, bool]:
    n = len(selection)
    classes, count, faults = np.empty(n, np.int64), 0, 0
    masked = np.empty((n, n))
    for u in range(n):
        earliest = 0
        while labels[earliest] != labels[u]:
            earliest += 1
        classes[u] = count if earliest == u else classes[earliest]
        count += earliest == u
        faults += not (selection[u] < INF and first[u] < INF and last[u] < INF)
        faults -= not transition[u, u] < INF
        for v in range(n):
            faults += not transition[u, v] < INF
            masked[u, v] = -INF if labels[u] == labels[v] else transition[u, v]
    return masked, classes, count, faults == 0


@kernel
def path_score(
    path: np.ndarray,
    selection: np.ndarray,
    transition: np.ndarray,
    first: np.ndarray,
    last: np.ndarray,
) -> float:
    if len(path) == 0:
        return -INF
    total = first[path[0]] + selection[path[0]]
    for i in range(1, len(path)):
        total += transition[path[i - 1], path[i]] + selection[path[i]]
    return total + last[path[-1]]


def score_of(path: np.ndarray, graph: Graph) -> float:
    return path_score(path, graph.selection, graph.transition, graph.first, graph.last)


class NoPathError(ValueError):
    """A decoder that proves nothing found no path."""

    def __init__(self, decoder: str) -> None:
        super().__init__(
            f"{decoder} found no feasible path. The exact decoder finds one if the graph has any"
        )
