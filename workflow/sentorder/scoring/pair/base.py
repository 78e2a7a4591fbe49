"""What the torch and int8 pair scorers share: listing pairs, and putting logits in a matrix."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from sentorder.scoring.scorers import Documents, Scorer, Terms


@dataclass(frozen=True)
class Pairs:
    """Ordered pairs of sentences. Pair k is `sentences[first[k]]` and `sentences[second[k]]`."""

    sentences: list[str]
    first: np.ndarray
    second: np.ndarray

    @classmethod
    def from_documents(cls, documents: Documents) -> "Pairs":
        """Return both directions of every pair within each document, in row-major order."""
        sentences: list[str] = []
        index_pairs = [np.empty((0, 2), int)]
        for document in documents:
            off_diagonal = ~np.eye(len(document), dtype=bool)
            index_pairs.append(np.argwhere(off_diagonal) + len(sentences))
            sentences.extend(document)
        first, second = np.concatenate(index_pairs).T
        return cls(sentences, first, second)

    def __len__(self) -> int:
        return len(self.first)

    def take(self, selection: np.ndarray) -> "Pairs":
        """Return the pairs that an index array or a boolean mask selects."""
        return Pairs(self.sentences, self.first[selection], self.second[selection])


class BasePairScorer(Scorer):
    """The base class of the pair scorers. A subclass supplies the tokenizer and the classifier."""

    max_tokens: int  # in a pair, including its special tokens
    special_token_count: int  # in each pair

    @abstractmethod
    def token_counts(self, sentences: list[str]) -> list[int]:
        """Return each sentence's length in tokens, without special tokens."""

    @abstractmethod
    def predict(self, pairs: Pairs) -> np.ndarray:
        """Return the log odds that each pair's first sentence comes before its second."""

    def score(self, documents: Documents) -> list[Terms]:
        """Return each document's `precedence` matrix, whose diagonal is 0."""
        logits = self.predict(Pairs.from_documents(documents))
        scores = []
        start = 0
        for size in map(len, documents):
            end = start + size * (size - 1)
            precedence = np.zeros((size, size), np.float32)
            precedence[~np.eye(size, dtype=bool)] = logits[start:end]
            scores.append({"precedence": precedence})
            start = end
        return scores

    def truncated(self, document: Sequence[str]) -> list[int]:
        """Return the indices of the sentences that are truncated in at least one pair."""
        pairs = Pairs.from_documents([document])
        # The longer sentence is truncated first, so one that would fit twice is never truncated.
        doubled_lengths = self.pair_lengths(Pairs(pairs.sentences, pairs.first, pairs.first))
        is_too_long = self.pair_lengths(pairs) > self.max_tokens
        first_is_truncated = is_too_long & (doubled_lengths > self.max_tokens)
        return np.unique(pairs.first[first_is_truncated]).tolist()

    def pair_lengths(self, pairs: Pairs) -> np.ndarray:
        """Return each pair's length in tokens, with special tokens and before truncation."""
        counts = np.array(self.token_counts(pairs.sentences), int)
        return counts[pairs.first] + counts[pairs.second] + self.special_token_count
