"""Dynamic programmes over the subsets of units that an order can start with."""

import numpy as np

from sentorder.decoding.compiled import kernel

INF = np.inf
# The table has 2^n rows of n costs, which is 38 MB at this size.
MAX_UNITS = 18


@kernel
def sums_over_bits(before: np.ndarray, start: int, stop: int) -> np.ndarray:
    """Return, for each subset of units start..stop-1, the cost of putting it before each unit."""
    sums = np.zeros((1 << (stop - start), len(before)))
    for bit in range(stop - start):
        for subset in range(1 << bit):
            for v in range(len(before)):
                sums[subset | 1 << bit, v] = sums[subset, v] + before[start + bit, v]
    return sums


@kernel
def cheapest_by_subsets(before: np.ndarray, step: np.ndarray) -> tuple[np.ndarray, float]:
    """Return the cheapest order and its cost, in O(2^n n^2) time."""
    n = len(before)
    half = n // 2
    low, high = sums_over_bits(before, 0, half), sums_over_bits(before, half, n)
    table = np.full((1 << n, n), INF)
    for v in range(n):
        table[1 << v, v] = step[n, v]
    arrival = np.empty(n)
    for subset in range(1, (1 << n) - 1):
        arrival[:] = INF
        for u in range(n):
            cost = table[subset, u]
            if cost < INF:
                for v in range(n):
                    arrival[v] = min(arrival[v], cost + step[u, v])
        for v in range(n):
            if not subset >> v & 1:
                placed = low[subset & (1 << half) - 1, v] + high[subset >> half, v]
                table[subset | 1 << v, v] = arrival[v] + placed
    order = np.zeros(n, np.int64)
    subset, following, total = (1 << n) - 1, n, INF
    for position in range(n - 1, -1, -1):
        least = INF
        for u in range(n):
            if table[subset, u] + step[u, following] < least:
                least, order[position] = table[subset, u] + step[u, following], u
        if position == n - 1:
            total = least
        following = order[position]
        subset ^= 1 << following
    return order, total


@kernel
def cheapest_linear_order(before: np.ndarray) -> tuple[np.ndarray, float]:
    """The same without `step`, where a subset's last unit does not matter: O(2^n n) time."""
    n = len(before)
    half = n // 2
    low, high = sums_over_bits(before, 0, half), sums_over_bits(before, half, n)
    table = np.full(1 << n, INF)
    last = np.zeros(1 << n, np.int8)
    table[0] = 0.0
    for subset in range(1 << n):
        for v in range(n):
            placed = low[subset & (1 << half) - 1, v] + high[subset >> half, v]
            if not subset >> v & 1 and table[subset] + placed < table[subset | 1 << v]:
                table[subset | 1 << v] = table[subset] + placed
                last[subset | 1 << v] = v
    order = np.zeros(n, np.int64)
    subset = (1 << n) - 1
    for position in range(n - 1, -1, -1):
        order[position] = last[subset]
        subset ^= 1 << order[position]
    return order, table[-1]
