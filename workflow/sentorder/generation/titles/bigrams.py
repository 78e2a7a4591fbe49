"""A bigram model with Witten-Bell smoothing, over words or over parts of speech."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

EDGE = "|"  # the start and the end of a sequence


@dataclass
class Bigrams:
    counts: dict[str, dict[str, int]]

    @classmethod
    def count(cls, sequences: Iterable[Sequence[str]]) -> "Bigrams":
        counts: dict[str, Counter] = defaultdict(Counter)
        for sequence in sequences:
            for before, after in pairwise([EDGE, *sequence, EDGE]):
                counts[before][after] += 1
        return cls(dict(counts))

    @cached_property
    def totals(self) -> Counter:
        return Counter({token: sum(followers.values()) for token, followers in self.counts.items()})

    def unigrams(self, tokens: Sequence[str]) -> np.ndarray:
        counts = np.array([self.totals[token] + 1 for token in tokens])
        return counts / (self.totals.total() + len(self.totals) + 1)

    def probabilities(self, tokens: Sequence[str], fallback: np.ndarray) -> np.ndarray:
        """Return P(column | row). `fallback` counts for more after a token of varied followers."""
        matrix = np.array(np.broadcast_to(fallback, (len(tokens),) * 2))
        for row, token in zip(matrix, tokens, strict=True):
            if followers := self.counts.get(token):
                seen = [followers.get(other, 0) for other in tokens]
                row[:] = (seen + len(followers) * row) / (self.totals[token] + len(followers))
        return matrix
