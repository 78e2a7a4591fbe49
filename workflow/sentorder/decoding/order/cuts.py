"""Inequalities that every order satisfies and that a fractional solution breaks.

`x[i, j]` is 1 if i comes before j, and `y[i, j]` is 1 if j comes right after i.
"""

import numpy as np

from sentorder.decoding.compiled import kernel

VIOLATION = 1e-5


@kernel
def broken_triangles(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Return rows (i, j, k) with x[i, j] + x[j, k] + x[k, i] + y[j, i] > 2, one k a pair."""
    n = len(x)
    found = np.empty((n * n, 3), np.int64)
    count = 0
    for i in range(n):
        for j in range(n):
            worst, most = -1, 2 + VIOLATION - x[i, j] - y[j, i]
            # Without y[j, i] the three rotations of a triangle are the same inequality.
            for k in range(0 if y[j, i] > 0 else i + 1, n if y[j, i] > 0 or i < j else 0):
                if i != j and k != i and k != j and x[j, k] + x[k, i] > most:
                    worst, most = k, x[j, k] + x[k, i]
            if worst >= 0:
                found[count, 0], found[count, 1], found[count, 2] = i, j, worst
                count += 1
    return found[:count]


@kernel
def isolated_sets(y: np.ndarray) -> np.ndarray:
    """Return masks of the sets that `y` leaves less than once, from Stoer and Wagner's phases."""
    size = len(y)
    weight = np.empty((size, size))
    for i in range(size):
        for j in range(size):
            weight[i, j] = y[i, j] + y[j, i]
    group = np.arange(size)
    found = np.zeros((size, size), np.bool_)
    count = 0
    for remaining in range(size, 1, -1):
        attachment = np.zeros(size)
        added = np.zeros(size, np.bool_)
        previous = latest = -1
        for _ in range(remaining):
            chosen = -1
            for v in range(size):
                waiting = group[v] == v and not added[v]
                if waiting and (chosen < 0 or attachment[v] > attachment[chosen]):
                    chosen = v
            added[chosen] = True
            previous, latest = latest, chosen
            for v in range(size):
                if not added[v]:
                    attachment[v] += weight[chosen, v]
        for v in range(size):
            weight[previous, v] += weight[latest, v]
            weight[v, previous] = weight[previous, v]
            found[count, v] = group[v] == latest
            if group[v] == latest:
                group[v] = previous
        count += attachment[latest] < 2 - VIOLATION
    return found[:count]
