"""The k best orders, at any length."""

import heapq
from collections.abc import Iterator
from itertools import count, islice

import numpy as np
from numpy.typing import ArrayLike

from sentorder.decoding.best_order import best_order
from sentorder.decoding.checks import deadline_of, whole_number
from sentorder.decoding.confidence import cheapest_first
from sentorder.decoding.order.costs import cost_of, make_costs, score_of
from sentorder.decoding.order.distribution import MAX_UNITS
from sentorder.decoding.order.local_search import improve
from sentorder.decoding.order.terms import FORBIDDEN, TermArrays, as_terms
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
    """Return the k best orders under `best_order`'s terms, best first; fewer if fewer are allowed.

    `optimal` says that a result is proved to hold its rank. After `time_limit` seconds, local
    search finds the rest, which are distinct and allowed but not proved.
    """
    ranked = ranked_orders(as_terms(precedence, adjacency, first, last), deadline_of(time_limit))
    return sorted(islice(ranked, whole_number(k, "k", 1)), key=lambda result: -result.score)


def ranked_orders(
    terms: TermArrays, deadline: float, best: Result | None = None
) -> Iterator[Result]:
    """Yield every allowed order, best first. `best` saves solving for the first one again."""
    terms.check_values()
    before, step, _ = make_costs(*terms)
    if not len(before):
        yield Result([], 0.0, True, 0.0)
        return
    found: Iterator[tuple[list[int], bool]]
    if len(before) <= MAX_UNITS:
        found = ((order, True) for order in cheapest_first(before, step))
    else:
        given = {name: term for name, term in terms._asdict().items() if len(term)}
        best = best or best_order(**given, time_limit=time_left(deadline))
        found = by_partition(before, step, best, deadline)
    for rank, (order, is_proved) in enumerate(found):
        if (score := score_of(np.array(order), *terms)) == -np.inf and not rank:
            raise ValueError(FORBIDDEN)
        yield Result(order, score, is_proved, 0.0 if is_proved else None, not is_proved)


def time_left(deadline: float) -> float:
    return max(seconds_left(deadline), 0)


def by_partition(
    before: np.ndarray, step: np.ndarray, best: Result, deadline: float
) -> Iterator[tuple[list[int], bool]]:
    """Lawler's method: the orders not yet yielded fall into classes, each solved for its best.

    A class shares its first `fixed` units, and its next unit is none of `barred`.
    """
    is_proved, arrival = best.optimal, count()
    queue: list[tuple[float, int, list[int], int, list[int]]] = [(0, 0, best.order, 0, [])]
    unsplit: list[tuple[list[int], int, list[int]]] = []
    while queue:
        unsplit.append(heapq.heappop(queue)[2:])
        yield unsplit[-1][0], is_proved
        # Out of time, a class is split only when no other order is at hand.
        while unsplit and (time_left(deadline) or not queue):
            order, fixed, barred = unsplit.pop(0)
            for place in reversed(range(fixed, len(order) - 1)):
                others = [*barred, order[place]] if place == fixed else [order[place]]
                rival, is_best = best_of_class(before, step, order, place, others, deadline)
                is_proved &= is_best
                cost = cost_of(np.array(rival), before, step)
                if cost < np.inf and rival[place] not in others:
                    heapq.heappush(queue, (cost, next(arrival), rival, place, others))
        is_proved &= not unsplit


def best_of_class(
    before: np.ndarray,
    step: np.ndarray,
    order: list[int],
    fixed: int,
    barred: list[int],
    deadline: float,
) -> tuple[list[int], bool]:
    """Return the class's best order, or `order` if it has none, and whether that is proved."""
    rest, end = np.array(order[fixed:]), len(order)
    inner = before[np.ix_(rest, rest)]
    steps = step[np.ix_([*rest, order[fixed - 1] if fixed else end], [*rest, end])]
    steps[-1, [*np.isin(rest, barred), True]] = np.inf
    if time_left(deadline):
        terms = -inner, -steps[:-1, :-1], -steps[-1, :-1], -steps[:-1, -1]
        try:
            result = best_order(*terms, time_limit=time_left(deadline))
            return [*order[:fixed], *rest[result.order].tolist()], result.optimal
        except ValueError:
            return order, True
        except TimeoutError:
            pass
    return [*order[:fixed], *rest[improve(np.arange(len(rest)), inner, steps)].tolist()], False
