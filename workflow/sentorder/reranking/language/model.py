"""A causal language model on any engine, and how it is shown a document."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

MAX_UNIT_TOKENS = 96
MAX_CONTEXT_TOKENS = 64
MAX_TEXT_TOKENS = 2048
# As shares of a model's depth. The layers below these know words, and those above the next token.
STATE_DEPTHS = (0.47, 0.57, 0.67, 0.77)
ENDS_A_SENTENCE = re.compile(r"[.?!…:;][\W_]*$")


@dataclass(frozen=True)
class TokenizedDocument:
    """A document's units as tokens: each where it opens the text, and where it follows another."""

    lead: list[int]  # what stands before the units in every order
    opening: list[list[int]]
    following: list[list[int]]
    closing: list[int]

    def in_order(self, order: Sequence[int]) -> list[int]:
        tokens = (token for unit in self.units(order) for token in unit)
        return [*self.lead, *tokens, *self.closing]

    def units(self, order: Sequence[int]) -> list[list[int]]:
        return [self.opening[order[0]], *(self.following[unit] for unit in order[1:])]

    def places(self, order: Sequence[int]) -> np.ndarray:
        """Where each token of `in_order` after the lead stands in its unit, counted from 1."""
        units = [*self.units(order), self.closing]
        return np.concatenate([np.arange(1.0, len(unit) + 1) for unit in units])


class Read(NamedTuple):
    """One text, with a row for each token but the last."""

    log_probabilities: np.ndarray  # of the next token
    states: np.ndarray | None = None  # at STATE_DEPTHS, side by side; each has a mean square of 1


def state_layers(layers: int) -> list[int]:
    """Return how many layers lie below each state."""
    return [int(depth * layers) for depth in STATE_DEPTHS]


class LanguageModel(ABC):
    config: dict[str, Any]
    threads = 1  # how many documents it gains from reading at once

    @abstractmethod
    def token_ids(self, pieces: list[str]) -> list[list[int]]:
        """Return no special token, whatever the text holds."""

    @abstractmethod
    def read(self, texts: Sequence[list[int]], with_states: bool = False) -> Iterator[Read]:
        """One at a time, since the states of all texts would be large."""

    def log_probabilities(self, texts: Sequence[list[int]]) -> list[np.ndarray]:
        return [each.log_probabilities for each in self.read(texts)]

    def log_likelihoods(self, texts: Sequence[list[int]]) -> np.ndarray:
        return np.array([each.sum() for each in self.log_probabilities(texts)])

    @property
    def longest(self) -> int:
        """The most tokens that one order may have."""
        context = self.config.get("max_position_embeddings") or self.config.get("n_positions")
        window = self.config.get("sliding_window")  # which the pass over a trie does not apply
        return min(filter(None, (context, window, MAX_TEXT_TOKENS)))

    def text_of(self, units: Sequence[str], context: str = "") -> TokenizedDocument:
        """Sentences run on as prose. Steps and headings, which have no stop, take a line each."""
        units = [" ".join(unit.split()) for unit in units]
        gap = " " if all(map(ENDS_A_SENTENCE.search, units)) else "\n"
        newline, *ids = self.token_ids(["\n", *units, *(gap + unit for unit in units)])
        ids = [[*s[: MAX_UNIT_TOKENS - 1], s[-1]] if len(s) > MAX_UNIT_TOKENS else s for s in ids]
        marks = (self.config.get("bos_token_id"), self.config.get("eos_token_id"), *newline, 0)
        start = next(mark for mark in marks if isinstance(mark, int))
        lead = [start]
        if context:
            lead += self.token_ids([context])[0][-MAX_CONTEXT_TOKENS:] + newline
        return TokenizedDocument(lead, ids[: len(units)], ids[len(units) :], newline or [start])
