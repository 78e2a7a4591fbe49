"""Conversion of weights (maximized) into costs (minimized), and an order's value under each."""

import numpy as np

from sentorder.decoding.compiled import kernel

INF = np.inf


@kernel
def make_costs(
    precedence: np.ndarray, adjacency: np.ndarray, first: np.ndarray, last: np.ndarray
) -> tuple[np.ndarray, np.ndarray, bool]:
    """Return the cost matrices `before` and `step`, and whether no weight is NaN or +inf.

    An absent term is an empty array. Each cost is a regret: how much worse a choice is than the
    best alternative. So costs are never negative, and a constant added to a term cancels out.
    """
    n = max(len(precedence), len(adjacency), len(first), len(last))
    before = np.zeros((n, n))
    step = np.zeros((n + 1, n + 1))
    is_valid = True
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
                is_valid &= weight < INF
                before[i, j] = INF if weight == -INF else max(precedence[j, i] - weight, 0.0)
    # A tour leaves each node exactly once, so subtracting a row's minimum keeps the tours' ranking.
    for i in range(n + 1):
        step[i, i] = INF
        row_minimum = INF
        for j in range(n + 1):
            is_valid &= step[i, j] > -INF
            row_minimum = min(row_minimum, step[i, j])
        if row_minimum < INF:
            for j in range(n + 1):
                step[i, j] -= row_minimum
    return before, step, is_valid


@kernel
def is_flat(costs: np.ndarray) -> bool:
    """Return whether a cost matrix is zero off its diagonal, and so favors no order."""
    for i in range(len(costs)):
        for j in range(len(costs)):
            if i != j and costs[i, j] != 0:
                return False
    return True


@kernel
def cost_of(order: np.ndarray, before: np.ndarray, step: np.ndarray) -> float:
    """Return the total cost of an order, including its steps from and to the dummy node."""
    n = len(order)
    total = 0.0
    previous = n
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
    """Return the score of an order under the original weights. An absent term is an empty array."""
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
