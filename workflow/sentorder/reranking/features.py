"""What a language model makes of each of a document's orders: its fluency, and its traits."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from sentorder.reranking.language.model import LanguageModel, TokenizedDocument


@dataclass(frozen=True)
class OrderFeatures:
    """The tokens of several orders, end to end, without the lead that they share."""

    log_probabilities: np.ndarray
    places: np.ndarray  # in its unit, from 1
    starts: np.ndarray  # of each order
    features: np.ndarray  # a row an order, which a judge weighs; no columns unless asked for

    @classmethod
    def of(
        cls,
        model: LanguageModel,
        text: TokenizedDocument,
        orders: Sequence[list[int]],
        judged: bool = False,
    ) -> "OrderFeatures":
        each, features = [], []
        found = model.read(list(map(text.in_order, orders)), with_states=judged)
        for order, (log_probabilities, states) in zip(orders, found, strict=True):
            each.append(log_probabilities[len(text.lead) - 1 :])
            features.append(np.empty(0) if states is None else pool_states(states, text, order))
        places = np.concatenate(list(map(text.places, orders)))
        starts = np.cumsum([0, *map(len, each[:-1])])
        return cls(np.concatenate(each), places, starts, np.array(features))

    def fluency(self, decay: float, bonus: float) -> np.ndarray:
        """With both at 0 this is the log likelihood.

        A unit's first tokens depend most on the unit before, so later ones count for less. A token
        that its context gives away is better evidence than one that is rare in every order.
        """
        worth = self.log_probabilities + bonus * np.exp(self.log_probabilities)
        return np.add.reduceat(worth * self.places**-decay, self.starts)


def pool_states(states: np.ndarray, text: TokenizedDocument, order: list[int]) -> np.ndarray:
    """Sum three views of each unit's states: at its opening, throughout, and at its end.

    What a unit says is in every order, so what tells orders apart is how it sits in its context.
    """
    shares, start = np.zeros((3, len(states)), np.float32), len(text.lead)
    for size in filter(None, map(len, text.units(order))):
        places = np.arange(1, size + 1)
        views = np.array([1 / places, np.ones(size), places == size])
        shares[:, start : start + size] = views / views.sum(1, keepdims=True) * size**0.5
        start += size
    return np.einsum("vt,ts->vs", shares, states).ravel()
