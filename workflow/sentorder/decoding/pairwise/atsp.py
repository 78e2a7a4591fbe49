"""The exact decoder of the BerTSP paper, and its ensemble with the approximate one."""

from sentorder.decoding.best_order import best_order
from sentorder.decoding.pairwise.approx import approx
from sentorder.decoding.pairwise.problem import Problem
from sentorder.decoding.result import Result


def atsp(problem: Problem) -> Result:
    """Solve the asymmetric traveling salesman problem: the path with the largest sum of p."""
    # The paper minimizes the sum of 1 - p. That is equivalent, since every path has n - 1 steps.
    return best_order(adjacency=problem.p, time_limit=problem.time_limit)


def ensemble(problem: Problem) -> Result:
    """Decode with `atsp` for up to `problem.exact_up_to` units, and with `approx` for more."""
    return atsp(problem) if len(problem.p) <= problem.exact_up_to else approx(problem)
