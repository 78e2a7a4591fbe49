"""Cutting planes: inequalities that every order satisfies but a relaxed solution violates.

`x[i, j]` is 1 if i comes before j, and `y[i, j]` is 1 if j comes right after i. In a relaxed
solution both may be fractional.
"""

import numpy as np

from sentorder.decoding.compiled import kernel

MIN_VIOLATION = 1e-5


@kernel
def violated_triangles(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Return rows (i, j, k) for which x[i, j] + x[j, k] + x[k, i] + y[j, i] > 2.

    For each pair (i, j), only the k with the largest violation is returned.
    """
    n = len(x)
    triangles = np.empty((n * n, 3), np.int64)
    count = 0
    for i in range(n):
        for j in range(n):
            # Without y[j, i], the three rotations of a triangle are the same inequality, so only
            # the rotation that starts at the smallest index is checked.
            if y[j, i] > 0:
                first_k = 0
            elif i < j:
                first_k = i + 1
            else:
                continue
            worst_k = -1
            threshold = 2 + MIN_VIOLATION - x[i, j] - y[j, i]
            for k in range(first_k, n):
                if i != j and k != i and k != j and x[j, k] + x[k, i] > threshold:
                    worst_k = k
                    threshold = x[j, k] + x[k, i]
            if worst_k >= 0:
                triangles[count, 0] = i
                triangles[count, 1] = j
                triangles[count, 2] = worst_k
                count += 1
    return triangles[:count]


@kernel
def violated_subtours(y: np.ndarray) -> np.ndarray:
    """Return boolean masks, one per row, of node sets whose outgoing arcs in `y` sum to below 1.

    The sets tried are the cuts from the phases of the Stoer-Wagner minimum cut algorithm.
    """
    size = len(y)
    weight = np.empty((size, size))
    for i in range(size):
        for j in range(size):
            weight[i, j] = y[i, j] + y[j, i]
    merged_into = np.arange(size)
    masks = np.zeros((size, size), np.bool_)
    count = 0
    for remaining in range(size, 1, -1):
        # Add the groups one at a time, always the one most strongly connected to those added.
        connection = np.zeros(size)
        is_added = np.zeros(size, np.bool_)
        previous = -1
        latest = -1
        for _ in range(remaining):
            strongest = -1
            for v in range(size):
                is_candidate = merged_into[v] == v and not is_added[v]
                if is_candidate and (strongest < 0 or connection[v] > connection[strongest]):
                    strongest = v
            is_added[strongest] = True
            previous, latest = latest, strongest
            for v in range(size):
                if not is_added[v]:
                    connection[v] += weight[strongest, v]
        # The last group added is this phase's cut. Record it, and merge it into the one before.
        for v in range(size):
            weight[previous, v] += weight[latest, v]
            weight[v, previous] = weight[previous, v]
            masks[count, v] = merged_into[v] == latest
            if merged_into[v] == latest:
                merged_into[v] = previous
        # `weight` counts arcs in both directions, and a tour crosses every cut at least twice.
        if connection[latest] < 2 - MIN_VIOLATION:
            count += 1
    return masks[:count]
