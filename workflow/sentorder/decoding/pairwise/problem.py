"""What a pairwise decoder is given."""

import math
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from sentorder.decoding.result import Result


@dataclass(frozen=True)
class Problem:
    p: np.ndarray  # p[i, j] is the probability that i comes before j; the diagonal is 0
    asked: np.ndarray | None
    exact_up_to: int
    time_limit: float | None

    def unproved(self, order: list[int]) -> Result:
        """Score a heuristic's order as `atsp` would, so that the two can be compared."""
        return Result(order, math.fsum(self.p[pair] for pair in pairwise(order)), len(order) < 2)
