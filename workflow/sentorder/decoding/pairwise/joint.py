"""The joint decoder: precedence, adjacency, first and last scores in one objective."""

import numpy as np

from sentorder.decoding.best_order import best_order
from sentorder.decoding.confidence import confidence
from sentorder.decoding.pairwise.lop import log_likelihoods
from sentorder.decoding.pairwise.problem import Problem
from sentorder.decoding.result import Result


def joint(problem: Problem) -> Result:
    terms = joint_terms(problem.p, problem.precedence_weight, **problem.terms)
    return best_order(**terms, time_limit=problem.time_limit)


def joint_terms(
    p: np.ndarray, precedence_weight: float, **terms: np.ndarray
) -> dict[str, np.ndarray]:
    # `lop` hears each pair twice, once from each direction.
    return {"precedence": precedence_weight / 2 * log_likelihoods(p), **terms}


def confidence_of_best(problem: Problem) -> float | None:
    found = confidence(k=1, **joint_terms(problem.p, problem.precedence_weight, **problem.terms))
    return found.probabilities[0] if found else None
