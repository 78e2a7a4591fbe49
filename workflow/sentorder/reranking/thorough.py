"""Thorough mode: a larger language model rereads the best candidates if the reranker is unsure."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import takewhile
from typing import Any

import numpy as np

from sentorder.reranking.features import FeatureCache, OrderFeatures
from sentorder.reranking.language import load_language_model
from sentorder.reranking.language.model import LanguageModel
from sentorder.reranking.reranker import Answer, Job, Reranker
from sentorder.reranking.settings import ThoroughConfig
from sentorder.reranking.shortlist import Shortlist
from sentorder.scoring.scorers import Terms

# The reranker's shortlist is at least this large. On dev documents, that raises the share whose
# gold order is among the best six from 53% to 59%, for twice the tokens.
WIDE_SHORTLIST: dict[str, Any] = {"k": 40, "margin": 4.0, "max_tokens": 2560}
# Two orders are read only where they differ, with this many of the units that they share.
UNITS_BEFORE = 3
UNITS_AFTER = 2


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
    """The larger language model, with its config. `units` are the texts of a document's units."""

    model: LanguageModel
    settings: ThoroughConfig

    @classmethod
    def load(cls, config: ThoroughConfig, precision: str, device: str = "auto") -> "Rereader":
        """Load the config's language model, as `load_language_model` does."""
        model = load_language_model(config.language_model, precision, device, is_large=True)
        return cls(model, config)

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
        log_odds = shortlist.log_odds(reranker.settings)
        contenders = self.contenders(log_odds)
        if len(contenders) < 2:
            return shortlist
        best, *others = (shortlist.results[i].order for i in contenders)
        gains = self.compare(units, best, others, cache=cache).gains(self.settings)
        revised = revise(log_odds, contenders, np.append(0, gains), self.settings)
        return replace(shortlist, revisions=revised - log_odds)

    def contenders(self, log_odds: np.ndarray) -> list[int]:
        """Return the indices of the best candidates within `k` and `margin`, the best first."""
        ranking = np.argsort(-log_odds, kind="stable")[: self.settings.k].tolist()
        min_log_odds = log_odds.max() - self.settings.margin
        return [i for i in ranking if log_odds[i] >= min_log_odds]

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
    """Return a copy of a reranker that reads in full a shortlist of at least `WIDE_SHORTLIST`."""
    settings = reranker.settings
    limits = {name: max(getattr(settings, name), limit) for name, limit in WIDE_SHORTLIST.items()}
    return replace(reranker, settings=settings.model_copy(update=limits | {"search": None}))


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
    log_odds: np.ndarray, indices: Sequence[int], gains: np.ndarray, config: ThoroughConfig
) -> np.ndarray:
    """Return all the log odds, after the candidates at `indices` were reread with these `gains`.

    Those candidates keep their total probability, and it is redistributed among them. One whose
    gain is NaN was not read, and keeps its own.
    """
    is_read = ~np.isnan(gains)
    read = np.array(indices)[is_read]
    new_log_odds = config.prior_weight * log_odds[read] + config.weight * gains[is_read]
    revised = log_odds.copy()
    revised[read] = new_log_odds - np.logaddexp.reduce(new_log_odds)
    revised[read] += np.logaddexp.reduce(log_odds[read])
    return revised
