"""Branch and cut, for problems that are too large for the compiled searches.

The package's `__init__.py` defines the cost matrices `before` and `step`.
"""

import heapq
from itertools import count
from typing import NamedTuple

import numpy as np

from sentorder.decoding.order.assignment import reduced_costs
from sentorder.decoding.order.costs import cost_of, is_flat
from sentorder.decoding.order.local_search import improve_order
from sentorder.decoding.order.prefixes import search_prefixes
from sentorder.decoding.order.relaxation import Relaxation
from sentorder.decoding.stopping import seconds_left

# Costs are rescaled so that the initial order costs this much, which makes the tolerances relative.
SCALED_COST = 1e4
COST_TOLERANCE = 1e-6
INTEGRALITY_TOLERANCE = 1e-6
# A column is a candidate for branching if its fractionality is at least this share of the largest.
MIN_BRANCHING_FRACTIONALITY = 0.75


class Solution(NamedTuple):
    """An order, its cost, and how much cheaper the best order could be."""

    order: np.ndarray
    cost: float  # infinite if no allowed order was found
    gap: float  # 0 if the order is proved optimal


def branch_and_cut(
    before: np.ndarray, step: np.ndarray, deadline: float, prefixes_first: bool = False
) -> Solution:
    """Return the cheapest order or, at the deadline, the best one found.

    With `prefixes_first`, `search_prefixes` runs first, and a proof from it ends the search.
    """
    reduced_step = step if is_flat(step) else reduced_costs(step)
    # Start with the units sorted by how many others it costs something to put them before.
    initial_order = np.argsort((before > 0).sum(axis=1), kind="stable")
    order = improve_order(initial_order, before, reduced_step)
    lower_bound = -np.inf
    gap = 0.0
    if prefixes_first:
        order, lower_bound = search_prefixes(before, reduced_step, order, deadline)
    if lower_bound < cost_of(order, before, reduced_step):
        order, gap = search_tree(before, reduced_step, order, deadline)
        prefix_gap = max(cost_of(order, before, reduced_step) - lower_bound, 0)
        gap = min(gap, prefix_gap)
    return Solution(order, cost_of(order, before, step), gap)


def search_tree(
    before: np.ndarray, step: np.ndarray, order: np.ndarray, deadline: float
) -> tuple[np.ndarray, float]:
    """Search the branch-and-cut tree for an order cheaper than `order`, lowest bound first.

    Return the best order and its gap, which is 0 unless the deadline ended the search. Costs must
    not be negative.
    """
    initial_cost = cost_of(order, before, step)
    if initial_cost == 0:
        return order, 0.0
    scale = typical_cost(initial_cost, before, step) / SCALED_COST
    # An entry that costs more than a known order cannot be part of a better one.
    scaled_before = np.where(before > initial_cost, np.inf, before / scale)
    scaled_step = np.where(step > initial_cost, np.inf, step / scale)
    if np.isinf(np.minimum(scaled_before, scaled_before.T)).any():
        return order, 0.0  # some pair is ruled out in both directions
    relaxation = Relaxation(scaled_before, scaled_step)
    best_cost = initial_cost / scale
    tie_breaker = count()
    zeros = np.zeros(len(relaxation.columns), bool)
    # Entries are (the parent's bound, tie breaker, the columns' lower and upper bounds).
    queue = [(0.0, 0, zeros, ~zeros)]
    while queue and queue[0][0] < best_cost - COST_TOLERANCE:
        parent_bound, _, lower, upper = heapq.heappop(queue)
        cutoff = best_cost - COST_TOLERANCE
        bound = max(parent_bound, relaxation.solve(lower, upper, cutoff, deadline))
        if seconds_left(deadline) <= 0:
            lowest_bound = min(bound, queue[0][0]) if queue else bound
            return order, max(best_cost - lowest_bound, 0) * scale
        if bound >= cutoff:
            continue

        nearby_order = relaxation.round_to_order()
        for candidate in (nearby_order, improve_order(nearby_order, before, step)):
            cost = cost_of(candidate, before, step) / scale
            if cost < best_cost:
                order = candidate
                best_cost = cost
        if best_cost < np.inf and not SCALED_COST / 1000 < best_cost <= 1.001 * SCALED_COST:
            # The best cost is now far from SCALED_COST, for which the tolerances were chosen, so
            # restart with a new scale. The factor 1.001 allows for rounding.
            return search_tree(before, step, order, deadline)

        # `[:-1]` leaves out the relaxation's placeholder column.
        values = relaxation.values[:-1]
        fractionality = np.minimum(values, 1 - values)
        if fractionality.max(initial=0) < INTEGRALITY_TOLERANCE:
            continue
        # Reduced-cost fixing: fix a column if changing it would cost more than can be gained.
        reduced = relaxation.reduced_costs[:-1]
        slack = best_cost - bound
        lower = lower | ((-reduced > slack) & upper)
        upper = (upper & (reduced <= slack)) | lower
        # Among the most fractional columns, branch on the one with the largest absolute cost.
        is_candidate = fractionality >= MIN_BRANCHING_FRACTIONALITY * fractionality.max()
        column = np.argmax(np.where(is_candidate, 1 + abs(relaxation.costs[:-1]), 0))
        is_branch = relaxation.columns == column
        heapq.heappush(queue, (bound, -next(tie_breaker), lower, upper & ~is_branch))
        heapq.heappush(queue, (bound, -next(tie_breaker), lower | is_branch, upper))
    return order, 0.0


def typical_cost(order_cost: float, before: np.ndarray, step: np.ndarray) -> float:
    """Return the cost to scale by: an order's or, if that is infinite, the largest finite entry."""
    if order_cost < np.inf:
        return order_cost
    largest = max(costs[np.isfinite(costs)].max(initial=0) for costs in (before, step))
    return largest if largest > 0 else 1.0
