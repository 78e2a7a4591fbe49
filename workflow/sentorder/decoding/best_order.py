"""The best order under any sum of precedence, adjacency, first and last weights."""

import numpy as np
from numpy.typing import ArrayLike

from sentorder.decoding.checks import deadline_of
from sentorder.decoding.order.costs import make_costs, score_of
from sentorder.decoding.order.solver import INVALID, UNSOLVED, solve_compiled, solve_large
from sentorder.decoding.order.terms import FORBIDDEN, TermArrays, as_terms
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
    """Return the order of up to 300 units that maximises the sum of the terms given.

    An order collects `precedence[i, j]` if i comes anywhere before j, `adjacency[i, j]` if j comes
    right after i, and `first[i]` and `last[i]` at its ends. Weights may have any sign and scale,
    -inf forbids, and diagonals are ignored.

    The problem is NP-hard. After `time_limit` seconds the best order found is returned, with
    `optimal` False and its `gap`; if no allowed order was found by then, TimeoutError is raised.
    """
    deadline = deadline_of(time_limit)
    terms = as_terms(precedence, adjacency, first, last)
    return finish(terms, *solve_compiled(*terms), deadline)


def finish(
    terms: TermArrays, status: int, order: np.ndarray, score: float, deadline: float
) -> Result:
    gap = 0.0
    if status == INVALID:
        terms.check_values()
    if status == UNSOLVED:
        before, step, _ = make_costs(*terms)
        order, cost, gap = solve_large(before, step, deadline)
        score = score_of(order, *terms) if cost < np.inf else -np.inf
    if score == -np.inf and gap:
        raise TimeoutError("no allowed order was found within the time limit")
    if score == -np.inf:
        raise ValueError(FORBIDDEN)
    return Result(order.tolist(), score, optimal=not gap, gap=float(gap), timed_out=bool(gap))
