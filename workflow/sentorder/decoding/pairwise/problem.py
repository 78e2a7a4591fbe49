"""The input of a pairwise decoder."""

import math
from dataclasses import dataclass, field, replace
from itertools import pairwise

import numpy as np

from sentorder.decoding.result import Result

JOINT_TERMS = ("adjacency", "first", "last")


@dataclass(frozen=True)
class Problem:
    """One document's scores, and the settings with which to decode them."""

    p: np.ndarray  # p[i, j] is the probability that i comes before j; the diagonal is 0
    asked: np.ndarray | None  # a mask of the entries of p that `toposort` reads; None means i < j
    exact_up_to: int  # the most units that `ensemble` decodes exactly
    time_limit: float | None  # in seconds
    precedence_weight: float = 1.0  # the weight of p in the objective of `joint`
    terms: dict[str, np.ndarray] = field(default_factory=dict)  # any of JOINT_TERMS

    def renumbered(self, units: np.ndarray) -> "Problem":
        """Return a copy of the problem in which unit `units[i]` has the index i."""

        def permute(array: np.ndarray) -> np.ndarray:
            return array[units][:, units] if array.ndim == 2 else array[units]

        asked = None if self.asked is None else permute(self.asked)
        terms = {name: permute(term) for name, term in self.terms.items()}
        return replace(self, p=permute(self.p), asked=asked, terms=terms)

    def heuristic_result(self, order: list[int]) -> Result:
        """Return the result for a heuristic's order, which is optimal only below two units.

        Its score is the objective of `atsp`: the sum of p over consecutive units.
        """
        score = math.fsum(self.p[i, j] for i, j in pairwise(order))
        return Result(order, score, optimal=len(order) < 2)
