"""The choice of an exact method, based on a problem's size and which terms it has."""

import numpy as np

from sentorder.decoding.compiled import kernel
from sentorder.decoding.order.assignment import solve_by_assignments
from sentorder.decoding.order.branch_and_cut import Solution, branch_and_cut
from sentorder.decoding.order.costs import cost_of, is_flat, make_costs, score_of
from sentorder.decoding.order.prefixes import MAX_PREFIX_SEARCH_UNITS
from sentorder.decoding.order.subsets import solve_by_subsets, solve_linear_ordering

# The statuses of `solve_compiled`. INVALID means that a weight is NaN or +inf.
INVALID, UNSOLVED, SOLVED = range(3)
# Up to this size, dynamic programming over subsets takes microseconds, so nothing else is tried.
MAX_TRIVIAL_UNITS = 5
# The most units for which that dynamic programming is used, by which costs the problem has. With
# `before` costs, a linear program is faster above these sizes.
MAX_UNITS_BOTH_COSTS = 13
MAX_UNITS_BEFORE_ONLY = 16
# With only `step` costs the limit is memory: 2^n rows of n costs take 38 MB at this size.
MAX_UNITS_STEP_ONLY = 18
# The assignment search gives up when its number of nodes times n^2 exceeds this.
MAX_ASSIGNMENT_WORK = 5_000_000


@kernel
def solve_compiled(
    precedence: np.ndarray, adjacency: np.ndarray, first: np.ndarray, last: np.ndarray
) -> tuple[int, np.ndarray, float]:
    """Try the compiled methods in a single call, and return a status, an order and its score.

    The order and the score are valid only if the status is SOLVED. A score of -inf then means that
    every order is forbidden.
    """
    before, step, is_valid = make_costs(precedence, adjacency, first, last)
    n = len(before)
    order = np.arange(n)
    if not is_valid:
        return INVALID, order, 0.0
    if n == 0:
        return SOLVED, order, 0.0
    cost = 0.0
    is_solved = False
    if is_flat(step):
        if n <= MAX_UNITS_BEFORE_ONLY:
            order, cost = solve_linear_ordering(before)
            is_solved = True
    else:
        is_step_only = is_flat(before)
        if is_step_only and n > MAX_TRIVIAL_UNITS:
            # At most 2^n nodes, with the exponent capped so that the shift cannot overflow.
            max_nodes = min(1 << min(n, 20), MAX_ASSIGNMENT_WORK // (n * n))
            order, cost, is_solved = solve_by_assignments(step, max_nodes)
        max_units = MAX_UNITS_STEP_ONLY if is_step_only else MAX_UNITS_BOTH_COSTS
        if not is_solved and n <= max_units:
            order, cost = solve_by_subsets(before, step)
            is_solved = True
    score = score_of(order, precedence, adjacency, first, last) if cost < np.inf else -np.inf
    status = SOLVED if is_solved else UNSOLVED
    return status, order, score


def solve_large(before: np.ndarray, step: np.ndarray, deadline: float) -> Solution:
    """Solve a problem that `solve_compiled` left unsolved, stopping at the deadline.

    Without `step` costs, each strongly connected component is solved separately.
    """
    if not is_flat(step):
        prefixes_first = not is_flat(before) and len(before) <= MAX_PREFIX_SEARCH_UNITS
        return branch_and_cut(before, step, deadline, prefixes_first)
    component_orders = []
    gap = 0.0
    for component in strong_components(before):
        size = len(component)
        component_before = before[np.ix_(component, component)]
        if size <= MAX_UNITS_BEFORE_ONLY:
            solution = Solution(*solve_linear_ordering(component_before), gap=0.0)
        else:
            flat_step = step[: size + 1, : size + 1].copy()
            solution = branch_and_cut(component_before, flat_step, deadline)
        if solution.cost == np.inf:
            return solution
        component_orders.append(component[solution.order])
        gap += solution.gap
    order = np.concatenate(component_orders)
    return Solution(order, cost_of(order, before, step), gap)


def strong_components(before: np.ndarray) -> list[np.ndarray]:
    """Return the strongly connected components of the preference graph, in topological order.

    The graph has an edge i -> j if putting j before i has a cost. So no cost is paid between
    components in this order.
    """
    reaches = (before.T > 0) | np.eye(len(before), dtype=bool)
    for via in range(len(before)):  # Warshall's transitive closure
        reaches |= np.outer(reaches[:, via], reaches[via])
    # A component is represented by its smallest unit.
    representative = (reaches & reaches.T).argmax(axis=1)
    ancestor_counts = reaches.sum(axis=0)
    ordered = sorted(set(representative), key=lambda v: (ancestor_counts[v], v))
    return [np.flatnonzero(representative == v) for v in ordered]
