"""Beam search that never extends a path to a class that is already on it."""

import heapq

import numpy as np

from sentorder.decoding.compiled import kernel
from sentorder.decoding.result import Result
from sentorder.decoding.selection.graph import INF, Graph, NoPathError, Options, score_of


def beam(graph: Graph, k: int, options: Options) -> Result:
    path = beam_search(*graph, k, options.width)
    if not len(path):
        raise NoPathError(f"a beam of width {options.width}")
    return Result(path.tolist(), score_of(path, graph), optimal=False)


@kernel
def beam_search(
    selection: np.ndarray,
    transition: np.ndarray,
    first: np.ndarray,
    last: np.ndarray,
    classes: np.ndarray,
    k: int,
    width: int,
) -> np.ndarray:
    """Return the best path that the beam holds after k steps, or an empty one."""
    n = len(selection)
    paths, scores = np.zeros((1, k), np.int64), np.zeros(1)
    used = np.zeros(n, np.bool_)
    for length in range(k):
        gains = selection + last if length == k - 1 else selection
        room = 1 if length == k - 1 else width
        # The placeholder is the first to go, and until then it admits every allowed step.
        kept = [(-INF, 0, 0)]
        floor = -INF
        for parent in range(len(scores)):
            for i in range(length):
                used[classes[paths[parent, i]]] = True
            steps = transition[paths[parent, length - 1]] if length else first
            for v in range(n):
                score = scores[parent] + steps[v] + gains[v]
                if score > floor and not used[classes[v]]:
                    if len(kept) < room:
                        heapq.heappush(kept, (score, -parent, -v))
                    else:
                        heapq.heapreplace(kept, (score, -parent, -v))
                    floor = kept[0][0]
            for i in range(length):
                used[classes[paths[parent, i]]] = False
        if kept[0][0] == -INF:
            heapq.heappop(kept)
        if not kept:
            return np.empty(0, np.int64)
        extended, scores = np.empty((len(kept), k), np.int64), np.empty(len(kept))
        for row in range(len(kept) - 1, -1, -1):
            scores[row], parent, v = heapq.heappop(kept)
            for i in range(length):
                extended[row, i] = paths[-parent, i]
            extended[row, length] = -v
        paths = extended
    return paths[0].copy()
