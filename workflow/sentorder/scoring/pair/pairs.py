"""What the pair scorer is on any engine: how documents become pairs, and logits a matrix."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from sentorder.scoring.scorers import Documents, Scorer, Terms


@dataclass(frozen=True)
class Pairs:
    """Ordered pairs of sentences, as indices into one list."""

    sentences: list[str]
    first: np.ndarray
    second: np.ndarray

    @classmethod
    def within(cls, documents: Documents) -> "Pairs":
        """Return both directions of every pair, by document and then row by row."""
        sizes = [len(document) for document in documents]
        starts = np.cumsum([0, *sizes])
        blocks = [
            np.argwhere(~np.eye(size, dtype=bool)) + start
            for size, start in zip(sizes, starts, strict=False)
        ]
        first, second = np.concatenate([np.empty((0, 2), int), *blocks]).T
        return cls([sentence for document in documents for sentence in document], first, second)

    def __len__(self) -> int:
        return len(self.first)

    def take(self, selection: np.ndarray) -> "Pairs":
        return Pairs(self.sentences, self.first[selection], self.second[selection])


class PairReader(Scorer):
    max_tokens: int
    special_tokens: int  # in each pair

    @abstractmethod
    def token_counts(self, sentences: list[str]) -> list[int]: ...

    @abstractmethod
    def predict(self, pairs: Pairs) -> np.ndarray:
        """Return the log odds that each pair's first sentence comes before its second."""

    def score(self, documents: Documents) -> list[Terms]:
        logits = self.predict(Pairs.within(documents))
        scores, start = [], 0
        for size in map(len, documents):
            matrix = np.zeros((size, size), np.float32)
            matrix[~np.eye(size, dtype=bool)] = logits[start : start + size * (size - 1)]
            start += size * (size - 1)
            scores.append({"precedence": matrix})
        return scores

    def truncated(self, document: Sequence[str]) -> list[int]:
        """Return the sentences that are cut short in some pair. The longer of two is cut first."""
        pairs = Pairs.within([document])
        alone = self.lengths(Pairs(pairs.sentences, pairs.first, pairs.first))
        cut = (self.lengths(pairs) > self.max_tokens) & (alone > self.max_tokens)
        return np.unique(pairs.first[cut]).tolist()

    def lengths(self, pairs: Pairs) -> np.ndarray:
        """Return each pair's length in tokens, before truncation."""
        tokens = np.array(self.token_counts(pairs.sentences), int)
        return tokens[pairs.first] + tokens[pairs.second] + self.special_tokens
