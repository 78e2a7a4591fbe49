"""The best order under any sum of precedence, adjacency, first and last weights."""

import numpy as np
from numpy.typing import ArrayLike

from sentorder.decoding.checks import deadline_of
from sentorder.decoding.order.costs import make_costs, score_of
from sentorder.decoding.order.solver import INVALID, UNSOLVED, solve_compiled, solve_large
from sentorder.decoding.order.terms import NO_ORDER_MESSAGE, TermArrays, as_terms
from sentorder.decoding.result import Result
from sentorder.decoding.stopping import interruptible


@interruptible
def best_order(
    precedence: ArrayLike | None = None,
    adjacency: ArrayLike | None = None,
    first: ArrayLike | None = None,
    last: ArrayLike | None = None,
    time_limit: float | None = None,
) -> Result:
    """Return the order of up to 300 units that maximizes the sum of the given terms.

    An order's score includes `precedence[i, j]` if i comes anywhere before j, `adjacency[i, j]` if
    j comes right after i, `first[i]` if i is first and `last[i]` if i is last. At least one term
    must be given. Weights may have any sign and scale, a weight of -inf forbids that choice, and
    diagonals are ignored.

    The problem is NP-hard. After `time_limit` seconds the best order found so far is returned, with
    `optimal` False and its `gap`. If no allowed order was found by then, TimeoutError is raised.
    """
    deadline = deadline_of(time_limit)
    terms = as_terms(precedence, adjacency, first, last)
    status, order, score = solve_compiled(*terms)
    return finish_solving(terms, status, order, score, deadline)


def finish_solving(
    terms: TermArrays, status: int, order: np.ndarray, score: float, deadline: float
) -> Result:
    """Turn the outcome of `solve_compiled` into a result, calling `solve_large` if it is unsolved.

    `status`, `order` and `score` are that outcome. `deadline` is a value of `time.perf_counter`.
    Raise an error if a weight is invalid or no allowed order was found.
    """
    gap = 0.0
    if status == INVALID:
        terms.check_values()  # raises an error that names the invalid weight
    if status == UNSOLVED:
        before, step, _ = make_costs(*terms)
        order, cost, gap = solve_large(before, step, deadline)
        score = score_of(order, *terms) if cost < np.inf else -np.inf
    timed_out = bool(gap)
    if score == -np.inf and timed_out:
        raise TimeoutError("no allowed order was found within the time limit")
    if score == -np.inf:
        raise ValueError(NO_ORDER_MESSAGE)
    return Result(order.tolist(), score, optimal=not timed_out, gap=float(gap), timed_out=timed_out)
