"""A bigram model with Witten-Bell smoothing, over words or over part-of-speech tags."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

BOUNDARY = "|"  # the token for both the start and the end of a sequence


@dataclass
class Bigrams:
    """Bigram counts, where `counts[a][b]` is the number of times that token b followed a."""

    counts: dict[str, dict[str, int]]

    @classmethod
    def from_sequences(cls, sequences: Iterable[Sequence[str]]) -> "Bigrams":
        """Count the bigrams of token sequences, with BOUNDARY at both ends of each."""
        counts: dict[str, Counter] = defaultdict(Counter)
        for sequence in sequences:
            for previous, token in pairwise([BOUNDARY, *sequence, BOUNDARY]):
                counts[previous][token] += 1
        return cls(dict(counts))

    @cached_property
    def unigram_counts(self) -> Counter:
        """The number of occurrences of each token."""
        return Counter({token: sum(followers.values()) for token, followers in self.counts.items()})

    def unigram_probabilities(self, tokens: Sequence[str]) -> np.ndarray:
        """Return the probability of each token, with add-one smoothing."""
        counts = np.array([self.unigram_counts[token] + 1 for token in tokens])
        return counts / (self.unigram_counts.total() + len(self.unigram_counts) + 1)

    def probabilities(self, tokens: Sequence[str], backoff: np.ndarray) -> np.ndarray:
        """Return a matrix whose entry [i, j] is the probability of `tokens[j]` after `tokens[i]`.

        The counts are interpolated with `backoff`, a vector or matrix of probabilities. It gets
        more weight after a token that has many distinct followers.
        """
        matrix = np.array(np.broadcast_to(backoff, (len(tokens), len(tokens))))
        for row, token in zip(matrix, tokens, strict=True):
            if followers := self.counts.get(token):
                counts = [followers.get(next_token, 0) for next_token in tokens]
                denominator = self.unigram_counts[token] + len(followers)
                row[:] = (counts + len(followers) * row) / denominator
        return matrix
