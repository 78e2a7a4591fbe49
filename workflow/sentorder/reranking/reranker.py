"""The shortlist of one document's orders, and the choice among them."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import TypeVar

import numpy as np
from scipy.special import softmax

from sentorder.decoding.best_order import best_order
from sentorder.decoding.best_orders import ranked_orders
from sentorder.decoding.checks import deadline_of
from sentorder.decoding.confidence import Confidence, confidence
from sentorder.decoding.order.terms import as_terms
from sentorder.decoding.result import Result
from sentorder.decoding.stopping import each_in_threads, stop_if_asked
from sentorder.reranking import links
from sentorder.reranking.features import OrderFeatures
from sentorder.reranking.language.model import LanguageModel, TokenizedDocument
from sentorder.reranking.settings import RerankerConfig
from sentorder.scoring.scorers import Terms

FeatureCache = dict[
    tuple, OrderFeatures
]  # the language model's answers, for a caller that may ask again
Job = TypeVar("Job")
Answer = TypeVar("Answer")


@dataclass(frozen=True)
class Shortlist:
    results: list[Result]  # the scorer's best first
    likelihoods: np.ndarray  # their fluency; zero if the language model was not asked
    reading: OrderFeatures | None = None  # what that was worked out from
    judge_scores: np.ndarray | None = None  # of the judge, if there is one

    @property
    def scores(self) -> np.ndarray:
        return np.array([result.score for result in self.results])

    def log_odds(self, settings: RerankerConfig) -> np.ndarray:
        plain = settings.scorer_weight * self.scores + settings.weight * self.likelihoods
        return (
            plain
            if self.judge_scores is None
            else plain + settings.judge_weight * self.judge_scores
        )

    def reweighed(self, settings: RerankerConfig) -> "Shortlist":
        if not self.reading:
            return self
        return replace(self, likelihoods=self.reading.fluency(settings.decay, settings.bonus))

    def cut(self, settings: RerankerConfig) -> "Shortlist":
        size = min(settings.k, int((self.scores >= self.scores[0] - settings.margin).sum()))
        judge_scores = None if self.judge_scores is None else self.judge_scores[:size]
        return Shortlist(self.results[:size], self.likelihoods[:size], None, judge_scores)

    def choice(self, settings: RerankerConfig) -> Result:
        """An order other than the scorer's best is proved best under nothing."""
        rank = int(self.log_odds(settings).argmax())
        chosen, cut_short = self.results[rank], any(result.timed_out for result in self.results)
        is_proved = chosen.optimal and not rank and not cut_short
        return Result(chosen.order, chosen.score, is_proved, None, cut_short)

    def confidence(self, terms: Terms, settings: RerankerConfig, k: int = 1) -> Confidence | None:
        """The shortlist keeps the chance that the scorer gives it, and shares it out anew."""
        listed = [result.order for result in self.results]
        if not (plain := confidence(**terms, k=len(listed) + k)):
            return None
        before = plain.probabilities[0] * np.exp(self.scores - self.scores[0])
        after = before.sum() * softmax(self.log_odds(settings))
        positions = plain.positions.copy()
        for order, change in zip(listed, after - before, strict=True):
            positions[order, range(len(order))] += change
        others = zip(plain.orders, plain.probabilities, strict=True)
        chances = [*zip(listed, after.tolist(), strict=True)]
        chances += [(order, chance) for order, chance in others if order not in listed]
        orders, best = zip(*sorted(chances, key=lambda pair: -pair[1])[:k], strict=True)
        return Confidence(list(orders), [min(p, 1.0) for p in best], positions.clip(0, 1))


@dataclass(frozen=True)
class Reranker:
    model: LanguageModel
    settings: RerankerConfig
    judge: np.ndarray | None = None  # a weight for each trait of this language model

    def linked(
        self,
        units: Sequence[str],
        terms: Terms,
        judged: FeatureCache | None = None,
        alone: bool = False,
    ) -> Terms:
        """Add what the language model makes of the likeliest links to the scorer's adjacency.

        A document that is ordered `alone` takes all the cores.
        """
        if len(units) < links.FEWEST_UNITS or "adjacency" not in terms:
            return terms
        text, chosen = self.model.text_of(units), links.likely_links(terms["adjacency"])
        if max(map(len, text.opening)) + links.OPENING_TOKENS >= self.model.longest:
            return terms

        def row(unit: int) -> np.ndarray:
            onward = sorted(np.flatnonzero(chosen[unit]).tolist(), key=text.opening.__getitem__)
            reading = self.read(links.after(unit, text), [[each] for each in onward], judged)
            fluency = reading.fluency(self.settings.decay, self.settings.bonus)
            found = np.zeros(len(units))
            found[onward] = links.FLUENCY_SHARE * self.settings.weight * fluency
            if (judge_scores := self.judge_scores(reading)) is not None:
                found[onward] += links.VERDICT_SHARE * self.settings.judge_weight * judge_scores
            return found

        worth, leaders = np.zeros(chosen.shape), np.flatnonzero(chosen.any(1)).tolist()
        for unit, found in zip(leaders, (self.map if alone else map)(row, leaders), strict=True):
            worth[unit] = found
            stop_if_asked()
        return {**terms, "adjacency": terms["adjacency"] + links.advantages(worth, chosen)}

    def shortlist(
        self,
        units: Sequence[str],
        terms: Terms,
        time_limit: float | None,
        judged: FeatureCache | None = None,
    ) -> Shortlist:
        results = self.candidates(units, terms, time_limit)
        return self.weighed(units, iter(results), judged) or Shortlist(results[:1], np.zeros(1))

    def candidates(
        self, units: Sequence[str], terms: Terms, time_limit: float | None
    ) -> list[Result]:
        best = best_order(**terms, time_limit=time_limit)
        if best.timed_out or not (text := self.readable(units)):
            return [best]
        ranked = ranked_orders(as_terms(**terms), deadline_of(time_limit), best)
        return list(self.affordable(ranked, text)) or [best]

    def readable(self, units: Sequence[str], context: str = "") -> TokenizedDocument | None:
        if len(units) < 2:
            return None
        text = self.model.text_of(units, context)
        longest = len(text.lead) + max(map(len, text.opening)) + sum(map(len, text.following))
        return text if longest <= min(self.model.longest, self.settings.max_tokens) else None

    def weighed(
        self,
        units: Sequence[str],
        ranked: Iterator[Result],
        judged: FeatureCache | None = None,
        context: str = "",
    ) -> Shortlist | None:
        """Take orders for as long as the settings allow. With fewer than two there is no choice."""
        text = self.readable(units, context)
        if not text or len(results := list(self.affordable(ranked, text))) < 2:
            return None
        return self.read_all(text, results, judged)

    def read_all(
        self, text: TokenizedDocument, results: list[Result], judged: FeatureCache | None = None
    ) -> Shortlist:
        """Return these orders with the fluency of each, and the judge's verdict if there is one."""
        reading = self.read(text, [result.order for result in results], judged)
        fluency = reading.fluency(self.settings.decay, self.settings.bonus)
        return Shortlist(results, fluency, reading, self.judge_scores(reading))

    def read(
        self, text: TokenizedDocument, orders: list[list[int]], judged: FeatureCache | None
    ) -> OrderFeatures:
        judged = {} if judged is None else judged
        texts = tuple(tuple(text.in_order(order)) for order in orders)
        if texts not in judged:
            judged[texts] = OrderFeatures.of(self.model, text, orders, self.judge is not None)
        return judged[texts]

    def judge_scores(self, reading: OrderFeatures) -> np.ndarray | None:
        if self.judge is None:
            return None
        return (reading.features * self.judge).sum(1, float)

    def narrowed(self, k: int, margin: float) -> "Reranker":
        return replace(self, settings=self.settings.model_copy(update={"k": k, "margin": margin}))

    def affordable(self, ranked: Iterator[Result], text: TokenizedDocument) -> Iterator[Result]:
        prefixes: dict[tuple[int, ...], int] = {}
        floor = None
        for result in islice(ranked, self.settings.k):
            floor = result.score - self.settings.margin if floor is None else floor
            for place, unit in enumerate(result.order):
                piece = text.following[unit] if place else [*text.lead[-1:], *text.opening[unit]]
                prefixes[tuple(result.order[: place + 1])] = len(piece)
            if result.score < floor or sum(prefixes.values()) > self.settings.max_tokens:
                return
            yield result
            if result.timed_out:
                return

    def map(self, function: Callable[[Job], Answer], jobs: Iterable[Job]) -> Iterator[Answer]:
        threads = self.model.threads
        return map(function, jobs) if threads == 1 else each_in_threads(function, jobs, threads)
