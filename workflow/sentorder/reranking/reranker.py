"""List a document's best orders, and score them with a language model and its judge."""

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import TypeVar

import numpy as np

from sentorder.decoding.best_order import best_order
from sentorder.decoding.best_orders import ranked_orders
from sentorder.decoding.checks import deadline_of
from sentorder.decoding.order.distribution import MAX_TABLE_UNITS
from sentorder.decoding.order.terms import as_terms
from sentorder.decoding.result import Result
from sentorder.decoding.stopping import map_in_threads, raise_if_stopped
from sentorder.reranking import links
from sentorder.reranking.features import FeatureCache, OrderFeatures
from sentorder.reranking.language.memory import Memory
from sentorder.reranking.language.model import LanguageModel, TokenizedDocument
from sentorder.reranking.search import Node, search_orders
from sentorder.reranking.settings import RerankerConfig, SearchSettings
from sentorder.reranking.shortlist import Shortlist
from sentorder.scoring.scorers import Terms

Job = TypeVar("Job")
Answer = TypeVar("Answer")


@dataclass(frozen=True)
class Reranker:
    """A language model, with its reranking config and its judge if it has one.

    In every method, `units` are the texts of a document's units, and `terms` are the keyword
    arguments of `best_order` for that document. An order's fluency is its weighted log likelihood
    (`OrderFeatures.fluency`). `judge` is the judge's head, a linear layer on the language model's
    hidden states. The judge's adapters, if it has any, are already merged into `model`.
    """

    model: LanguageModel
    settings: RerankerConfig
    judge: np.ndarray | None = None  # one weight for each of `OrderFeatures.judge_features`

    def shortlist(
        self,
        units: Sequence[str],
        terms: Terms,
        time_limit: float | None,
        cache: FeatureCache | None = None,
    ) -> Shortlist:
        """Search for a document's best orders, and return them scored by the language model.

        If there is only one candidate, it is returned alone with a fluency of 0.
        """
        # Listing the best orders of a longer document is too slow for the many that a search needs.
        if self.settings.search and len(units) <= MAX_TABLE_UNITS:
            return self.search(units, terms, time_limit, self.settings.search, cache)
        candidates = self.candidates(units, terms, time_limit)
        shortlist = self.shortlist_from(units, iter(candidates), cache)
        if shortlist is None:
            return Shortlist(candidates[:1], np.zeros(1))
        return shortlist

    def search(
        self,
        units: Sequence[str],
        terms: Terms,
        time_limit: float | None,
        settings: SearchSettings,
        cache: FeatureCache | None = None,
    ) -> Shortlist:
        """Return a long shortlist, of which the language model has read only the promising part."""
        unlimited = self.with_shortlist_limits(settings.k, settings.margin, sys.maxsize)
        candidates = unlimited.candidates(units, terms, time_limit)
        document = self.tokenize_if_rerankable(units)
        if not document or len(candidates) < 2:
            return Shortlist(candidates[:1], np.zeros(1))
        memory = Memory()

        def read_nodes(nodes: list[Node]) -> np.ndarray:
            features = OrderFeatures.compute_last_units(
                self.model, document, list(map(list, nodes)), self.judge is not None, memory, cache
            )
            return self.weighted_scores(features, self.settings.weight, self.settings.judge_weight)

        shortlist = Shortlist(candidates, np.zeros(len(candidates)))
        orders = [candidate.order for candidate in candidates]
        priors = shortlist.log_odds(self.settings)
        unit_tokens = list(map(len, document.as_later))
        scores = search_orders(orders, priors, unit_tokens, read_nodes, settings)
        return replace(shortlist, revisions=scores)

    def candidates(
        self, units: Sequence[str], terms: Terms, time_limit: float | None
    ) -> list[Result]:
        """Return the scorer's best orders, best first, as many as the settings allow.

        The best order is always included, and is the only one if its search timed out or the
        document cannot be reranked. `time_limit` applies once to finding it, and once more to
        finding the others.
        """
        best = best_order(**terms, time_limit=time_limit)
        if best.timed_out:
            return [best]
        document = self.tokenize_if_rerankable(units)
        if not document:
            return [best]
        ranked = ranked_orders(as_terms(**terms), deadline_of(time_limit), best)
        candidates = list(self.take_within_budget(ranked, document))
        return candidates if candidates else [best]

    def shortlist_from(
        self,
        units: Sequence[str],
        ranked: Iterator[Result],
        cache: FeatureCache | None = None,
        context: str = "",
    ) -> Shortlist | None:
        """Score as many of the `ranked` orders as the settings allow, each after `context`.

        `ranked` yields orders best first. Return None if the document cannot be reranked or fewer
        than two orders are allowed, since there is then no choice to make.
        """
        document = self.tokenize_if_rerankable(units, context)
        if not document:
            return None
        candidates = list(self.take_within_budget(ranked, document))
        if len(candidates) < 2:
            return None
        return self.score_candidates(document, candidates, cache)

    def tokenize_if_rerankable(
        self, units: Sequence[str], context: str = ""
    ) -> TokenizedDocument | None:
        """Return the tokenized document, or None if it is too long or has fewer than two units."""
        if len(units) < 2:
            return None
        document = self.model.tokenize_document(units, context)
        longest_first_unit = max(map(len, document.as_first))
        length_bound = len(document.prefix) + longest_first_unit + sum(map(len, document.as_later))
        if length_bound > min(self.model.max_text_tokens, self.settings.max_tokens):
            return None
        return document

    def take_within_budget(
        self, ranked: Iterator[Result], document: TokenizedDocument
    ) -> Iterator[Result]:
        """Yield orders from `ranked` until `k`, `margin` or `max_tokens` would be exceeded.

        Tokens are counted as in a trie: units at the start of several orders count once. Nothing
        is taken after an order whose search timed out.
        """
        tokens_by_node: dict[tuple[int, ...], int] = {}  # a node is the start of some order
        min_score = None
        for result in islice(ranked, self.settings.k):
            if min_score is None:
                min_score = result.score - self.settings.margin
            for position, unit in enumerate(result.order):
                if position == 0:
                    tokens = [*document.prefix[-1:], *document.as_first[unit]]
                else:
                    tokens = document.as_later[unit]
                tokens_by_node[tuple(result.order[: position + 1])] = len(tokens)
            if result.score < min_score or sum(tokens_by_node.values()) > self.settings.max_tokens:
                return
            yield result
            if result.timed_out:
                return

    def score_candidates(
        self,
        document: TokenizedDocument,
        candidates: list[Result],
        cache: FeatureCache | None = None,
    ) -> Shortlist:
        """Return a shortlist of all these candidates, with their fluencies and judge scores."""
        features = self.order_features(document, [result.order for result in candidates], cache)
        fluencies = features.fluency(self.settings.decay, self.settings.bonus)
        return Shortlist(candidates, fluencies, features, self.judge_scores(features))

    def add_link_scores(
        self,
        units: Sequence[str],
        terms: Terms,
        cache: FeatureCache | None = None,
        use_threads: bool = False,
    ) -> Terms:
        """Return `terms`, with the language model's scores of likely links added to `adjacency`.

        In a long document, `precedence` is also multiplied by `long_precedence_weight`. The terms
        are unchanged for a short document, for a scorer without `adjacency`, or if a link would not
        fit in the language model. Set `use_threads` if no other document is being ordered at the
        same time, so that this one can use all the cores.
        """
        if len(units) < links.MIN_UNITS or "adjacency" not in terms:
            return terms
        document = self.model.tokenize_document(units)
        is_likely = links.likely_links(terms["adjacency"])
        longest_link = max(map(len, document.as_first)) + links.MAX_OPENING_TOKENS
        if longest_link >= self.model.max_text_tokens:
            return terms
        fluency_weight, judge_weight = links.link_weights(self.settings)

        def score_links_from(predecessor: int) -> np.ndarray:
            successors = np.flatnonzero(is_likely[predecessor]).tolist()
            # Sorted by their tokens, so that the request does not depend on the units' numbering.
            successors.sort(key=document.as_first.__getitem__)
            openings = links.openings_after(predecessor, document)
            features = self.order_features(openings, [[unit] for unit in successors], cache)
            row = np.zeros(len(units))
            row[successors] = self.weighted_scores(features, fluency_weight, judge_weight)
            return row

        predecessors = np.flatnonzero(is_likely.any(1)).tolist()
        if use_threads:
            rows = self.map(score_links_from, predecessors)
        else:
            rows = map(score_links_from, predecessors)
        link_scores = np.zeros(is_likely.shape)
        for predecessor, row in zip(predecessors, rows, strict=True):
            link_scores[predecessor] = row
            raise_if_stopped()
        adjacency = terms["adjacency"] + links.center_link_scores(link_scores, is_likely)
        terms = {**terms, "adjacency": adjacency}
        if len(units) >= links.MIN_LONG_UNITS and "precedence" in terms:
            terms["precedence"] = self.settings.long_precedence_weight * terms["precedence"]
        return terms

    def order_features(
        self, document: TokenizedDocument, orders: list[list[int]], cache: FeatureCache | None
    ) -> OrderFeatures:
        """Return the language model's features for these orders, using and updating `cache`."""
        return OrderFeatures.compute(self.model, document, orders, self.judge is not None, cache)

    def judge_scores(self, features: OrderFeatures) -> np.ndarray | None:
        """Return the judge's score of each order, or None if there is no judge."""
        if self.judge is None:
            return None
        return (features.judge_features * self.judge).sum(1, dtype=float)

    def weighted_scores(
        self, features: OrderFeatures, fluency_weight: float, judge_weight: float
    ) -> np.ndarray:
        """Return the weighted sum of each order's fluency and, if there is a judge, its score."""
        scores = fluency_weight * features.fluency(self.settings.decay, self.settings.bonus)
        judge_scores = self.judge_scores(features)
        return scores if judge_scores is None else scores + judge_weight * judge_scores

    def with_shortlist_limits(
        self, k: int, margin: float, max_tokens: int | None = None
    ) -> "Reranker":
        """Return a copy of this reranker with another `k` and `margin`, and any `max_tokens`."""
        limits = {"k": k, "margin": margin, "max_tokens": max_tokens or self.settings.max_tokens}
        return replace(self, settings=self.settings.model_copy(update=limits))

    def map(self, function: Callable[[Job], Answer], jobs: Iterable[Job]) -> Iterator[Answer]:
        """Yield `function` of each job in order, on as many threads as the language model uses."""
        if self.model.threads == 1:
            return map(function, jobs)
        return map_in_threads(function, jobs, self.model.threads)
