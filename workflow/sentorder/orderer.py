"""A trained model that puts sentences in order."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy.special import expit

from sentorder.corpora.documents import canonical_order, draw
from sentorder.corpora.labels import unlabelled
from sentorder.decoding.batch import best_order_batch
from sentorder.decoding.confidence import Confidence, confidence
from sentorder.decoding.pairwise.joint import joint_terms
from sentorder.decoding.result import Result
from sentorder.errors import InputError
from sentorder.limits import check_document
from sentorder.reranking.reranker import Reranker, Shortlist
from sentorder.reranking.settings import Rerank
from sentorder.scoring.card import read_card
from sentorder.scoring.difference import hub_needs
from sentorder.scoring.hub import fetch_all
from sentorder.scoring.loading import load_scorer, model_folder
from sentorder.scoring.ready import READY_NAME

DOCUMENTS_AT_ONCE = 64
TIME_LIMIT = 10.0
WITHOUT_RERANKING = ". With --no-rerank, or rerank=False, no language model is needed"


class Alternative(NamedTuple):
    order: list[int]
    confidence: float


@dataclass(frozen=True)
class Ordered:
    order: list[int]  # indices into the sentences given, first to last
    sentences: list[str]  # those sentences, unchanged, in that order
    optimal: bool  # proved best under the scorer's terms, and kept by any reranker
    truncated: list[int]  # indices of the sentences that the model read only in part
    # Calibrated terms of `best_order`, and the index of the sentence behind each of their units.
    _terms: dict[str, np.ndarray] | None = field(repr=False, compare=False)
    _units: list[int] = field(repr=False, compare=False)
    timed_out: bool = False  # a search was cut short
    _reranked: tuple[Shortlist, Rerank] | None = field(default=None, repr=False, compare=False)

    @property
    def confidence(self) -> float | None:
        """The chance that the order is exactly right. None for `pair`, and above 16 sentences."""
        return self._best.probabilities[0] if self._best else None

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


@dataclass(frozen=True)
class Orderer:
    """Load once, and call often, from any thread.

    The answer depends neither on the order of the sentences given, nor on their list markers.
    """

    scorer: Any = field(repr=False)
    card: dict[str, Any] = field(repr=False)  # its data, settings and metrics
    reranker: Reranker | None = field(default=None, repr=False)

    @classmethod
    def load(
        cls,
        folder: str | Path = READY_NAME,
        precision: str = "auto",
        device: str = "auto",
        rerank: bool | str | Path | None = None,
    ) -> "Orderer":
        """Load the ready model, a model folder, or `owner/name` from the Hugging Face hub.

        `device` is auto, cpu, cuda or mps. `rerank` is True, False, or a causal language model's
        name or folder. By default the model's card decides.
        """
        card = read_card(found := model_folder(folder))
        if not ("rerank" in card if rerank is None else rerank):
            return cls(load_scorer(found, precision, device), card)
        from sentorder.scoring.language.loading import load_language_model

        named = {} if rerank in (None, True) else {"language_model": str(rerank)}
        settings = Rerank(**card.get("rerank", {}) | named)
        fetch_all([*hub_needs(card), settings.language_model], WITHOUT_RERANKING)
        scorer = load_scorer(found, precision, device)
        language_model = load_language_model(settings.language_model, precision, device)
        return cls(scorer, card, Reranker(language_model, settings))

    def order(self, sentences: Sequence[str], time_limit: float | None = TIME_LIMIT) -> Ordered:
        return self.order_batch([sentences], time_limit)[0]

    def order_batch(
        self, documents: Iterable[Sequence[str]], time_limit: float | None = TIME_LIMIT
    ) -> list[Ordered]:
        """Order each document. After `time_limit` seconds on one, its best so far is returned."""
        return list(self.order_each(documents, time_limit))

    def order_each(
        self, documents: Iterable[Sequence[str]], time_limit: float | None = TIME_LIMIT
    ) -> Iterator[Ordered]:
        """Yield the results of `order_batch` as they come. All documents are checked first."""
        waiting = iter([as_document(d, number) for number, d in enumerate(documents, 1)])
        while batch := list(islice(waiting, DOCUMENTS_AT_ONCE)):
            yield from self._order(batch, time_limit)

    def _order(self, documents: list[list[str]], time_limit: float | None) -> Iterator[Ordered]:
        bare = list(map(unlabelled, documents))
        numberings = list(map(numbering, bare, documents))
        shown = [[d[i] for i in units] for d, units in zip(bare, numberings, strict=True)]
        problems = list(map(objective, shown, self._scores(shown)))
        bests = best_order_batch(problems, time_limit)

        def finish(number: int) -> Ordered:
            texts, units, terms = shown[number], numberings[number], problems[number]
            best, reranked = self._reranked(texts, terms, bests[number], time_limit)
            cut = self.scorer.truncated(texts) if len(texts) > 1 else []
            return Ordered(
                [units[unit] for unit in best.order],
                [documents[number][units[unit]] for unit in best.order],
                best.optimal,
                sorted(units[unit] for unit in cut),
                terms if "calibration" in self.card else None,
                units,
                best.timed_out,
                reranked,
            )

        return (self.reranker.map if self.reranker else map)(finish, range(len(documents)))

    def _reranked(
        self, texts: list[str], terms: dict[str, np.ndarray], best: Result, limit: float | None
    ) -> tuple[Result, tuple[Shortlist, Rerank] | None]:
        if not self.reranker or len(texts) < 2:
            return best, None
        shortlist = self.reranker.shortlist(texts, terms, best, limit)
        return shortlist.choice(self.reranker.settings), (shortlist, self.reranker.settings)

    def _scores(self, documents: list[list[str]]) -> list[dict[str, np.ndarray]]:
        if getattr(self.scorer, "reads_apart", False) or self.scorer.runtime.device.type != "cpu":
            return self.scorer.score(documents)
        # Batch-mates move low-precision logits, and a CPU loses little by going without them.
        with self.scorer.runtime.autocast():
            return [self.scorer.score([document])[0] for document in documents]


def as_document(sentences: Sequence[str], number: int) -> list[str]:
    listed = None if isinstance(sentences, str) else list(sentences)
    if listed is None or not all(isinstance(sentence, str) for sentence in listed):
        raise InputError(f"document {number} must be a list of strings, one for each sentence")
    check_document(listed, f"document {number}")
    return listed


def numbering(sentences: list[str], labelled: list[str] | None = None) -> list[int]:
    """Return the canonical order, but with repeated sentences in the order given."""
    ranks = {sentences[i]: rank for rank, i in enumerate(canonical_order(sentences))}
    keys = [
        (ranks[s], draw(whole)) for s, whole in zip(sentences, labelled or sentences, strict=True)
    ]
    return sorted(range(len(sentences)), key=keys.__getitem__)


def objective(sentences: list[str], scores: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    terms = {name: values.astype(float) for name, values in scores.items()}
    if not all(np.isfinite(values).all() for values in terms.values()):
        raise InputError("The model's scores are not numbers. Copy or train the model again.")
    weight = float(terms.pop("precedence_weight", 1))
    terms = joint_terms(expit(terms.pop("precedence")), weight, **terms)
    # Copies keep their order, so that swapping two of them does not count as another order.
    texts = np.array(sentences, object)
    terms["precedence"][np.tril(texts[:, None] == texts, -1)] = -np.inf
    return terms
