"""From weights to maximise to costs to minimise, and the value of an order under each."""

import numpy as np

from sentorder.decoding.compiled import kernel

INF = np.inf


@kernel
def make_costs(
    precedence: np.ndarray, adjacency: np.ndarray, first: np.ndarray, last: np.ndarray
) -> tuple[np.ndarray, np.ndarray, bool]:
    """Return `before`, `step` and whether every weight is valid. An absent term is empty.

    Costs are regrets, which are never negative and are free of any offset that the weights have.
    """
    n = max(len(precedence), len(adjacency), len(first), len(last))
    before = np.zeros((n, n))
    step = np.zeros((n + 1, n + 1))
    valid = True
    for i in range(n):
        if len(first):
            step[n, i] = -first[i]
        if len(last):
            step[i, n] = -last[i]
        for j in range(n):
            if len(adjacency) and i != j:
                step[i, j] = -adjacency[i, j]
            if len(precedence) and i != j:
                weight = precedence[i, j]
                valid &= weight < INF
                before[i, j] = INF if weight == -INF else max(precedence[j, i] - weight, 0.0)
    for i in range(n + 1):
        step[i, i] = INF
        least = INF
        for j in range(n + 1):
            valid &= step[i, j] > -INF
            least = min(least, step[i, j])
        if least < INF:
            for j in range(n + 1):
                step[i, j] -= least
    return before, step, valid


@kernel
def is_flat(costs: np.ndarray) -> bool:
    """Say whether a matrix is zero off its diagonal, and so favours no order."""
    for i in range(len(costs)):
        for j in range(len(costs)):
            if i != j and costs[i, j] != 0:
                return False
    return True


@kernel
def cost_of(order: np.ndarray, before: np.ndarray, step: np.ndarray) -> float:
    n = len(order)
    total, previous = 0.0, n
    for i in range(n):
        total += step[previous, order[i]]
        previous = order[i]
        for j in range(i + 1, n):
            total += before[order[i], order[j]]
    return total + step[previous, n]


@kernel
def score_of(
    order: np.ndarray,
    precedence: np.ndarray,
    adjacency: np.ndarray,
    first: np.ndarray,
    last: np.ndarray,
) -> float:
    total = 0.0
    if len(first):
        total += first[order[0]]
    if len(last):
        total += last[order[-1]]
    for i in range(1, len(adjacency)):
        total += adjacency[order[i - 1], order[i]]
    for i in range(len(precedence)):
        for j in range(i + 1, len(precedence)):
            total += precedence[order[i], order[j]]
    return total
