"""The distribution in which an order's probability falls exponentially with its cost."""

import numpy as np

from sentorder.decoding.compiled import kernel
from sentorder.decoding.order.subsets import sums_over_bits

INF = np.inf
MAX_UNITS = 16


@kernel
def completions(before: np.ndarray, step: np.ndarray, summed: bool) -> np.ndarray:
    """Return the cost of finishing an order that starts with the units S and stands at u.

    It is the least cost or, if `summed`, -log of the sum of exp(-cost). The start is `[0, n]`.
    """
    n = len(before)
    half = n // 2
    low, high = sums_over_bits(before, 0, half), sums_over_bits(before, half, n)
    table = np.full((1 << n, n + 1), INF)
    for u in range(n):
        table[-1, u] = step[u, n]
    free, onward = np.empty(n, np.int64), np.empty(n)
    for subset in range((1 << n) - 2, -1, -1):
        count = 0
        for v in range(n):
            if not subset >> v & 1:
                placed = low[subset & (1 << half) - 1, v] + high[subset >> half, v]
                free[count], onward[count] = v, placed + table[subset | 1 << v, v]
                count += 1
        for u in range(n + 1):
            if subset >> u & 1 or (subset == 0 and u == n):
                least = INF
                for i in range(count):
                    least = min(least, step[u, free[i]] + onward[i])
                if summed and least < INF:
                    total = 0.0
                    for i in range(count):
                        total += np.exp(least - step[u, free[i]] - onward[i])
                    least -= np.log(total)
                table[subset, u] = least
    return table


@kernel
def marginals(
    before: np.ndarray, step: np.ndarray
) -> tuple[float, np.ndarray, np.ndarray, np.ndarray]:
    """Return -log Z, and the chances of each `before`, each `step` and each (unit, position)."""
    n = len(before)
    half = n // 2
    low, high = sums_over_bits(before, 0, half), sums_over_bits(before, half, n)
    table = completions(before, step, True)
    befores, steps, positions = np.zeros((n, n)), np.zeros((n + 1, n + 1)), np.zeros((n, n))
    reached = np.zeros((1 << n, n + 1))
    reached[0, n] = table[0, n] < INF
    members = np.empty(n + 1, np.int64)
    for subset in range(1 << n):
        size = 0
        for u in range(n):
            members[size] = u
            size += subset >> u & 1
        members[size] = n
        for v in range(n):
            if not subset >> v & 1:
                placed = low[subset & (1 << half) - 1, v] + high[subset >> half, v]
                onward, total = placed + table[subset | 1 << v, v], 0.0
                for u in members[: size + 1]:
                    if reached[subset, u] > 0:
                        flow = reached[subset, u] * np.exp(table[subset, u] - step[u, v] - onward)
                        steps[u, v] += flow
                        total += flow
                reached[subset | 1 << v, v] = total
                positions[v, size] += total
                for u in members[:size]:
                    befores[u, v] += total
    for u in range(n):
        steps[u, n] = reached[-1, u]
    return table[0, n], befores, steps, positions
