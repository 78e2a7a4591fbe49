"""Dynamic programming over the subsets of units that an order can start with.

The package's `__init__.py` defines `before`, `step`, the dummy node and the encoding of subsets.
"""

import numpy as np

from sentorder.decoding.compiled import kernel

INF = np.inf


@kernel
def subset_sums(before: np.ndarray, start: int, stop: int) -> np.ndarray:
    """Return a table whose entry [S, v] is the cost of putting all the units of S before unit v.

    S ranges over the subsets of `range(start, stop)`, with bit 0 for unit `start`. Callers add up
    the tables of a few such ranges, which are far smaller than one table of 2^n rows.
    """
    sums = np.zeros((1 << (stop - start), len(before)))
    for bit in range(stop - start):
        for subset in range(1 << bit):
            for v in range(len(before)):
                sums[subset | (1 << bit), v] = sums[subset, v] + before[start + bit, v]
    return sums


@kernel
def solve_by_subsets(before: np.ndarray, step: np.ndarray) -> tuple[np.ndarray, float]:
    """Return the cheapest order and its cost, by the Held-Karp algorithm in O(2^n n^2) time."""
    n = len(before)
    half = n // 2
    low_mask = (1 << half) - 1
    low_sums = subset_sums(before, 0, half)
    high_sums = subset_sums(before, half, n)
    # table[S, v] is the cost of the cheapest prefix that has the units S and ends in v.
    table = np.full((1 << n, n), INF)
    for v in range(n):
        table[1 << v, v] = step[n, v]
    arrival_costs = np.empty(n)
    for subset in range(1, (1 << n) - 1):
        arrival_costs[:] = INF
        for u in range(n):
            cost = table[subset, u]
            if cost < INF:
                for v in range(n):
                    arrival_costs[v] = min(arrival_costs[v], cost + step[u, v])
        for v in range(n):
            if not (subset >> v) & 1:
                before_cost = low_sums[subset & low_mask, v] + high_sums[subset >> half, v]
                table[subset | (1 << v), v] = arrival_costs[v] + before_cost
    # Trace the order backwards from the dummy node.
    order = np.zeros(n, np.int64)
    subset = (1 << n) - 1
    successor = n
    total = INF
    for position in range(n - 1, -1, -1):
        min_cost = INF
        for u in range(n):
            cost = table[subset, u] + step[u, successor]
            if cost < min_cost:
                min_cost = cost
                order[position] = u
        if position == n - 1:
            total = min_cost
        successor = order[position]
        subset ^= 1 << successor
    return order, total


@kernel
def solve_linear_ordering(before: np.ndarray) -> tuple[np.ndarray, float]:
    """Return the cheapest order and its cost when there are no `step` costs.

    It takes O(2^n n) time, since the last unit of a prefix does not affect later costs.
    """
    n = len(before)
    half = n // 2
    low_mask = (1 << half) - 1
    low_sums = subset_sums(before, 0, half)
    high_sums = subset_sums(before, half, n)
    # The cheapest prefix that has the units S costs table[S], and ends in last_unit[S].
    table = np.full(1 << n, INF)
    last_unit = np.zeros(1 << n, np.int8)
    table[0] = 0.0
    for subset in range(1 << n):
        for v in range(n):
            before_cost = low_sums[subset & low_mask, v] + high_sums[subset >> half, v]
            new_subset = subset | (1 << v)
            if not (subset >> v) & 1 and table[subset] + before_cost < table[new_subset]:
                table[new_subset] = table[subset] + before_cost
                last_unit[new_subset] = v
    order = np.zeros(n, np.int64)
    subset = (1 << n) - 1
    for position in range(n - 1, -1, -1):
        order[position] = last_unit[subset]
        subset ^= 1 << order[position]
    return order, table[-1]
