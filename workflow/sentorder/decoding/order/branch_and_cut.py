"""Branch and cut, for problems past the range of the compiled searches."""

import heapq
from itertools import count
from typing import NamedTuple

import numpy as np

from sentorder.decoding.order.assignment import reduced_costs
from sentorder.decoding.order.costs import cost_of, is_flat
from sentorder.decoding.order.local_search import improve
from sentorder.decoding.order.prefixes import search_prefixes
from sentorder.decoding.order.relaxation import Relaxation
from sentorder.decoding.stopping import seconds_left

# Costs are rescaled so that the first order costs SCALE, which makes the tolerances relative.
SCALE = 1e4
TOLERANCE = 1e-6
INTEGRALITY = 1e-6


class Solution(NamedTuple):
    order: np.ndarray
    cost: float  # infinite if no allowed order was found
    gap: float  # 0 once proved


def branch_and_cut(
    before: np.ndarray, step: np.ndarray, deadline: float, prefixes_first: bool = False
) -> Solution:
    """Return the cheapest order or, at the deadline, the best one found."""
    reduced = step if is_flat(step) else reduced_costs(step)
    start = np.argsort((before > 0).sum(axis=1), kind="stable")
    order, bound, gap = improve(start, before, reduced), -np.inf, 0.0
    if prefixes_first:
        order, bound = search_prefixes(before, reduced, order, deadline)
    if bound < cost_of(order, before, reduced):
        order, gap = search(before, reduced, order, deadline)
        gap = min(gap, max(cost_of(order, before, reduced) - bound, 0))
    return Solution(order, cost_of(order, before, step), gap)


def search(
    before: np.ndarray, step: np.ndarray, order: np.ndarray, deadline: float
) -> tuple[np.ndarray, float]:
    ceiling = cost_of(order, before, step)
    if ceiling == 0:
        return order, 0.0
    largest = max(costs[np.isfinite(costs)].max(initial=0) for costs in (before, step))
    unit = (ceiling if ceiling < np.inf else largest or 1.0) / SCALE
    # No cost above that of a known order can be part of a better one.
    scaled = [np.where(costs > ceiling, np.inf, costs / unit) for costs in (before, step)]
    if np.isinf(np.minimum(scaled[0], scaled[0].T)).any():
        return order, 0.0
    relaxation = Relaxation(*scaled)
    best, tie_break = ceiling / unit, count()
    free = np.zeros(len(relaxation.columns), bool)
    queue = [(0.0, 0, free, ~free)]
    while queue and queue[0][0] < best - TOLERANCE:
        inherited, _, lower, upper = heapq.heappop(queue)
        bound = max(inherited, relaxation.solve(lower, upper, best - TOLERANCE, deadline))
        if seconds_left(deadline) <= 0:
            return order, max(best - min([bound, *(node[0] for node in queue[:1])]), 0) * unit
        if bound >= best - TOLERANCE:
            continue
        rounded = relaxation.rounded_order()
        for candidate in (rounded, improve(rounded, before, step)):
            if (cost := cost_of(candidate, before, step) / unit) < best:
                order, best = candidate, cost
        if best < np.inf and not SCALE / 1000 < best <= 1.001 * SCALE:
            return search(before, step, order, deadline)  # at a scale that suits the better order
        values, reduced = relaxation.values[:-1], relaxation.reduced[:-1]
        fraction = np.minimum(values, 1 - values)
        if fraction.max(initial=0) < INTEGRALITY:
            continue
        lower = lower | (-reduced > best - bound) & upper
        upper = upper & (reduced <= best - bound) | lower
        column = np.argmax((fraction >= 0.75 * fraction.max()) * (1 + abs(relaxation.costs[:-1])))
        chosen = relaxation.columns == column
        heapq.heappush(queue, (bound, -next(tie_break), lower, upper & ~chosen))
        heapq.heappush(queue, (bound, -next(tie_break), lower | chosen, upper))
    return order, 0.0
