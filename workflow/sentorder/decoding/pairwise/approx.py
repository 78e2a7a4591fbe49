"""The approximate decoder of the BerTSP paper."""

import math

import numpy as np

from sentorder.decoding.best_order import best_order
from sentorder.decoding.pairwise.problem import Problem
from sentorder.decoding.result import Result


def approx(problem: Problem) -> Result:
    """Sort the units by their total probability of coming before the others, highest first.

    Ties are broken by the objective of `atsp`, or by index if that search times out with no order.
    """
    # fsum is exact, so the sums do not depend on the numbering even in their last bit.
    negated_sums = [-math.fsum(row) for row in problem.p.tolist()]
    n = len(negated_sums)
    if len(set(negated_sums)) == n:
        return problem.heuristic_result(sorted(range(n), key=negated_sums.__getitem__))
    # The numbering must not break a tie. So find the best path among the sorted orders, which are
    # those in which every step stays at the same rank or moves to the next.
    _, rank = np.unique(negated_sums, return_inverse=True)
    is_allowed = np.isin(rank[None, :] - rank[:, None], (0, 1))
    adjacency = np.where(is_allowed, problem.p, -np.inf)
    try:
        order = best_order(adjacency=adjacency, time_limit=problem.time_limit).order
    except TimeoutError:
        order = np.argsort(rank, kind="stable").tolist()
    return problem.heuristic_result(order)
