"""The result of ordering one document, with its confidence and the next best orders."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from sentorder.decoding.confidence import Confidence, confidence
from sentorder.reranking.settings import RerankerConfig
from sentorder.reranking.shortlist import Shortlist
from sentorder.scoring.scorers import Terms


class Alternative(NamedTuple):
    """Another possible order, and the estimated probability that it is exactly right."""

    order: list[int]
    confidence: float


@dataclass(frozen=True, repr=False)
class Ordered:
    """The result of `Orderer.order`.

    `order` lists indices into the input sentences, from first to last, and `sentences` has those
    sentences, unchanged, in that order. `truncated` lists the indices of the sentences that the
    model read only in part.

    `optimal` is True if the order is proved to have the best score, including any link scores from
    the language model, and reranking did not choose another. `timed_out` is True if a search
    reached the time limit.

    `confidence`, `positions` and `alternatives` are computed on demand. They need a calibrated
    model, which a `pair` model is not, and a document of at most 16 sentences.
    """

    order: list[int]
    sentences: list[str]
    optimal: bool
    truncated: list[int]
    # The terms of `best_order`, or None if they are not calibrated. They use the canonical
    # numbering, in which unit k is the input's sentence `_units[k]`.
    _terms: Terms | None = field(compare=False)
    _units: list[int] = field(compare=False)
    timed_out: bool = False
    _reranked: tuple[Shortlist, RerankerConfig] | None = field(default=None, compare=False)

    def __repr__(self) -> str:
        probability = None if self.confidence is None else round(self.confidence, 3)
        return (
            f"Ordered(order={self.order}, confidence={probability}, optimal={self.optimal}, "
            f"sentences={self.sentences}, truncated={self.truncated})"
        )

    @property
    def confidence(self) -> float | None:
        """The estimated probability that the order is exactly right, or None if not available."""
        return self._best.probabilities[0] if self._best else None

    @property
    def is_unsure(self) -> bool:
        """Whether a calibrated model's confidence is below 0.5, or unknown for a long document."""
        return self._terms is not None and (self.confidence or 0) < 0.5

    @property
    def positions(self) -> np.ndarray | None:
        """An (n, n) array whose `[i, t]` is the probability that sentence i belongs at position t.

        It is None whenever `confidence` is.
        """
        return self._best.positions[np.argsort(self._units)] if self._best else None

    def alternatives(self, count: int) -> list[Alternative]:
        """Return up to `count` next best orders, best first, or none if `confidence` is None.

        Orders that only swap identical sentences count as one.
        """
        top = self._top_orders(count + 1)
        if not top:
            return []
        orders = ([self._units[unit] for unit in order] for order in top.orders)
        ranked = map(Alternative, orders, top.probabilities)
        return [other for other in ranked if other.order != self.order][:count]

    @cached_property
    def _best(self) -> Confidence | None:
        """The most likely order, with its probability and the position probabilities."""
        return self._top_orders(1)

    def _top_orders(self, k: int) -> Confidence | None:
        """Return the k most likely orders after any reranking, in the canonical numbering.

        Return None if the model is not calibrated, or if the document is too long.
        """
        if not self._terms:
            return None
        if self._reranked:
            shortlist, settings = self._reranked
            return shortlist.confidence(self._terms, settings, k)
        return confidence(k=k, **self._terms)
