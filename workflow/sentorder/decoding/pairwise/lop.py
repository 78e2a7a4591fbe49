"""The linear ordering problem: the most likely order if every judgement is independent."""

import numpy as np

from sentorder.decoding.best_order import best_order
from sentorder.decoding.pairwise.problem import Problem
from sentorder.decoding.result import Result


def lop(problem: Problem) -> Result:
    p = np.clip(problem.p, np.nextafter(0, 1), np.nextafter(1, 0))
    return best_order(precedence=np.log(p) + np.log1p(-p.T), time_limit=problem.time_limit)
