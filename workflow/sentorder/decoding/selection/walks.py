"""The bound of the exact decoder: the best walk that never returns at once to the class it left.

A walk may still go round a longer cycle. So each class has a toll, which a walk pays at every visit
and gets back once. No path is then worth more than the best walk, whatever the tolls are.
"""

import numpy as np

from sentorder.decoding.compiled import kernel

INF = np.inf
PATIENCE = 6


@kernel
def best_walks(
    gains: np.ndarray, transition: np.ndarray, first: np.ndarray, classes: np.ndarray, k: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the walks' values and previous units, and the best walks' previous classes.

    `values[t, 0, v]` is the best walk of t steps that ends at v, and `values[t, 1, v]` is the best
    of those that arrive from another class than that one does.
    """
    n = len(gains)
    values = np.full((k, 2, n), -INF)
    previous = np.zeros((k, 2, n), np.int64)
    arrival = np.full((k, n), -1)
    for v in range(n):
        values[0, 0, v] = first[v] + gains[v]
    for t in range(1, k):
        best, second = values[t, 0], values[t, 1]
        for u in range(n):
            reached, steps = values[t - 1, 0, u], transition[u]
            for v in range(n):
                if reached + steps[v] > second[v]:
                    value = values[t - 1, int(arrival[t - 1, u] == classes[v]), u] + steps[v]
                    if value > best[v]:
                        if arrival[t, v] != classes[u]:
                            second[v], previous[t, 1, v] = best[v], previous[t, 0, v]
                        best[v], previous[t, 0, v], arrival[t, v] = value, u, classes[u]
                    elif value > second[v] and arrival[t, v] != classes[u]:
                        second[v], previous[t, 1, v] = value, u
        for v in range(n):
            best[v] += gains[v]
            second[v] += gains[v]
    return values, previous, arrival


@kernel
def after_tolls(selection: np.ndarray, classes: np.ndarray, tolls: np.ndarray) -> np.ndarray:
    gains = np.empty(len(selection))
    for v in range(len(selection)):
        gains[v] = selection[v] - tolls[classes[v]]
    return gains


@kernel
def fit_tolls(
    selection: np.ndarray,
    transition: np.ndarray,
    first: np.ndarray,
    last: np.ndarray,
    classes: np.ndarray,
    k: int,
    tolls: np.ndarray,
    target: float,
    stride: float,
    rounds: int,
) -> float:
    """Lower the bound towards `target` by subgradient steps. Update `tolls`, and return it."""
    n = len(selection)
    trial, direction = tolls.copy(), np.zeros(n)
    lowest, stalled = INF, 0
    for _ in range(rounds):
        gains = after_tolls(selection, classes, trial)
        values, previous, arrival = best_walks(gains, transition, first, classes, k)
        bound, v = -INF, 0
        for end in range(n):
            if values[-1, 0, end] + last[end] > bound:
                bound, v = values[-1, 0, end] + last[end], end
        bound += trial.sum()
        stalled = 0 if bound < lowest else stalled + 1
        if bound < lowest:
            lowest = bound
            for c in range(n):
                tolls[c] = trial[c]
        if bound <= target:
            break
        if stalled == PATIENCE:
            stride, stalled = stride / 2, 0
        excess, following = np.full(n, -1.0), -2
        for t in range(k - 1, -1, -1):
            excess[classes[v]] += 1
            v, following = previous[t, int(arrival[t, v] == following), v], classes[v]
        norm = 0.0
        for c in range(n):
            # Part of the last direction is kept, which damps the zigzag between two cycles.
            direction[c] = excess[c] + 0.5 * direction[c]
            if trial[c] == 0:
                direction[c] = max(direction[c], 0.0)
            norm += direction[c] ** 2
        if norm == 0:
            break
        for c in range(n):
            trial[c] = max(trial[c] + stride * (bound - target) * direction[c] / norm, 0.0)
    return lowest
