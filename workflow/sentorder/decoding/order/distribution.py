"""Exact inference in the distribution where an order's probability is exp(-cost) / Z.

The package's `__init__.py` defines `before`, `step`, the dummy node and the encoding of subsets.
"""

import numpy as np

from sentorder.decoding.compiled import kernel
from sentorder.decoding.order.subsets import subset_sums

INF = np.inf
# The most units for which callers build these tables, which have 2^n rows.
MAX_TABLE_UNITS = 16


@kernel
def completion_costs(before: np.ndarray, step: np.ndarray, soft_minimum: bool) -> np.ndarray:
    """Return a table whose entry [S, u] is the cost of finishing a prefix of units S ending in u.

    The cost is the minimum over all completions or, with `soft_minimum`, -log of the sum of their
    exp(-cost). The shape is (2^n, n + 1), and entry [0, n] is for the empty prefix.
    """
    n = len(before)
    half = n // 2
    low_mask = (1 << half) - 1
    low_sums = subset_sums(before, 0, half)
    high_sums = subset_sums(before, half, n)
    table = np.full((1 << n, n + 1), INF)
    for u in range(n):
        table[-1, u] = step[u, n]
    unplaced = np.empty(n, np.int64)
    onward_costs = np.empty(n)  # of placing each unplaced unit next, apart from the step to it
    for subset in range((1 << n) - 2, -1, -1):
        count = 0
        for v in range(n):
            if not (subset >> v) & 1:
                before_cost = low_sums[subset & low_mask, v] + high_sums[subset >> half, v]
                unplaced[count] = v
                onward_costs[count] = before_cost + table[subset | (1 << v), v]
                count += 1
        for u in range(n + 1):
            if (subset >> u) & 1 or (subset == 0 and u == n):
                minimum = INF
                for i in range(count):
                    minimum = min(minimum, step[u, unplaced[i]] + onward_costs[i])
                if soft_minimum and minimum < INF:
                    total = 0.0
                    for i in range(count):
                        total += np.exp(minimum - step[u, unplaced[i]] - onward_costs[i])
                    minimum -= np.log(total)
                table[subset, u] = minimum
    return table


@kernel
def marginals(
    before: np.ndarray, step: np.ndarray
) -> tuple[float, np.ndarray, np.ndarray, np.ndarray]:
    """Return the free energy -log Z and three matrices of marginal probabilities.

    The first two matrices are indexed like `before` and `step`, and hold the probability that an
    order pays each entry. Entry [i, t] of the third is the probability that i is at position t.
    """
    n = len(before)
    half = n // 2
    low_mask = (1 << half) - 1
    low_sums = subset_sums(before, 0, half)
    high_sums = subset_sums(before, half, n)
    table = completion_costs(before, step, True)
    before_marginals = np.zeros((n, n))
    step_marginals = np.zeros((n + 1, n + 1))
    position_marginals = np.zeros((n, n))
    # reach[S, u] is the probability that an order starts with the units S, of which u is the last.
    reach = np.zeros((1 << n, n + 1))
    if table[0, n] < INF:
        reach[0, n] = 1.0
    members = np.empty(n + 1, np.int64)
    for subset in range(1 << n):
        # List the subset's units without branching, and then the dummy node.
        size = 0
        for u in range(n):
            members[size] = u
            size += (subset >> u) & 1
        members[size] = n
        for v in range(n):
            if not (subset >> v) & 1:
                before_cost = low_sums[subset & low_mask, v] + high_sums[subset >> half, v]
                onward_cost = before_cost + table[subset | (1 << v), v]
                total = 0.0
                for u in members[: size + 1]:
                    if reach[subset, u] > 0:
                        step_probability = np.exp(table[subset, u] - step[u, v] - onward_cost)
                        flow = reach[subset, u] * step_probability
                        step_marginals[u, v] += flow
                        total += flow
                reach[subset | (1 << v), v] = total
                position_marginals[v, size] += total
                for u in members[:size]:
                    before_marginals[u, v] += total
    for u in range(n):
        step_marginals[u, n] = reach[-1, u]
    return table[0, n], before_marginals, step_marginals, position_marginals
