"""The decoder that solves the linear ordering problem (LOP)."""

import numpy as np

from sentorder.decoding.best_order import best_order
from sentorder.decoding.pairwise.problem import Problem
from sentorder.decoding.result import Result


def lop(problem: Problem) -> Result:
    """Return the most likely order, treating all pairwise predictions as independent."""
    precedence = precedence_log_likelihoods(problem.p)
    return best_order(precedence=precedence, time_limit=problem.time_limit)


def precedence_log_likelihoods(p: np.ndarray) -> np.ndarray:
    """Return the matrix of log p[i, j] + log(1 - p[j, i]), the log likelihood of i before j."""
    # Clipping keeps the logarithms finite, so a probability of 0 or 1 forbids no order.
    clipped = np.clip(p, np.nextafter(0, 1), np.nextafter(1, 0))
    return np.log(clipped) + np.log1p(-clipped.T)
