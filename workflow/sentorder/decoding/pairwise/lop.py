"""The linear ordering problem: the most likely order if every judgement is independent."""

import numpy as np

from sentorder.decoding.best_order import best_order
from sentorder.decoding.pairwise.problem import Problem
from sentorder.decoding.result import Result


def lop(problem: Problem) -> Result:
    return best_order(precedence=log_likelihoods(problem.p), time_limit=problem.time_limit)


def log_likelihoods(p: np.ndarray) -> np.ndarray:
    clipped = np.clip(p, np.nextafter(0, 1), np.nextafter(1, 0))
    return np.log(clipped) + np.log1p(-clipped.T)
