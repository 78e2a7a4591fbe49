"""BerTSP's exact decoder, and its ensemble with the approximate one."""

from sentorder.decoding.best_order import best_order
from sentorder.decoding.pairwise.approx import approx
from sentorder.decoding.pairwise.problem import Problem
from sentorder.decoding.result import Result


def atsp(problem: Problem) -> Result:
    # Every path has n - 1 steps, so the cheapest under 1 - P is the heaviest under P.
    return best_order(adjacency=problem.p, time_limit=problem.time_limit)


def ensemble(problem: Problem) -> Result:
    return atsp(problem) if len(problem.p) <= problem.exact_up_to else approx(problem)
