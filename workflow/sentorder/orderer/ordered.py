"""One document in order, and how sure that is."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from sentorder.decoding.confidence import Confidence, confidence
from sentorder.reranking.reranker import Shortlist
from sentorder.reranking.settings import RerankerConfig
from sentorder.scoring.scorers import Terms


class Alternative(NamedTuple):
    order: list[int]
    confidence: float


@dataclass(frozen=True, repr=False)
class Ordered:
    order: list[int]  # indices into the sentences given, first to last
    sentences: list[str]  # those sentences, unchanged, in that order
    optimal: bool  # proved best under the terms, links included, and kept by any reranker
    truncated: list[int]  # indices of the sentences that the model read only in part
    # Calibrated terms of `best_order`, and the index of the sentence behind each of their units.
    _terms: Terms | None = field(compare=False)
    _units: list[int] = field(compare=False)
    timed_out: bool = False  # a search was cut short
    _reranked: tuple[Shortlist, RerankerConfig] | None = field(default=None, compare=False)

    def __repr__(self) -> str:
        chance = None if self.confidence is None else round(self.confidence, 3)
        shown = f"order={self.order}, confidence={chance}, optimal={self.optimal}"
        return f"Ordered({shown}, sentences={self.sentences}, truncated={self.truncated})"

    @property
    def confidence(self) -> float | None:
        """The chance that the order is exactly right. None for `pair`, and above 16 sentences."""
        return self._best.probabilities[0] if self._best else None

    @property
    def is_unsure(self) -> bool:
        """Whether a model that can tell gives less than an even chance, or none for its length."""
        return self._terms is not None and (self.confidence or 0) < 0.5

    @property
    def positions(self) -> np.ndarray | None:
        """`[i, t]` is the chance that sentence i belongs at position t. None as above."""
        return self._best.positions[np.argsort(self._units)] if self._best else None

    def alternatives(self, count: int) -> list[Alternative]:
        """Return the next best orders, which all read differently. Empty as above."""
        if not (found := self._likeliest(count + 1)):
            return []
        orders = ([self._units[unit] for unit in order] for order in found.orders)
        ranked = map(Alternative, orders, found.probabilities)
        return [other for other in ranked if other.order != self.order][:count]

    @cached_property
    def _best(self) -> Confidence | None:
        return self._likeliest(1)

    def _likeliest(self, k: int) -> Confidence | None:
        if self._terms and self._reranked:
            shortlist, settings = self._reranked
            return shortlist.confidence(self._terms, settings, k)
        return confidence(k=k, **self._terms) if self._terms else None
