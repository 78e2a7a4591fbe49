"""BerTSP-Approx: sort by the row sums of 1 - P, ascending."""

import math

import numpy as np

from sentorder.decoding.best_order import best_order
from sentorder.decoding.pairwise.problem import Problem
from sentorder.decoding.result import Result


def approx(problem: Problem) -> Result:
    # fsum is exact, so the sums do not depend on the numbering even in their last bit.
    sums = [-math.fsum(row) for row in problem.p.tolist()]
    if len(set(sums)) == len(sums):
        return problem.unproved(sorted(range(len(sums)), key=sums.__getitem__))
    # Of the orders that a tie allows, take the best path: an index must not decide.
    rank = np.unique(sums, return_inverse=True)[1]
    allowed = np.isin(rank[None, :] - rank[:, None], (0, 1))
    try:
        order = best_order(
            adjacency=np.where(allowed, problem.p, -np.inf), time_limit=problem.time_limit
        ).order
    except TimeoutError:
        order = np.argsort(rank, kind="stable").tolist()
    return problem.unproved(order)
