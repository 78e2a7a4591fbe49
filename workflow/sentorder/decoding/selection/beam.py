"""Beam search that never extends a path with a class that is already on it."""

import heapq

import numpy as np

from sentorder.decoding.compiled import kernel
from sentorder.decoding.result import Result
from sentorder.decoding.selection.graph import INF, Graph, NoPathError, Options, score_of


def beam(graph: Graph, k: int, options: Options) -> Result:
    """Return the best path of k units that a beam of `options.width` finds, without a proof."""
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
    """Return the best path in the beam after k steps, or an empty array if the beam runs empty."""
    n = len(selection)
    paths = np.zeros((1, k), np.int64)
    scores = np.zeros(1)
    is_class_used = np.zeros(n, np.bool_)
    for length in range(k):
        is_final_step = length == k - 1
        gains = selection + last if is_final_step else selection
        capacity = 1 if is_final_step else width
        # A min-heap of (score, -parent, -unit), so that lower indices win ties. Its placeholder is
        # evicted first, and until then every allowed extension is admitted.
        heap = [(-INF, 0, 0)]
        min_score = -INF
        for parent in range(len(scores)):
            for i in range(length):
                is_class_used[classes[paths[parent, i]]] = True
            step_weights = transition[paths[parent, length - 1]] if length else first
            for v in range(n):
                score = scores[parent] + step_weights[v] + gains[v]
                if score > min_score and not is_class_used[classes[v]]:
                    if len(heap) < capacity:
                        heapq.heappush(heap, (score, -parent, -v))
                    else:
                        heapq.heapreplace(heap, (score, -parent, -v))
                    min_score = heap[0][0]
            for i in range(length):
                is_class_used[classes[paths[parent, i]]] = False
        if heap[0][0] == -INF:  # the placeholder is still there
            heapq.heappop(heap)
        if not heap:
            return np.empty(0, np.int64)
        # Fill the next beam from its last row, so that the best path ends up in row 0.
        extended = np.empty((len(heap), k), np.int64)
        scores = np.empty(len(heap))
        for row in range(len(heap) - 1, -1, -1):
            scores[row], negated_parent, negated_unit = heapq.heappop(heap)
            for i in range(length):
                extended[row, i] = paths[-negated_parent, i]
            extended[row, length] = -negated_unit
        paths = extended
    return paths[0].copy()
