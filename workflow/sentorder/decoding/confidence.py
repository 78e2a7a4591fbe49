"""How sure an order is, if the probability of each order is proportional to exp(score)."""

import heapq
import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np
from numpy.typing import ArrayLike

from sentorder.decoding.checks import whole_number
from sentorder.decoding.order.costs import cost_of, make_costs
from sentorder.decoding.order.distribution import MAX_UNITS, completions, marginals
from sentorder.decoding.order.terms import FORBIDDEN, as_terms
from sentorder.decoding.stopping import interruptible


@dataclass(frozen=True)
class Confidence:
    orders: list[list[int]]  # the k best, best first; fewer if fewer are allowed
    probabilities: list[float]  # of each of those
    positions: np.ndarray  # [i, t]: the probability that unit i stands at position t


@interruptible
def confidence(
    precedence: ArrayLike | None = None,
    adjacency: ArrayLike | None = None,
    first: ArrayLike | None = None,
    last: ArrayLike | None = None,
    k: int = 1,
) -> Confidence | None:
    """Return the k best orders under `best_order`'s terms, their probabilities and the marginals.

    All are exact, at a cost of O(2^n n^2). Above 16 units the answer is None, never an estimate.
    """
    terms, count = as_terms(precedence, adjacency, first, last), whole_number(k, "k", 1)
    terms.check_values()
    before, step, _ = make_costs(*terms)
    if len(before) > MAX_UNITS:
        return None
    if not len(before):
        return Confidence([[]], [1.0], np.zeros((0, 0)))
    free_energy, _, _, positions = marginals(before, step)
    if free_energy == np.inf:
        raise ValueError(FORBIDDEN)
    orders = list(islice(cheapest_first(before, step), count))
    costs = [cost_of(np.array(order), before, step) for order in orders]
    return Confidence(orders, [math.exp(min(free_energy - cost, 0)) for cost in costs], positions)


def cheapest_first(before: np.ndarray, step: np.ndarray) -> Iterator[list[int]]:
    """Yield orders by rising cost: a best-first search that knows each prefix's best completion."""
    n, table = len(before), completions(before, step, False)
    queue: list[tuple[float, list[int], float]] = [(table[0, n], [], 0.0)]
    while queue:
        _, order, paid = heapq.heappop(queue)
        # Following the best step to the end, and queueing the others, keeps ties from piling up.
        while len(order) < n:
            subset, free = sum(1 << u for u in order), np.setdiff1d(np.arange(n), order)
            costs = paid + step[order[-1] if order else n, free] + before[order].sum(0)[free]
            totals = costs + table[subset | 1 << free, free]
            best, *others = sorted(
                zip(totals, ([*order, v] for v in free.tolist()), costs, strict=True)
            )
            for other in others:
                if other[0] < np.inf:
                    heapq.heappush(queue, other)
            _, order, paid = best
        yield order
