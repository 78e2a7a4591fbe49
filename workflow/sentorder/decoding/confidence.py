"""Exact probabilities of orders, where an order's probability is proportional to exp(score)."""

import heapq
import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np
from numpy.typing import ArrayLike

from sentorder.decoding.checks import as_integer
from sentorder.decoding.order.costs import cost_of, make_costs
from sentorder.decoding.order.distribution import MAX_TABLE_UNITS, completion_costs, marginals
from sentorder.decoding.order.terms import NO_ORDER_MESSAGE, as_terms
from sentorder.decoding.stopping import interruptible


@dataclass(frozen=True)
class Confidence:
    """The most probable orders, their probabilities, and the marginals of each unit's position."""

    orders: list[list[int]]  # the k best, best first; fewer if fewer are allowed
    probabilities: list[float]  # one for each of `orders`
    positions: np.ndarray  # [i, t]: the probability that unit i is at position t


@interruptible
def confidence(
    precedence: ArrayLike | None = None,
    adjacency: ArrayLike | None = None,
    first: ArrayLike | None = None,
    last: ArrayLike | None = None,
    k: int = 1,
) -> Confidence | None:
    """Return the `k` best orders, their probabilities, and the marginals of each unit's position.

    `precedence`, `adjacency`, `first` and `last` are the terms of `best_order`, and an order's
    probability is proportional to exp(score). All values are exact, and take O(2^n n^2) time for
    n units. For more than 16 units the function returns None, never an estimate.
    """
    terms = as_terms(precedence, adjacency, first, last)
    k = as_integer(k, "k", 1)
    terms.check_values()
    before, step, _ = make_costs(*terms)
    if len(before) > MAX_TABLE_UNITS:
        return None
    if not len(before):
        return Confidence([[]], [1.0], np.zeros((0, 0)))
    free_energy, _, _, positions = marginals(before, step)
    if free_energy == np.inf:
        raise ValueError(NO_ORDER_MESSAGE)
    orders = list(islice(orders_by_cost(before, step), k))
    costs = [cost_of(np.array(order), before, step) for order in orders]
    # Capped at 1, which floating-point error could otherwise exceed.
    probabilities = [math.exp(min(free_energy - cost, 0)) for cost in costs]
    return Confidence(orders, probabilities, positions)


def orders_by_cost(before: np.ndarray, step: np.ndarray) -> Iterator[list[int]]:
    """Yield orders by increasing cost, using A* search with the exact cost to finish each prefix.

    The first order has infinite cost if every order is forbidden. Later ones are always allowed.
    """
    n = len(before)
    cost_to_finish = completion_costs(before, step, False)
    # Entries are (the cost of the best order with this prefix, the prefix, the prefix's cost).
    queue: list[tuple[float, list[int], float]] = [(cost_to_finish[0, n], [], 0.0)]
    while queue:
        _, prefix, prefix_cost = heapq.heappop(queue)
        # Follow the best extension to a full order and queue the others. Queueing the best one too
        # would expand all tied prefixes before finishing any.
        while len(prefix) < n:
            subset = sum(1 << u for u in prefix)
            unplaced = np.setdiff1d(np.arange(n), prefix)
            previous = prefix[-1] if prefix else n
            costs = prefix_cost + step[previous, unplaced] + before[prefix].sum(0)[unplaced]
            totals = costs + cost_to_finish[subset | (1 << unplaced), unplaced]
            extensions = [[*prefix, v] for v in unplaced.tolist()]
            best_entry, *other_entries = sorted(zip(totals, extensions, costs, strict=True))
            for entry in other_entries:
                if entry[0] < np.inf:
                    heapq.heappush(queue, entry)
            _, prefix, prefix_cost = best_entry
        yield prefix
