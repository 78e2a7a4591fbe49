"""The graph that a selection decoder searches, and the decoder's options."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from sentorder.decoding.checks import as_floats, as_square, check_weights
from sentorder.decoding.compiled import kernel

INF = np.inf
NO_PATH_MESSAGE = (
    "the graph has no feasible path: -inf weights and classes forbid every choice of k units"
)


class Options(NamedTuple):
    """The validated options of `select`, which describes them. Each decoder reads only some."""

    deadline: float  # a value of `time.perf_counter`
    width: int
    delta: float
    seed: int | None
    colors: int | None
    runs: int | None
    threads: int | None


class Graph(NamedTuple):
    """The weights and classes of n units. `transition` has shape (n, n), and the others (n,)."""

    selection: np.ndarray
    transition: np.ndarray  # -inf between units of the same class
    first: np.ndarray
    last: np.ndarray
    classes: np.ndarray  # integers from 0 to at most n - 1

    def subgraph(self, units: np.ndarray) -> "Graph":
        """Return the subgraph of the given units, with units and classes renumbered from 0."""
        _, classes = np.unique(self.classes[units], return_inverse=True)
        return Graph(
            self.selection[units],
            self.transition[np.ix_(units, units)],
            self.first[units],
            self.last[units],
            classes,
        )

    def reverse_edges(self) -> "Graph":
        """Return the graph in which each reversed path has the score of the original path."""
        return self._replace(transition=self.transition.T.copy(), first=self.last, last=self.first)


def as_graph(
    selection: ArrayLike,
    transition: ArrayLike,
    first: ArrayLike | None,
    last: ArrayLike | None,
    classes: ArrayLike | None,
) -> tuple[Graph, int]:
    """Validate the arguments of `select`, and return the graph and its number of classes.

    A `first` or `last` of None becomes zeros. With no `classes`, each unit is in its own class.
    """
    matrix = as_square(transition, "transition")
    n = len(matrix)
    vectors = {}
    for name, values in (("selection", selection), ("first", first), ("last", last)):
        vectors[name] = np.zeros(n) if values is None else as_floats(values, name)
    labels = np.arange(n) if classes is None else np.asarray(classes)
    for name, vector in (*vectors.items(), ("classes", labels)):
        if vector.shape != (n,):
            raise ValueError(
                f"the shapes do not match: transition is {matrix.shape}, so {name} must be "
                f"{(n,)}, but it is {vector.shape}"
            )
    if labels.dtype.kind == "f" and np.isnan(labels).any():
        raise ValueError("classes contains NaN: give every unit a class, even if it is alone in it")
    if labels.dtype.kind not in "iu":
        label_ids: dict[object, int] = {}
        labels = np.array(
            [label_ids.setdefault(label, len(label_ids)) for label in labels.tolist()], np.int64
        )
    selection_weights, first_weights, last_weights = vectors.values()
    masked, class_ids, class_count, is_valid = index_classes(
        selection_weights, matrix, first_weights, last_weights, labels.astype(np.int64)
    )
    if not is_valid:
        for name, weights in (*vectors.items(), ("transition", matrix)):
            check_weights(weights, name)
    return Graph(selection_weights, masked, first_weights, last_weights, class_ids), class_count


@kernel
def index_classes(
    selection: np.ndarray,
    transition: np.ndarray,
    first: np.ndarray,
    last: np.ndarray,
    labels: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, int, bool]:
    """Number the classes, forbid steps within a class and check the weights, all in one pass.

    Return `transition` with -inf within each class, the classes numbered by first appearance, the
    number of classes, and whether no weight is NaN or +inf.
    """
    n = len(selection)
    classes = np.empty(n, np.int64)
    class_count = 0
    invalid_count = 0
    masked = np.empty((n, n))
    for u in range(n):
        first_member = 0
        while labels[first_member] != labels[u]:
            first_member += 1
        if first_member == u:
            classes[u] = class_count
            class_count += 1
        else:
            classes[u] = classes[first_member]
        invalid_count += not (selection[u] < INF and first[u] < INF and last[u] < INF)
        # The diagonal is ignored. Subtracting it here keeps a branch out of the inner loop.
        invalid_count -= not transition[u, u] < INF
        for v in range(n):
            invalid_count += not transition[u, v] < INF
            masked[u, v] = -INF if labels[u] == labels[v] else transition[u, v]
    return masked, classes, class_count, invalid_count == 0


@kernel
def path_score(
    path: np.ndarray,
    selection: np.ndarray,
    transition: np.ndarray,
    first: np.ndarray,
    last: np.ndarray,
) -> float:
    """Return the sum of the weights along a path, or -inf for an empty path."""
    if len(path) == 0:
        return -INF
    total = first[path[0]] + selection[path[0]]
    for i in range(1, len(path)):
        total += transition[path[i - 1], path[i]] + selection[path[i]]
    return total + last[path[-1]]


def score_of(path: np.ndarray, graph: Graph) -> float:
    """Return the score of a path in the graph, or -inf for an empty path."""
    return path_score(path, graph.selection, graph.transition, graph.first, graph.last)


class NoPathError(ValueError):
    """The error for an inexact decoder that found no path, although one may exist."""

    def __init__(self, decoder: str) -> None:
        super().__init__(
            f"{decoder} found no feasible path. The exact decoder finds one if the graph has any"
        )
