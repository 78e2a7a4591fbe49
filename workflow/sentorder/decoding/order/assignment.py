"""Branch and bound on the assignment relaxation, for costs with no `before` term.

An assignment gives every node a successor, and may fall apart into several cycles. Under scores
from text a cycle needs a costly step backwards, so the first few assignments hold the best tour.
"""

import heapq

import numpy as np

from sentorder.decoding.compiled import kernel

INF = np.inf


@kernel
def assign(
    step: np.ndarray, source: int, owner: np.ndarray, prices: np.ndarray, fixed: np.ndarray
) -> bool:
    """Give `source` a successor by a shortest augmenting path, and say whether there was one.

    `owner[j]` is the node that j follows, or -1. `prices` are the columns' dual values.
    """
    size = len(step)
    distance = np.full(size, INF)
    came_from = np.full(size, -1)
    closed = fixed.copy()
    row, column, offset = source, -1, 0.0
    while True:
        nearest, least = -1, INF
        for j in range(size):
            if not closed[j]:
                through = step[row, j] - prices[j] + offset
                if through < distance[j]:
                    distance[j], came_from[j] = through, column
                if distance[j] < least:
                    nearest, least = j, distance[j]
        if nearest < 0:
            return False
        column = nearest
        if owner[column] < 0:
            break
        closed[column] = True
        row = owner[column]
        offset = least - (step[row, column] - prices[column])
    for j in range(size):
        if closed[j] and not fixed[j]:
            prices[j] += distance[j] - least
    while came_from[column] >= 0:
        owner[column] = owner[came_from[column]]
        column = came_from[column]
    owner[column] = source
    return True


@kernel
def reduced_costs(step: np.ndarray) -> np.ndarray:
    """Return costs that rank tours as `step` does, and under which the best assignment is free."""
    size = len(step)
    owner, prices, fixed = np.full(size, -1), np.zeros(size), np.zeros(size, np.bool_)
    reduced = np.full((size, size), INF)
    for row in range(size):
        if not assign(step, row, owner, prices, fixed):
            return reduced
    for column in range(size):
        row = owner[column]
        for j in range(size):
            reduced[row, j] = max(
                step[row, j] - prices[j] - (step[row, column] - prices[column]), 0
            )
    return reduced


@kernel
def tightest_cycle(owner: np.ndarray, fixed: np.ndarray) -> tuple[int, int]:
    """Return a node of the cycle with the fewest free arcs, and the number of cycles."""
    seen = np.zeros(len(owner), np.bool_)
    start, fewest, cycles = 0, len(owner) + 1, 0
    for node in range(len(owner)):
        if not seen[node]:
            free, j = 0, node
            while not seen[j]:
                seen[j] = True
                free += not fixed[j]
                j = owner[j]
            cycles += 1
            if free < fewest:
                start, fewest = node, free
    return start, cycles


@kernel
def cheapest_by_assignments(step: np.ndarray, budget: int) -> tuple[np.ndarray, float, bool]:
    """Return the best order found, its cost, and whether the search ended within `budget` nodes."""
    size = len(step)
    step = step.copy()
    order, best = np.zeros(size - 1, np.int64), INF
    owner, prices, fixed = np.full(size, -1), np.zeros(size), np.zeros(size, np.bool_)
    for row in range(size):
        if not assign(step, row, owner, prices, fixed):
            return order, INF, True
    # A node of the search is its assignment, its parent, and the arc that it bans.
    nodes = [(owner, prices, fixed, -1, 0, 0)]
    queue = [(assignment_cost(step, owner), 0)]
    original = step.copy()
    while queue and len(nodes) <= budget:
        bound, newest_first = heapq.heappop(queue)
        if bound >= best:
            return order, best, True
        owner, prices, fixed, _, _, _ = nodes[-newest_first]
        start, cycles = tightest_cycle(owner, fixed)
        if cycles == 1:
            return unroll(owner), bound, True
        step[:] = original
        ancestor = -newest_first
        while ancestor > 0:
            _, _, _, ancestor, row, column = nodes[ancestor]
            step[row, column] = INF
        # Each child bans one arc of the cycle and keeps those that its elder siblings banned.
        fixed, column = fixed.copy(), start
        while True:
            row = owner[column]
            if not fixed[column]:
                step[row, column] = INF
                child, child_prices = owner.copy(), prices.copy()
                child[column] = -1
                if assign(step, row, child, child_prices, fixed):
                    cost = assignment_cost(original, child)
                    if cost < best and tightest_cycle(child, fixed)[1] == 1:
                        order, best = unroll(child), cost
                    elif cost < best:
                        heapq.heappush(queue, (cost, -len(nodes)))
                        nodes.append(
                            (child, child_prices, fixed.copy(), -newest_first, row, column)
                        )
                fixed[column] = True
            column = row
            if column == start:
                break
    return order, best, len(queue) == 0


@kernel
def assignment_cost(step: np.ndarray, owner: np.ndarray) -> float:
    total = 0.0
    for j in range(len(owner)):
        total += step[owner[j], j]
    return total


@kernel
def unroll(owner: np.ndarray) -> np.ndarray:
    order = np.empty(len(owner) - 1, np.int64)
    node = len(order)
    for position in range(len(order) - 1, -1, -1):
        node = owner[node]
        order[position] = node
    return order
