"""Run a language model on several orders of a document, for their fluency and judge features."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from sentorder.reranking.language.memory import Memory
from sentorder.reranking.language.model import LanguageModel, TokenizedDocument
from sentorder.reranking.language.output import LanguageModelOutput

POOLINGS = 3  # the rows of `pooling_weights`
# Outputs by language model and token ids, for a caller that repeats its requests.
FeatureCache = dict[tuple, "OrderFeatures"]


@dataclass(frozen=True)
class OrderFeatures:
    """A language model's outputs for several orders of one document.

    The per-token arrays hold all the orders end to end, each without the document's prefix.
    """

    log_probabilities: np.ndarray  # of each token
    positions_in_unit: np.ndarray  # of each token, counted from 1
    order_starts: np.ndarray  # the index of each order's first token
    judge_features: np.ndarray  # (orders, features); it has no columns unless they were requested

    @classmethod
    def compute(
        cls,
        model: LanguageModel,
        document: TokenizedDocument,
        orders: Sequence[list[int]],
        with_judge_features: bool = False,
        cache: FeatureCache | None = None,
    ) -> "OrderFeatures":
        """Run the language model on each order, and pool its hidden states if they are needed.

        An order may leave units out. A request that is in `cache` is not run again.
        """
        texts = [document.tokens_in_order(order) for order in orders]
        key = (model, *map(tuple, texts))
        cache = {} if cache is None else cache
        if key not in cache:
            outputs = model.score_tokens(texts, with_hidden_states=with_judge_features)
            spans = [slice(len(document.prefix), len(text)) for text in texts]
            cache[key] = cls.from_outputs(document, orders, outputs, spans)
        return cache[key]

    @classmethod
    def compute_last_units(
        cls,
        model: LanguageModel,
        document: TokenizedDocument,
        starts: Sequence[list[int]],
        with_judge_features: bool,
        memory: Memory,
        cache: FeatureCache | None = None,
    ) -> "OrderFeatures":
        """Return the features of only the last unit, for each of these starts of orders.

        The suffix counts as part of a whole order's last unit. So the fluencies of all the starts
        of an order add up to its own fluency, and likewise for the judge's features.
        """
        texts = [document.tokens_in_order(start) for start in starts]
        key = (model, "last units", *map(tuple, texts))
        cache = {} if cache is None else cache
        if key not in cache:
            spans = []
            for start, text in zip(starts, texts, strict=True):
                unit_end = len(text) - len(document.suffix)
                unit_start = unit_end - len(document.units_in_order(start)[-1])
                is_whole = len(start) == len(document.as_first)
                spans.append(slice(unit_start, len(text) if is_whole else unit_end))
            outputs = model.score_with_memory(texts, with_judge_features, memory)
            cache[key] = cls.from_outputs(document, starts, outputs, spans)
        return cache[key]

    @classmethod
    def from_outputs(
        cls,
        document: TokenizedDocument,
        orders: Sequence[list[int]],
        outputs: Iterable[LanguageModelOutput],
        spans: Sequence[slice],
    ) -> "OrderFeatures":
        """Return the features of a span of tokens in each order's text."""
        log_probabilities = []
        positions = []
        judge_features = []
        prefix_length = len(document.prefix)
        for order, output, span in zip(orders, outputs, spans, strict=True):
            # The text's first token is not predicted, so each token's entry is one earlier.
            log_probabilities.append(output.log_probabilities[span.start - 1 : span.stop - 1])
            after_prefix = slice(span.start - prefix_length, span.stop - prefix_length)
            positions.append(document.positions_in_unit(order)[after_prefix])
            if output.hidden_states is None:
                judge_features.append(np.empty(0))
            else:
                weights = pooling_weights(document, order)[:, span]
                pooled = np.einsum("pt,tw->pw", weights, output.hidden_states[span])
                judge_features.append(pooled.ravel())
        return cls(
            np.concatenate(log_probabilities),
            np.concatenate(positions),
            np.cumsum([0, *map(len, log_probabilities[:-1])]),
            np.array(judge_features),
        )

    def fluency(self, decay: float, bonus: float) -> np.ndarray:
        """Return each order's sum over tokens of (log p + bonus * p) / position**decay.

        With both parameters at 0 this is the log likelihood. A unit's first tokens depend most on
        the unit before, so `decay` discounts later ones. `bonus` rewards a token that its context
        makes likely, which is better evidence than a token that is rare in every order.
        """
        token_scores = self.log_probabilities + bonus * np.exp(self.log_probabilities)
        # Unlike `reduceat`, this gives 0 for a unit that has no tokens.
        lengths = np.diff(self.order_starts, append=len(token_scores))
        orders = np.repeat(np.arange(len(lengths)), lengths)
        return np.bincount(orders, token_scores * self.positions_in_unit**-decay, len(lengths))


def pooling_weights(document: TokenizedDocument, order: list[int]) -> np.ndarray:
    """Return the (3, tokens) weights that turn an order's hidden states into the judge's features.

    Each unit is pooled in three ways: a mean weighted toward its opening, a plain mean, and its
    last token. These are scaled by the square root of its length, and summed over the units. Every
    order has the same units, so the sums differ only through each unit's context.
    """
    # The text's last token is never an input, so it has no hidden state.
    pooling = np.zeros((POOLINGS, len(document.tokens_in_order(order)) - 1), np.float32)
    start = len(document.prefix)
    for unit in document.units_in_order(order):
        length = len(unit)
        if not length:
            continue
        positions = np.arange(1, length + 1)
        weights = np.array([1 / positions, np.ones(length), positions == length])
        normalized = weights / weights.sum(1, keepdims=True)
        pooling[:, start : start + length] = normalized * length**0.5
        start += length
    return pooling
