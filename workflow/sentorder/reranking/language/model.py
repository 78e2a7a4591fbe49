"""The interface of a causal language model, and how a document is tokenized for it."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from sentorder.reranking.language.memory import Memory
from sentorder.reranking.language.output import LanguageModelOutput

MAX_UNIT_TOKENS = 96
MAX_CONTEXT_TOKENS = 64
MAX_TEXT_TOKENS = 2048
# The depths at which the judge takes hidden states, as fractions of the number of layers. Lower
# layers mostly represent words, and higher ones the next token.
HIDDEN_STATE_DEPTHS = (0.47, 0.57, 0.67, 0.77)
# Final punctuation, followed only by symbols such as closing quotes or brackets.
SENTENCE_END_PATTERN = re.compile(r"[.?!…:;][\W_]*$")


@dataclass(frozen=True)
class TokenizedDocument:
    """A document as token ids, from which the text of any order of its units can be assembled."""

    prefix: list[int]  # the start token and any context, which come before every order
    as_first: list[list[int]]  # each unit, as it is tokenized when it comes first
    as_later: list[list[int]]  # each unit with the space or newline that precedes it
    suffix: list[int]  # what ends every order

    def tokens_in_order(self, order: Sequence[int]) -> list[int]:
        """Return the token ids of the whole text, with the units in this order."""
        tokens = (token for unit in self.units_in_order(order) for token in unit)
        return [*self.prefix, *tokens, *self.suffix]

    def units_in_order(self, order: Sequence[int]) -> list[list[int]]:
        """Return the token ids of each unit, in this order."""
        return [self.as_first[order[0]], *(self.as_later[unit] for unit in order[1:])]

    def positions_in_unit(self, order: Sequence[int]) -> np.ndarray:
        """Return each token's position in its unit, from 1, for the tokens after the prefix.

        The suffix counts as a unit.
        """
        units = [*self.units_in_order(order), self.suffix]
        return np.concatenate([np.arange(1.0, len(unit) + 1) for unit in units])


def hidden_state_layers(layer_count: int) -> list[int]:
    """Return the indices of the layers whose inputs are the judge's hidden states."""
    return [int(depth * layer_count) for depth in HIDDEN_STATE_DEPTHS]


class LanguageModel(ABC):
    """A causal language model with its tokenizer. A "text" is a list of token ids."""

    config: dict[str, Any]  # with the keys of a config of transformers
    threads = 1  # how many documents it is useful to process at once

    @abstractmethod
    def token_ids(self, strings: list[str]) -> list[list[int]]:
        """Tokenize each string. No special token is added, or recognized in the string."""

    @abstractmethod
    def score_tokens(
        self, texts: Sequence[list[int]], with_hidden_states: bool = False
    ) -> Iterator[LanguageModelOutput]:
        """Yield the output for each text in turn, since all their hidden states would be large."""

    def score_with_memory(
        self, texts: Sequence[list[int]], with_hidden_states: bool, memory: Memory
    ) -> Iterator[LanguageModelOutput]:
        """Do what `score_tokens` does. A subclass may reuse and add to the results in `memory`."""
        return self.score_tokens(texts, with_hidden_states)

    def log_probabilities(self, texts: Sequence[list[int]]) -> list[np.ndarray]:
        """Return, for each text, the log probability of every token after the first."""
        return [output.log_probabilities for output in self.score_tokens(texts)]

    def log_likelihoods(self, texts: Sequence[list[int]]) -> np.ndarray:
        """Return the log likelihood of each text, given its first token."""
        return np.array([values.sum() for values in self.log_probabilities(texts)])

    @property
    def max_text_tokens(self) -> int:
        """The most tokens in one text: the model's context length, up to `MAX_TEXT_TOKENS`."""
        positions = self.config.get("max_position_embeddings") or self.config.get("n_positions")
        window = self.config.get("sliding_window")  # attention over a trie does not apply it
        return min(limit for limit in (positions, window, MAX_TEXT_TOKENS) if limit)

    def tokenize_document(self, units: Sequence[str], context: str = "") -> TokenizedDocument:
        """Tokenize a document's units, and the end of the `context` that precedes them.

        Units are joined by spaces if they all end as sentences do. Otherwise, as with steps and
        headings, each takes a line. Each unit is truncated to `MAX_UNIT_TOKENS`.
        """
        units = [" ".join(unit.split()) for unit in units]
        separator = " " if all(map(SENTENCE_END_PATTERN.search, units)) else "\n"
        newline, *encoded = self.token_ids(["\n", *units, *(separator + unit for unit in units)])
        encoded = [truncate_unit(ids) for ids in encoded]
        as_first = encoded[: len(units)]
        as_later = encoded[len(units) :]
        # Not every model has a start token, and not every tokenizer has a token for a newline.
        options = (self.config.get("bos_token_id"), self.config.get("eos_token_id"), *newline, 0)
        start_token = next(token for token in options if isinstance(token, int))
        prefix = [start_token]
        if context:
            prefix += self.token_ids([context])[0][-MAX_CONTEXT_TOKENS:] + newline
        return TokenizedDocument(prefix, as_first, as_later, newline or [start_token])


def truncate_unit(ids: list[int]) -> list[int]:
    """Truncate a unit to `MAX_UNIT_TOKENS`, keeping its last token, which is usually its period."""
    if len(ids) <= MAX_UNIT_TOKENS:
        return ids
    return [*ids[: MAX_UNIT_TOKENS - 1], ids[-1]]
