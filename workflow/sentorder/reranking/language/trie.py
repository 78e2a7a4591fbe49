"""Several texts as one sequence of tokens, in which each prefix stands once."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from sentorder.reranking.language.model import Read

QUERIES_A_BLOCK = 160


@dataclass(frozen=True)
class Trie:
    """Tokens stand in depth-first order. A text's last token is predicted, and never read."""

    tokens: np.ndarray
    depths: np.ndarray
    ends: np.ndarray  # the tokens below token t are t + 1 up to ends[t]
    # Each prediction is made at one token, of another. `uses[i]` are those of text i.
    at: np.ndarray
    targets: np.ndarray
    uses: list[np.ndarray]

    @classmethod
    def of(cls, texts: Sequence[list[int]]) -> "Trie":
        tokens: list[int] = []
        depths: list[int] = []
        ends = np.zeros(sum(map(len, texts)), int)
        predictions: dict[tuple[int, int], int] = {}
        uses = [np.empty(0, int)] * len(texts)
        branch: list[int] = []
        for number in sorted(range(len(texts)), key=texts.__getitem__):
            read, shared = texts[number][:-1], 0
            while shared < min(len(branch), len(read)) and tokens[branch[shared]] == read[shared]:
                shared += 1
            branch[shared:] = range(len(tokens), len(tokens) + len(read) - shared)
            tokens += read[shared:]
            depths += range(shared, len(read))
            ends[branch] = len(tokens)
            steps = zip(branch, texts[number][1:], strict=True)
            uses[number] = np.array([predictions.setdefault(s, len(predictions)) for s in steps])
        at, targets = np.array(list(predictions)).T
        return cls(np.array(tokens), np.array(depths), ends[: len(tokens)], at, targets, uses)

    def by_text(self, log_probabilities: np.ndarray, states: np.ndarray | None) -> Iterator[Read]:
        """Give each text its own of the predictions' numbers, and of the tokens' states."""
        for used in self.uses:
            own = None if states is None else states[self.at[used]]
            yield Read(log_probabilities[used].astype(float), own)

    def blocks(self) -> Iterator[tuple[slice, np.ndarray, np.ndarray]]:
        """Yield runs of tokens, all that any of them may see, and which of that each may."""
        # The runs are of like length, since one of a single token would be summed another way.
        count = -(-len(self.tokens) // QUERIES_A_BLOCK)
        for rows in np.array_split(np.arange(len(self.tokens))[:, None], count):
            start = int(rows[0, 0])
            seen = np.flatnonzero(self.ends[: rows[-1, 0] + 1] > start)
            yield slice(start, start + len(rows)), seen, (seen <= rows) & (rows < self.ends[seen])
