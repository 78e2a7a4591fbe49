"""One number for each of a document's orders, from the language model's chance of each token."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from sentorder.reranking.language.model import LanguageModel, Text


@dataclass(frozen=True)
class Reading:
    """The predicted tokens of several orders, end to end."""

    log_probabilities: np.ndarray
    places: np.ndarray  # in its unit, from 1
    starts: np.ndarray  # of each order

    @classmethod
    def of(cls, model: LanguageModel, text: Text, orders: Sequence[list[int]]) -> "Reading":
        each = model.log_probabilities(list(map(text.in_order, orders)))
        places = np.concatenate(list(map(text.places, orders)))
        return cls(np.concatenate(each), places, np.cumsum([0, *map(len, each[:-1])]))

    def fluency(self, decay: float, bonus: float) -> np.ndarray:
        """With both at 0 this is the log likelihood.

        A unit's first tokens depend most on the unit before, so later ones count for less. A token
        that its context gives away is better evidence than one that is rare in every order.
        """
        worth = self.log_probabilities + bonus * np.exp(self.log_probabilities)
        return np.add.reduceat(worth * self.places**-decay, self.starts)
