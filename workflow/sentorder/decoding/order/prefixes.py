"""Dynamic programming over only those prefixes that could still beat a known order.

With scores from text, a prefix that is far from the gold order soon costs more than a whole good
order, so few prefixes survive. When the `before` costs are weak, this is faster than branch and
cut, whose bound is then loose.

`before[i, j]` is the cost of putting i anywhere before j, and `step[i, j]` is the cost of putting j
right after i. Neither may be negative. For n units, index n of `step` is a dummy node that comes
before the first unit and after the last. A subset is a bit mask in which bit i is unit i.
"""

import math

import numpy as np

from sentorder.decoding.compiled import kernel
from sentorder.decoding.order.costs import cost_of
from sentorder.decoding.order.local_search import improve_order
from sentorder.decoding.order.subsets import subset_sums
from sentorder.decoding.stopping import seconds_left

INF = np.inf
MAX_PREFIX_SEARCH_UNITS = 60  # a subset must fit in an int64
CHUNK_BITS = 10  # sums over a subset are looked up this many bits at a time
BEAM_WIDTHS = (512, 2048, 8192, 32768, 131072)
# The search gives up if it would fall short of a proof even though every remaining pass raised the
# lower bound by this many times as much as the latest pass did.
OPTIMISTIC_GAIN_FACTOR = 1.5


def search_prefixes(
    before: np.ndarray, step: np.ndarray, order: np.ndarray, deadline: float
) -> tuple[np.ndarray, float]:
    """Return an order no worse than `order`, and a lower bound on the cost of every order.

    Beam searches of increasing width run until the bound equals the order's cost, which proves the
    order optimal, or until that looks out of reach.
    """
    best_cost = cost_of(order, before, step)
    lower_bound = 0.0
    for passes_done, width in enumerate(BEAM_WIDTHS, 1):
        candidate, dropped_bound = prefix_beam_search(before, step, best_cost, width, deadline)
        if candidate is not None and cost_of(candidate, before, step) < best_cost:
            order = improve_order(candidate, before, step)
            best_cost = cost_of(order, before, step)
        gain = dropped_bound - lower_bound
        lower_bound = max(lower_bound, min(dropped_bound, best_cost))
        if lower_bound == best_cost:
            break
        # The bound rises about equally in each pass, which shows early if it will fall short.
        passes_left = len(BEAM_WIDTHS) - passes_done
        reachable_bound = lower_bound + OPTIMISTIC_GAIN_FACTOR * gain * passes_left
        if reachable_bound < best_cost:
            break
    return order, lower_bound


def prefix_beam_search(
    before: np.ndarray, step: np.ndarray, cutoff: float, width: int, deadline: float
) -> tuple[np.ndarray | None, float]:
    """Search for an order that costs less than `cutoff`, keeping `width` prefixes of each length.

    Return the best one found, or None, and a lower bound on the cost of the orders that did not fit
    in the beam. That bound is infinite if everything fit, and 0 if the deadline passed.
    """
    n = len(before)
    transposed = before.T.copy()
    chunk_sums = np.zeros((math.ceil(n / CHUNK_BITS), 1 << CHUNK_BITS, n))
    for chunk, start in enumerate(range(0, n, CHUNK_BITS)):
        sums = subset_sums(transposed, start, min(start + CHUNK_BITS, n))
        chunk_sums[chunk, : len(sums)] = sums
    cheapest_in = np.ascontiguousarray(np.argsort(step.T))
    cheapest_out = np.ascontiguousarray(np.argsort(step))

    # The beam starts with the empty prefix, which ends at the dummy node.
    subsets = np.zeros(1, np.int64)
    last_units = np.full(1, n)
    costs = np.zeros(1)
    backpointers = []  # for each length, the prefixes' last units and their parents' indices
    dropped_bound = INF
    for _ in range(n):
        if seconds_left(deadline) <= 0:
            return None, 0.0
        states, values = extend_prefixes(
            subsets, last_units, costs, chunk_sums, step, cheapest_in, cheapest_out, cutoff
        )
        if not len(states):
            return None, dropped_bound
        new_subsets, new_last_units, parents = states.T
        new_costs, bounds = values.T
        kept = np.arange(len(states))
        if len(states) > width:
            by_bound = np.argpartition(bounds, width)
            kept = np.sort(by_bound[:width])
            dropped_bound = min(dropped_bound, bounds[by_bound[width]])
        kept = kept[np.argsort(new_subsets[kept], kind="stable")]
        subsets = new_subsets[kept]
        last_units = new_last_units[kept]
        costs = new_costs[kept]
        backpointers.append((last_units.astype(np.int32), parents[kept].astype(np.int32)))

    reversed_order = []
    state = np.argmin(costs + step[last_units, n])
    for level_units, level_parents in reversed(backpointers):
        reversed_order.append(level_units[state])
        state = level_parents[state]
    return np.array(reversed_order[::-1], np.int64), dropped_bound


@kernel
def extend_prefixes(
    subsets: np.ndarray,
    last_units: np.ndarray,
    costs: np.ndarray,
    chunk_sums: np.ndarray,
    step: np.ndarray,
    cheapest_in: np.ndarray,
    cheapest_out: np.ndarray,
    cutoff: float,
) -> tuple[np.ndarray, np.ndarray]:
    """Extend the prefixes by one unit, keeping those whose lower bound is below `cutoff`.

    Of the new prefixes with the same subset and last unit, only the cheapest is kept.

    Return two arrays with a row per new prefix: (subset, last unit, parent's index) and (cost,
    lower bound). The input must be sorted by subset, so that all parents of a prefix are adjacent.

    When a unit is placed, it pays at once its `before` costs to all unplaced units.
    `chunk_sums[c, bits, v]` is that cost for v, over the units that `bits` marks in chunk c.
    """
    n = len(step) - 1
    all_units = (1 << n) - 1
    chunk_mask = (1 << CHUNK_BITS) - 1
    capacity = 4 * len(subsets) + n
    states = np.empty((capacity, 3), np.int64)
    values = np.empty((capacity, 2))
    count = 0
    start = 0
    while start < len(subsets):
        # The prefixes from `start` to `end` have the same subset.
        subset = subsets[start]
        end = start + 1
        while end < len(subsets) and subsets[end] == subset:
            end += 1
        if count + n > len(states):  # double the capacity
            states, values = np.concatenate((states, states)), np.concatenate((values, values))
        for v in range(n):
            if (subset >> v) & 1:
                continue
            cost = INF
            parent = start
            for state in range(start, end):
                cost_via_state = costs[state] + step[last_units[state], v]
                if cost_via_state < cost:
                    cost = cost_via_state
                    parent = state
            new_subset = subset | (1 << v)
            unplaced = new_subset ^ all_units
            for chunk in range(len(chunk_sums)):
                cost += chunk_sums[chunk, (unplaced >> (CHUNK_BITS * chunk)) & chunk_mask, v]
            if cost < cutoff:
                bound = cost + completion_bound(new_subset, v, step, cheapest_in, cheapest_out)
                if bound < cutoff:
                    states[count, 0] = new_subset
                    states[count, 1] = v
                    states[count, 2] = parent
                    values[count, 0] = cost
                    values[count, 1] = bound
                    count += 1
        start = end
    return states[:count], values[:count]


@kernel
def completion_bound(
    subset: int, last: int, step: np.ndarray, cheapest_in: np.ndarray, cheapest_out: np.ndarray
) -> float:
    """Return a lower bound on the `step` costs of finishing a prefix `subset` ending in `last`.

    Every unplaced unit needs a step in and a step out, and of the placed units only `last` can take
    part in one. `cheapest_in[v]` and `cheapest_out[v]` list all nodes by the cost of their step to
    v and from v.
    """
    n = len(step) - 1
    entering_cost = 0.0
    leaving_cost = 0.0
    for v in range(n + 1):
        if not (subset >> v) & 1:
            for u in cheapest_in[v]:
                if u == last or (u < n and not (subset >> u) & 1):
                    entering_cost += step[u, v]
                    break
        if v == last or (v < n and not (subset >> v) & 1):
            for w in cheapest_out[v]:
                if not (subset >> w) & 1:
                    leaving_cost += step[v, w]
                    break
    return max(entering_cost, leaving_cost)
