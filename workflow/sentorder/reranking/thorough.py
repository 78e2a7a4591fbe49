"""Thorough mode: further models reread the best candidates if the reranker is unsure."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import takewhile
from typing import Any, TypeVar

import numpy as np

from sentorder.reranking.directions import DirectionScorer
from sentorder.reranking.features import FeatureCache, OrderFeatures
from sentorder.reranking.language import load_language_model
from sentorder.reranking.language.model import LanguageModel
from sentorder.reranking.reranker import Answer, Job, Reranker
from sentorder.reranking.settings import ThoroughConfig
from sentorder.reranking.shortlist import Shortlist
from sentorder.scoring.scorers import Terms
from sentorder.support.schema import SettingsModel

# The reranker's shortlist is at least this large. On dev documents, that raises the share whose
# gold order is among the best six from 53% to 59%, for twice the tokens.
WIDE_SHORTLIST: dict[str, Any] = {"k": 40, "margin": 4.0, "max_tokens": 2560}
# If it searches instead, these limits find the best of all its candidates in 98% of dev documents.
WIDE_SEARCH: dict[str, Any] = {"k": 80, "margin": 5.0, "max_tokens": 2560, "exploration": 3.0}
# The direction scorer is cheaper than the language model, so it reads more candidates.
DIRECTION_K = 6
DIRECTION_MARGIN = 3.0
# Two orders are read only where they differ, with this many of the units that they share.
UNITS_BEFORE = 3
UNITS_AFTER = 2

Settings = TypeVar("Settings", bound=SettingsModel)


@dataclass(frozen=True)
class Comparison:
    """A language model's outputs for excerpts of several orders, and of one reference order."""

    features: OrderFeatures | None  # None if nothing was read
    # For each order, the indices in `features` of its excerpt and of the reference's, or None if
    # they are too long to read.
    rows: list[tuple[int, int] | None]

    def gains(self, config: ThoroughConfig) -> np.ndarray:
        """Return how much more fluent each order is than the reference, or NaN if it is unread."""
        if not self.features:
            return np.full(len(self.rows), np.nan)
        fluencies = self.features.fluency(config.decay, config.bonus)
        gains = [fluencies[row[0]] - fluencies[row[1]] if row else np.nan for row in self.rows]
        return np.array(gains)


@dataclass(frozen=True)
class Rereader:
    """The larger language model, with its config, and the direction scorer if one was fitted.

    `units` are the texts of a document's units.
    """

    model: LanguageModel
    settings: ThoroughConfig
    directions: DirectionScorer | None = None

    @classmethod
    def load(cls, config: ThoroughConfig, precision: str, device: str = "auto") -> "Rereader":
        """Load the config's models. The arguments are as for `load_language_model`."""
        model = load_language_model(config.language_model, precision, device, is_large=True)
        if not (config.direction_encoder and config.direction_head):
            return cls(model, config)
        directions = DirectionScorer.load(
            config.direction_encoder, config.direction_head, precision
        )
        return cls(model, config, directions)

    def shortlist(
        self,
        reranker: Reranker,
        units: Sequence[str],
        terms: Terms,
        time_limit: float | None,
        cache: FeatureCache | None = None,
    ) -> Shortlist:
        """Return a wider shortlist than `reranker.shortlist` does, with its best orders reread."""
        shortlist = widen(reranker).shortlist(units, terms, time_limit, cache)
        orders = [result.order for result in shortlist.results]
        old_log_odds = shortlist.log_odds(reranker.settings)
        direction_scores = self.direction_scores(units, orders, old_log_odds, cache)
        log_odds = add_direction_scores(old_log_odds, direction_scores, self.settings)
        contenders = self.contenders(log_odds)
        if len(contenders) > 1:
            best, *others = (orders[i] for i in contenders)
            gains = self.compare(units, best, others, cache=cache).gains(self.settings)
            log_odds = revise(log_odds, contenders, np.append(0, gains), self.settings)
        return replace(shortlist, revisions=shortlist.revisions + (log_odds - old_log_odds))

    def direction_scores(
        self,
        units: Sequence[str],
        orders: list[list[int]],
        log_odds: np.ndarray,
        cache: FeatureCache | None = None,
    ) -> np.ndarray:
        """Return the direction scorer's score of each of the best orders, and NaN for the rest."""
        scores = np.full(len(orders), np.nan)
        if self.directions:
            best = best_indices(log_odds, DIRECTION_K, DIRECTION_MARGIN)
            scores[best] = self.directions.score_orders(units, [orders[i] for i in best], cache)
        return scores

    def contenders(self, log_odds: np.ndarray) -> list[int]:
        """Return the indices of the best candidates within `k` and `margin`, the best first."""
        return best_indices(log_odds, self.settings.k, self.settings.margin)

    def compare(
        self,
        units: Sequence[str],
        reference: list[int],
        orders: Sequence[list[int]],
        context: str = "",
        cache: FeatureCache | None = None,
    ) -> Comparison:
        """Read each order and `reference` where the two differ, after the text `context`.

        `reference` may lack some of the units.
        """
        document = self.model.tokenize_document(units, context)
        max_tokens = min(self.settings.max_tokens, self.model.max_text_tokens)
        excerpts: list[list[int]] = []
        rows: list[tuple[int, int] | None] = []
        for order in orders:
            pair = differing_excerpts(order, reference)
            if not all(each and len(document.tokens_in_order(each)) <= max_tokens for each in pair):
                rows.append(None)
                continue
            rows.append((len(excerpts), len(excerpts) + 1))
            excerpts += pair  # a repeated excerpt costs nothing, since they are read as a trie
        if not excerpts:
            return Comparison(None, rows)
        return Comparison(OrderFeatures.compute(self.model, document, excerpts, cache=cache), rows)


def map_documents(
    function: Callable[[Job], Answer],
    jobs: Iterable[Job],
    reranker: Reranker | None,
    rereader: Rereader | None,
) -> Iterator[Answer]:
    """Yield `function` of each job in order, on the reranker's threads if there is a reranker.

    Thorough mode runs one job at a time, since its model uses all the cores and much memory.
    """
    if reranker and not rereader:
        return reranker.map(function, jobs)
    return map(function, jobs)


def widen(reranker: Reranker) -> Reranker:
    """Return a copy of a reranker whose limits are at least `WIDE_SHORTLIST` and `WIDE_SEARCH`."""
    settings = raise_limits(reranker.settings, WIDE_SHORTLIST)
    if settings.search:
        search = raise_limits(settings.search, WIDE_SEARCH)
        settings = settings.model_copy(update={"search": search})
    return replace(reranker, settings=settings)


def raise_limits(settings: Settings, limits: dict[str, Any]) -> Settings:
    """Return a copy of `settings` in which each of these fields is at least its given value."""
    raised = {name: max(getattr(settings, name), limit) for name, limit in limits.items()}
    return settings.model_copy(update=raised)


def best_indices(log_odds: np.ndarray, k: int, margin: float) -> list[int]:
    """Return the indices of up to `k` log odds within `margin` of the highest, in falling order."""
    ranking = np.argsort(-log_odds, kind="stable")[:k].tolist()
    return [i for i in ranking if log_odds[i] >= log_odds.max() - margin]


def differing_excerpts(*orders: list[int]) -> list[list[int]]:
    """Return the orders without most of the units that they all share at the start and the end."""
    shared_start = shared_prefix_length(orders)
    shared_end = shared_prefix_length([order[shared_start:][::-1] for order in orders])
    start = max(shared_start - UNITS_BEFORE, 0)
    dropped_at_end = max(shared_end - UNITS_AFTER, 0)
    return [order[start : len(order) - dropped_at_end] for order in orders]


def shared_prefix_length(orders: Sequence[list[int]]) -> int:
    """Return how many units all the orders share at their start."""
    is_shared = (len(set(units)) == 1 for units in zip(*orders, strict=False))
    return sum(takewhile(bool, is_shared))


def revise(
    log_odds: np.ndarray, indices: list[int], gains: np.ndarray, config: ThoroughConfig
) -> np.ndarray:
    """Return all the log odds, after the candidates at `indices` were reread with these `gains`.

    Those candidates keep their total probability, and it is redistributed among them. One whose
    gain is NaN was not read, and keeps its own.
    """
    new_log_odds = np.full(len(log_odds), np.nan)
    new_log_odds[indices] = config.prior_weight * log_odds[indices] + config.weight * gains
    return redistribute(log_odds, new_log_odds)


def add_direction_scores(
    log_odds: np.ndarray, scores: np.ndarray, config: ThoroughConfig
) -> np.ndarray:
    """Return the log odds, revised by the result of `Rereader.direction_scores`."""
    return redistribute(log_odds, log_odds + config.direction_weight * scores)


def redistribute(log_odds: np.ndarray, new_log_odds: np.ndarray) -> np.ndarray:
    """Return `new_log_odds` with their old total probability. A NaN keeps its old value."""
    is_new = ~np.isnan(new_log_odds)
    if not is_new.any():
        return log_odds
    shift = np.logaddexp.reduce(log_odds[is_new]) - np.logaddexp.reduce(new_log_odds[is_new])
    return np.where(is_new, new_log_odds + shift, log_odds)
