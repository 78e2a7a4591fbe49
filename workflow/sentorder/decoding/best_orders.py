"""The k best orders, for any number of units."""

import heapq
from collections.abc import Iterator
from itertools import count, islice

import numpy as np
from numpy.typing import ArrayLike

from sentorder.decoding.best_order import best_order
from sentorder.decoding.checks import as_integer, deadline_of
from sentorder.decoding.confidence import orders_by_cost
from sentorder.decoding.order.costs import cost_of, make_costs, score_of
from sentorder.decoding.order.distribution import MAX_TABLE_UNITS
from sentorder.decoding.order.local_search import improve_order
from sentorder.decoding.order.terms import NO_ORDER_MESSAGE, TermArrays, as_terms
from sentorder.decoding.result import Result
from sentorder.decoding.stopping import interruptible, seconds_left


@interruptible
def best_orders(
    precedence: ArrayLike | None = None,
    adjacency: ArrayLike | None = None,
    first: ArrayLike | None = None,
    last: ArrayLike | None = None,
    k: int = 1,
    time_limit: float | None = None,
) -> list[Result]:
    """Return the `k` best orders, best first, or all the allowed orders if there are fewer.

    `precedence`, `adjacency`, `first` and `last` are the terms of `best_order`. A result's
    `optimal` is True if it is proved to have its rank. After `time_limit` seconds, local search
    finds the remaining orders, which are distinct and allowed but not proved.
    """
    terms = as_terms(precedence, adjacency, first, last)
    ranked = ranked_orders(terms, deadline_of(time_limit))
    results = islice(ranked, as_integer(k, "k", 1))
    # Orders that were found after the deadline may be out of rank.
    return sorted(results, key=lambda result: -result.score)


def ranked_orders(
    terms: TermArrays, deadline: float, best: Result | None = None
) -> Iterator[Result]:
    """Yield every allowed order, best first. Pass `best`, if known, to avoid solving for it.

    Orders that are found after the deadline may be out of rank, and have `optimal` False.
    """
    terms.check_values()
    before, step, _ = make_costs(*terms)
    if not len(before):
        yield Result([], 0.0, optimal=True, gap=0.0)
        return
    ranking: Iterator[tuple[list[int], bool]]
    if len(before) <= MAX_TABLE_UNITS:
        ranking = ((order, True) for order in orders_by_cost(before, step))
    else:
        if best is None:
            present_terms = {name: term for name, term in terms._asdict().items() if len(term)}
            best = best_order(**present_terms, time_limit=time_limit_until(deadline))
        ranking = rank_by_partitioning(before, step, best, deadline)
    for rank, (order, is_proved) in enumerate(ranking):
        score = score_of(np.array(order), *terms)
        if rank == 0 and score == -np.inf:
            raise ValueError(NO_ORDER_MESSAGE)
        gap = 0.0 if is_proved else None
        yield Result(order, score, optimal=is_proved, gap=gap, timed_out=not is_proved)


def time_limit_until(deadline: float) -> float:
    """Return the seconds until the deadline, or 0 if it has passed."""
    return max(seconds_left(deadline), 0)


def rank_by_partitioning(
    before: np.ndarray, step: np.ndarray, best: Result, deadline: float
) -> Iterator[tuple[list[int], bool]]:
    """Yield orders by increasing cost, each with whether its rank is proved (Lawler's method).

    The orders not yet yielded are partitioned, and the best order of each part waits in a queue.
    The orders of a part share their first `prefix_length` units, and their next unit is not in
    `excluded`. Once a part's best order is yielded, the rest of that part is split in turn.
    """
    is_proved = best.optimal
    tie_breaker = count()
    # Entries are (cost, tie breaker, the part's best order, prefix_length, excluded).
    queue: list[tuple[float, int, list[int], int, list[int]]] = [(0, 0, best.order, 0, [])]
    parts_to_split: list[tuple[list[int], int, list[int]]] = []
    while queue:
        _, _, order, prefix_length, excluded = heapq.heappop(queue)
        parts_to_split.append((order, prefix_length, excluded))
        yield order, is_proved
        # After the deadline, a part is split only when the queue has no order left to yield.
        while parts_to_split and (time_limit_until(deadline) > 0 or not queue):
            order, prefix_length, excluded = parts_to_split.pop(0)
            for position in reversed(range(prefix_length, len(order) - 1)):
                excluded_here = [order[position]]
                if position == prefix_length:
                    excluded_here = excluded + excluded_here
                candidate, is_best = best_order_in_part(
                    before, step, order, position, excluded_here, deadline
                )
                is_proved &= is_best
                cost = cost_of(np.array(candidate), before, step)
                if cost < np.inf and candidate[position] not in excluded_here:
                    entry = (cost, next(tie_breaker), candidate, position, excluded_here)
                    heapq.heappush(queue, entry)
        if parts_to_split:
            is_proved = False


def best_order_in_part(
    before: np.ndarray,
    step: np.ndarray,
    order: list[int],
    prefix_length: int,
    excluded: list[int],
    deadline: float,
) -> tuple[list[int], bool]:
    """Return the best order of one part of the partition, and whether it is proved best.

    The part's orders start with `order[:prefix_length]`, followed by a unit not in `excluded`.
    If the part is empty, `order` is returned. After the deadline, local search gives the answer.
    """
    prefix = order[:prefix_length]
    rest = np.array(order[prefix_length:])
    dummy = len(order)
    # In the subproblem over `rest`, the dummy node's row holds the steps from the prefix's end.
    previous = prefix[-1] if prefix else dummy
    rest_before = before[np.ix_(rest, rest)]
    rest_step = step[np.ix_([*rest, previous], [*rest, dummy])]
    rest_step[-1, [*np.isin(rest, excluded), True]] = np.inf
    if time_limit_until(deadline) > 0:
        try:
            result = best_order(
                precedence=-rest_before,
                adjacency=-rest_step[:-1, :-1],
                first=-rest_step[-1, :-1],
                last=-rest_step[:-1, -1],
                time_limit=time_limit_until(deadline),
            )
            return prefix + rest[result.order].tolist(), result.optimal
        except ValueError:  # every order of this part is forbidden
            return order, True
        except TimeoutError:
            pass
    local_optimum = improve_order(np.arange(len(rest)), rest_before, rest_step)
    return prefix + rest[local_optimum].tolist(), False
