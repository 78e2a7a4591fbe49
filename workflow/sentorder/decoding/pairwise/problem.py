"""What a pairwise decoder is given."""

import math
from dataclasses import dataclass, field, replace
from itertools import pairwise

import numpy as np

from sentorder.decoding.result import Result

JOINT_TERMS = ("adjacency", "first", "last")


@dataclass(frozen=True)
class Problem:
    p: np.ndarray  # p[i, j] is the probability that i comes before j; the diagonal is 0
    asked: np.ndarray | None
    exact_up_to: int
    time_limit: float | None
    precedence_weight: float = 1.0
    terms: dict[str, np.ndarray] = field(default_factory=dict)  # adjacency, first and last

    def renumbered(self, units: np.ndarray) -> "Problem":
        """Return the problem in which `units[i]` has the number i."""

        def permuted(array: np.ndarray) -> np.ndarray:
            return array[units][:, units] if array.ndim == 2 else array[units]

        asked = None if self.asked is None else permuted(self.asked)
        terms = {name: permuted(term) for name, term in self.terms.items()}
        return replace(self, p=permuted(self.p), asked=asked, terms=terms)

    def fingerprint(self) -> bytes:
        return b"".join(array.tobytes() for array in (self.p, *self.terms.values()))

    def unproved(self, order: list[int]) -> Result:
        """Score a heuristic's order as `atsp` would, so that the two can be compared."""
        return Result(order, math.fsum(self.p[pair] for pair in pairwise(order)), len(order) < 2)
