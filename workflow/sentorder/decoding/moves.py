"""List and score the orders that result from moving one unit.

A move is a pair (from, to): the unit's current index, and its index after the move.
"""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from sentorder.decoding.order.costs import score_of
from sentorder.decoding.order.terms import as_terms
from sentorder.decoding.result import Result


def distinct_moves(size: int) -> list[tuple[int, int]]:
    """Return one move for each order that a single move can make of `size` units."""
    # Moving a unit forward by one is the same swap as moving the next unit back, so skip it.
    return [(i, to) for i in range(size) for to in range(size) if to not in (i, i + 1)]


def order_after_move(size: int, unit: int, to: int) -> list[int]:
    """Return the order 0 to `size` - 1, with `unit` moved to index `to`."""
    order = [other for other in range(size) if other != unit]
    order.insert(to, unit)
    return order


def score_orders(orders: Iterable[list[int]], terms: Mapping[str, Any]) -> list[Result]:
    """Return each order with its score under `terms`. A forbidden order scores -inf."""
    arrays = as_terms(**terms)
    return [Result(order, score_of(np.array(order), *arrays), False) for order in orders]
