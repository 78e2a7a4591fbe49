"""The joint decoder: precedence, adjacency, first and last scores in one objective."""

import numpy as np

from sentorder.decoding.best_order import best_order
from sentorder.decoding.confidence import confidence
from sentorder.decoding.pairwise.lop import precedence_log_likelihoods
from sentorder.decoding.pairwise.problem import Problem
from sentorder.decoding.result import Result


def joint(problem: Problem) -> Result:
    """Return the order that maximizes the weighted precedence term plus `problem.terms`."""
    terms = joint_terms(problem.p, problem.precedence_weight, **problem.terms)
    return best_order(**terms, time_limit=problem.time_limit)


def joint_terms(
    p: np.ndarray, precedence_weight: float, **terms: np.ndarray
) -> dict[str, np.ndarray]:
    """Return the arguments of `best_order`: `terms`, and a precedence term computed from `p`."""
    # Halved, because the log likelihoods count each pair twice, once in each direction.
    return {"precedence": precedence_weight / 2 * precedence_log_likelihoods(p), **terms}


def best_order_probability(problem: Problem) -> float | None:
    """Return the probability of the best order under `joint`, or None for more than 16 units."""
    terms = joint_terms(problem.p, problem.precedence_weight, **problem.terms)
    distribution = confidence(k=1, **terms)
    return None if distribution is None else distribution.probabilities[0]
