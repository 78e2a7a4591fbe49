"""The subset programme, over only those prefixes that could still beat a known order.

Under scores from text, a prefix far from the right one soon costs more than a whole good order.
Costs must not be negative. Where `before` is weak this beats branch and cut, whose bound is loose.
"""

import numpy as np

from sentorder.decoding.compiled import kernel
from sentorder.decoding.order.costs import cost_of
from sentorder.decoding.order.local_search import improve
from sentorder.decoding.order.subsets import sums_over_bits
from sentorder.decoding.stopping import seconds_left

INF = np.inf
MAX_UNITS = 60
CHUNK = 10
WIDTHS = (512, 2048, 8192, 32768, 131072)


def search_prefixes(
    before: np.ndarray, step: np.ndarray, order: np.ndarray, deadline: float
) -> tuple[np.ndarray, float]:
    """Return an order no worse than `order`, and a bound below the cost of all."""
    ceiling, bound = cost_of(order, before, step), 0.0
    for passes, width in enumerate(WIDTHS, 1):
        found, floor = beam(before, step, ceiling, width, deadline)
        if found is not None and cost_of(found, before, step) < ceiling:
            order = improve(found, before, step)
            ceiling = cost_of(order, before, step)
        gain, bound = floor - bound, max(bound, min(floor, ceiling))
        # The floor rises about evenly from pass to pass, which shows early if it will fall short.
        if bound == ceiling or bound + 1.5 * gain * (len(WIDTHS) - passes) < ceiling:
            break
    return order, bound


def beam(
    before: np.ndarray, step: np.ndarray, ceiling: float, width: int, deadline: float
) -> tuple[np.ndarray | None, float]:
    """Return the best order found under `ceiling`, and a floor under those that were dropped."""
    n, turned = len(before), before.T.copy()
    waiting = np.zeros((-(-n // CHUNK), 1 << CHUNK, n))
    for chunk, start in zip(waiting, range(0, n, CHUNK), strict=True):
        sums = sums_over_bits(turned, start, min(start + CHUNK, n))
        chunk[: len(sums)] = sums
    cheapest_in, cheapest_out = (np.ascontiguousarray(np.argsort(c)) for c in (step.T, step))
    subsets, lasts, costs = np.zeros(1, np.int64), np.full(1, n), np.zeros(1)
    trail, floor = [], INF
    for _ in range(n):
        if seconds_left(deadline) <= 0:
            return None, 0.0
        states, values = extend(
            subsets, lasts, costs, waiting, step, cheapest_in, cheapest_out, ceiling
        )
        if not len(states):
            return None, floor
        kept = np.arange(len(states))
        if len(states) > width:
            ranked = np.argpartition(values[:, 1], width)
            kept, floor = np.sort(ranked[:width]), min(floor, values[ranked[width], 1])
        kept = kept[np.argsort(states[kept, 0], kind="stable")]
        subsets, lasts, costs = states[kept, 0], states[kept, 1], values[kept, 0]
        trail.append(states[kept, 1:].astype(np.int32))
    backwards, state = [], np.argmin(costs + step[lasts, n])
    for level in reversed(trail):
        unit, state = level[state]
        backwards.append(unit)
    return np.array(backwards[::-1], np.int64), floor


@kernel
def extend(
    subsets: np.ndarray,
    lasts: np.ndarray,
    costs: np.ndarray,
    waiting: np.ndarray,
    step: np.ndarray,
    cheapest_in: np.ndarray,
    cheapest_out: np.ndarray,
    ceiling: float,
) -> tuple[np.ndarray, np.ndarray]:
    """Return the (subset, last, parent) and the (cost, bound) of each prefix one unit longer.

    States come sorted by subset, so all the ways to reach a new one are neighbours. A unit pays at
    once for standing before all that wait, which `waiting` sums by chunks of the subset's bits.
    """
    n = len(step) - 1
    states, values = (
        np.empty((4 * len(subsets) + n, 3), np.int64),
        np.empty((4 * len(subsets) + n, 2)),
    )
    count = start = 0
    while start < len(subsets):
        subset, stop = subsets[start], start + 1
        while stop < len(subsets) and subsets[stop] == subset:
            stop += 1
        if count + n > len(states):
            states, values = np.concatenate((states, states)), np.concatenate((values, values))
        for v in range(n):
            if subset >> v & 1:
                continue
            cost, parent, grown = INF, start, subset | 1 << v
            for state in range(start, stop):
                if costs[state] + step[lasts[state], v] < cost:
                    cost, parent = costs[state] + step[lasts[state], v], state
            rest = grown ^ (1 << n) - 1
            for chunk in range(len(waiting)):
                cost += waiting[chunk, rest >> CHUNK * chunk & (1 << CHUNK) - 1, v]
            if cost < ceiling:
                bound = cost + least_completion(grown, v, step, cheapest_in, cheapest_out)
                if bound < ceiling:
                    states[count, 0], states[count, 1], states[count, 2] = grown, v, parent
                    values[count, 0], values[count, 1] = cost, bound
                    count += 1
        start = stop
    return states[:count], values[:count]


@kernel
def least_completion(
    subset: int, last: int, step: np.ndarray, cheapest_in: np.ndarray, cheapest_out: np.ndarray
) -> float:
    """Every unit to come needs a step in and a step out, and placed units cannot give them."""
    n = len(step) - 1
    entering = leaving = 0.0
    for v in range(n + 1):
        if not subset >> v & 1:
            for u in cheapest_in[v]:
                if u == last or (u < n and not subset >> u & 1):
                    entering += step[u, v]
                    break
        if v == last or (v < n and not subset >> v & 1):
            for w in cheapest_out[v]:
                if not subset >> w & 1:
                    leaving += step[v, w]
                    break
    return max(entering, leaving)
