"""The choice of an exact method for a problem's size and terms."""

import numpy as np

from sentorder.decoding.compiled import kernel
from sentorder.decoding.order import prefixes
from sentorder.decoding.order.assignment import cheapest_by_assignments
from sentorder.decoding.order.branch_and_cut import Solution, branch_and_cut
from sentorder.decoding.order.costs import cost_of, is_flat, make_costs, score_of
from sentorder.decoding.order.subsets import MAX_UNITS, cheapest_by_subsets, cheapest_linear_order

INVALID, UNSOLVED, SOLVED = range(3)
# Up to this size a subset programme takes microseconds, and nothing else is worth trying.
TINY = 5
# Up to these sizes it beats a linear programme.
SMALL, SMALL_WITHOUT_STEPS = 13, 16
ASSIGNMENT_WORK = 5_000_000


@kernel
def solve_compiled(
    precedence: np.ndarray, adjacency: np.ndarray, first: np.ndarray, last: np.ndarray
) -> tuple[int, np.ndarray, float]:
    """Return a status, an order and its score, if a compiled method suffices, in one call."""
    before, step, valid = make_costs(precedence, adjacency, first, last)
    n = len(before)
    order, cost, solved = np.arange(n), 0.0, False
    if not valid or n == 0:
        return SOLVED if valid else INVALID, order, 0.0
    if is_flat(step):
        if n <= SMALL_WITHOUT_STEPS:
            (order, cost), solved = cheapest_linear_order(before), True
    else:
        if n > TINY and is_flat(before):
            budget = min(1 << min(n, 20), ASSIGNMENT_WORK // (n * n))
            order, cost, solved = cheapest_by_assignments(step, budget)
        if not solved and n <= (MAX_UNITS if is_flat(before) else SMALL):
            (order, cost), solved = cheapest_by_subsets(before, step), True
    score = score_of(order, precedence, adjacency, first, last) if cost < np.inf else -np.inf
    return SOLVED if solved else UNSOLVED, order, score


def solve_large(before: np.ndarray, step: np.ndarray, deadline: float) -> Solution:
    if not is_flat(step):
        prefixes_first = not is_flat(before) and len(before) <= prefixes.MAX_UNITS
        return branch_and_cut(before, step, deadline, prefixes_first)
    parts, gap = [], 0.0
    for block in blocks(before):
        inner = before[np.ix_(block, block)]
        if len(block) <= SMALL_WITHOUT_STEPS:
            part = Solution(*cheapest_linear_order(inner), gap=0.0)
        else:
            part = branch_and_cut(inner, step[: len(block) + 1, : len(block) + 1].copy(), deadline)
        if part.cost == np.inf:
            return part
        parts.append(block[part.order])
        gap += part.gap
    order = np.concatenate(parts)
    return Solution(order, cost_of(order, before, step), gap)


def blocks(before: np.ndarray) -> list[np.ndarray]:
    """Return the strong components of the preferences, in an order that costs nothing."""
    reaches = (before.T > 0) | np.eye(len(before), dtype=bool)
    for via in range(len(before)):
        reaches |= np.outer(reaches[:, via], reaches[via])
    leader = (reaches & reaches.T).argmax(axis=1)
    ancestors = reaches.sum(axis=0)
    return [
        np.flatnonzero(leader == v) for v in sorted(set(leader), key=lambda v: (ancestors[v], v))
    ]
