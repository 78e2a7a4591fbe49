"""Run a language model on several orders of a document, for their fluency and judge features."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from sentorder.reranking.language.model import LanguageModel, TokenizedDocument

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
        if cache and key in cache:
            return cache[key]
        outputs = model.score_tokens(texts, with_hidden_states=with_judge_features)
        log_probabilities = []
        judge_features = []
        for order, output in zip(orders, outputs, strict=True):
            # The text's first token is not predicted, so the prefix has one entry fewer.
            log_probabilities.append(output.log_probabilities[len(document.prefix) - 1 :])
            if output.hidden_states is None:
                judge_features.append(np.empty(0))
            else:
                weights = pooling_weights(document, order)
                judge_features.append(np.einsum("pt,tw->pw", weights, output.hidden_states).ravel())
        positions = np.concatenate([document.positions_in_unit(order) for order in orders])
        starts = np.cumsum([0, *map(len, log_probabilities[:-1])])
        result = cls(np.concatenate(log_probabilities), positions, starts, np.array(judge_features))
        if cache is not None:
            cache[key] = result
        return result

    def fluency(self, decay: float, bonus: float) -> np.ndarray:
        """Return each order's sum over tokens of (log p + bonus * p) / position**decay.

        With both parameters at 0 this is the log likelihood. A unit's first tokens depend most on
        the unit before, so `decay` discounts later ones. `bonus` rewards a token that its context
        makes likely, which is better evidence than a token that is rare in every order.
        """
        token_scores = self.log_probabilities + bonus * np.exp(self.log_probabilities)
        return np.add.reduceat(token_scores * self.positions_in_unit**-decay, self.order_starts)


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
