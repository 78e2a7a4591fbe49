"""Branch and bound on the assignment relaxation, for problems with no `before` costs.

An assignment gives every node a distinct successor, and may consist of several cycles instead of
one tour. With scores from text, each extra cycle needs a costly step backwards, so the best tour is
among the first few assignments.

An assignment is stored as `predecessor`, where `predecessor[j]` is the node before j, or -1 if j
has none yet. `prices` holds the dual values of the columns of `step`. If `is_fixed[j]` is true, the
arc into j may not change.
"""

import heapq

import numpy as np

from sentorder.decoding.compiled import kernel

INF = np.inf


@kernel
def augment(
    step: np.ndarray, source: int, predecessor: np.ndarray, prices: np.ndarray, is_fixed: np.ndarray
) -> bool:
    """Give `source` a successor along a shortest augmenting path, and return whether one exists.

    This is one phase of the Hungarian algorithm. It updates `predecessor` and `prices` in place.
    """
    size = len(step)
    distance = np.full(size, INF)
    came_from = np.full(size, -1)
    is_closed = is_fixed.copy()
    row = source
    column = -1
    offset = 0.0
    # Run Dijkstra's algorithm over the columns, until it reaches an unassigned one.
    while True:
        nearest = -1
        min_distance = INF
        for j in range(size):
            if not is_closed[j]:
                distance_via_row = step[row, j] - prices[j] + offset
                if distance_via_row < distance[j]:
                    distance[j] = distance_via_row
                    came_from[j] = column
                if distance[j] < min_distance:
                    nearest = j
                    min_distance = distance[j]
        if nearest < 0:
            return False
        column = nearest
        if predecessor[column] < 0:
            break
        is_closed[column] = True
        row = predecessor[column]
        offset = min_distance - (step[row, column] - prices[column])
    for j in range(size):
        if is_closed[j] and not is_fixed[j]:
            prices[j] += distance[j] - min_distance
    # Shift each row on the path to the next column.
    while came_from[column] >= 0:
        predecessor[column] = predecessor[came_from[column]]
        column = came_from[column]
    predecessor[column] = source
    return True


@kernel
def reduced_costs(step: np.ndarray) -> np.ndarray:
    """Return non-negative costs that rank tours as `step` does, with the best assignment at 0.

    All of them are infinite if there is no allowed assignment.
    """
    size = len(step)
    predecessor = np.full(size, -1)
    prices = np.zeros(size)
    is_fixed = np.zeros(size, np.bool_)
    reduced = np.full((size, size), INF)
    for row in range(size):
        if not augment(step, row, predecessor, prices, is_fixed):
            return reduced
    for column in range(size):
        row = predecessor[column]
        row_price = step[row, column] - prices[column]
        for j in range(size):
            reduced[row, j] = max(step[row, j] - prices[j] - row_price, 0)
    return reduced


@kernel
def find_branching_cycle(predecessor: np.ndarray, is_fixed: np.ndarray) -> tuple[int, int]:
    """Return a node of the cycle with the fewest unfixed arcs, and the number of cycles."""
    visited = np.zeros(len(predecessor), np.bool_)
    start = 0
    min_free_arcs = len(predecessor) + 1
    cycle_count = 0
    for node in range(len(predecessor)):
        if not visited[node]:
            free_arcs = 0
            j = node
            while not visited[j]:
                visited[j] = True
                free_arcs += not is_fixed[j]
                j = predecessor[j]
            cycle_count += 1
            if free_arcs < min_free_arcs:
                start = node
                min_free_arcs = free_arcs
    return start, cycle_count


@kernel
def solve_by_assignments(step: np.ndarray, max_nodes: int) -> tuple[np.ndarray, float, bool]:
    """Return the best order found, its cost, and whether the search finished within `max_nodes`.

    The search is best-first. It branches on a cycle of an assignment, since a tour must leave out
    at least one of that cycle's arcs. The cost is infinite if no order was found.
    """
    size = len(step)
    step = step.copy()
    best_order = np.zeros(size - 1, np.int64)
    best_cost = INF
    predecessor = np.full(size, -1)
    prices = np.zeros(size)
    is_fixed = np.zeros(size, np.bool_)
    for row in range(size):
        if not augment(step, row, predecessor, prices, is_fixed):
            return best_order, INF, True
    # A search node holds its assignment, its parent's index, and the (row, column) that it bans.
    nodes = [(predecessor, prices, is_fixed, -1, 0, 0)]
    # Entries are (lower bound, negated node index), so that the newest node wins a tie.
    queue = [(assignment_cost(step, predecessor), 0)]
    original_step = step.copy()
    while queue and len(nodes) <= max_nodes:
        bound, negated_index = heapq.heappop(queue)
        if bound >= best_cost:
            return best_order, best_cost, True
        index = -negated_index
        predecessor, prices, is_fixed, _, _, _ = nodes[index]
        start, cycle_count = find_branching_cycle(predecessor, is_fixed)
        if cycle_count == 1:
            return tour_to_order(predecessor), bound, True
        # Apply the bans of this node and its ancestors.
        step[:] = original_step
        ancestor = index
        while ancestor > 0:
            _, _, _, ancestor, row, column = nodes[ancestor]
            step[row, column] = INF
        # Each child bans one arc of the cycle, and fixes the arcs that earlier children banned.
        is_fixed = is_fixed.copy()
        column = start
        while True:
            row = predecessor[column]
            if not is_fixed[column]:
                step[row, column] = INF
                child = predecessor.copy()
                child_prices = prices.copy()
                child[column] = -1
                if augment(step, row, child, child_prices, is_fixed):
                    cost = assignment_cost(original_step, child)
                    if cost < best_cost:
                        _, child_cycle_count = find_branching_cycle(child, is_fixed)
                        if child_cycle_count == 1:
                            best_order = tour_to_order(child)
                            best_cost = cost
                        else:
                            heapq.heappush(queue, (cost, -len(nodes)))
                            nodes.append((child, child_prices, is_fixed.copy(), index, row, column))
                is_fixed[column] = True
            column = row
            if column == start:
                break
    return best_order, best_cost, len(queue) == 0


@kernel
def assignment_cost(step: np.ndarray, predecessor: np.ndarray) -> float:
    """Return the total cost of an assignment's arcs."""
    total = 0.0
    for j in range(len(predecessor)):
        total += step[predecessor[j], j]
    return total


@kernel
def tour_to_order(predecessor: np.ndarray) -> np.ndarray:
    """Return the order of the units in a single-cycle assignment, without the dummy node."""
    order = np.empty(len(predecessor) - 1, np.int64)
    node = len(order)  # the dummy node
    for position in range(len(order) - 1, -1, -1):
        node = predecessor[node]
        order[position] = node
    return order
