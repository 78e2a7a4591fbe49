"""The reranker's weights and the size of its shortlist, from documents of known order."""

from collections.abc import Sequence
from itertools import product
from statistics import fmean
from typing import Any

import numpy as np
from scipy.optimize import minimize

from sentorder.reranking.reranker import Reranker, Shortlist, Terms
from sentorder.reranking.settings import Rerank, Reranking

# A shorter list is taken if it gets no more than this many points fewer documents right.
TOLERANCE = 0.5
TIME_LIMIT = 10.0
# The fit is pulled towards these, which matters only where there are a handful of documents.
WEIGHTS = {"scorer_weight": 1.0, "weight": 0.5}
USUAL = WEIGHTS | {"decay": 0.2, "bonus": 2.5}
Example = tuple[Shortlist, list[int]]  # with the right order


def widest(choices: Reranking) -> Rerank:
    return Rerank(
        language_model=choices.language_model,
        k=max(choices.ks),
        margin=max(choices.margins),
        max_tokens=choices.max_tokens,
    )


def example(reranker: Reranker, units: Sequence[str], terms: Terms, gold: list[int]) -> Example:
    """A list that lacks the right order is wrong under any weights, so it is not read."""
    results = reranker.candidates(units, terms, TIME_LIMIT)
    judged = any(r.order == gold for r in results) and reranker.weighed(units, iter(results))
    return judged or Shortlist(results, np.zeros(len(results))), gold


def fit(examples: Sequence[Example], choices: Reranking) -> tuple[Rerank, list[dict[str, Any]]]:
    """Return the settings, and what each size of list did. The lists were made under `widest`."""
    shaped = with_weights(examples, widest(choices), USUAL)
    examples = [(shortlist.reweighed(shaped), gold) for shortlist, gold in examples]
    return best_size(examples, shaped, choices, WEIGHTS)


def best_size(
    examples: Sequence[Example], shaped: Rerank, choices: Reranking, weights: dict[str, float]
) -> tuple[Rerank, list[dict[str, Any]]]:
    tried, rows = [], []
    for k, margin in product(choices.ks, choices.margins):
        settings = shaped.model_copy(update={"k": k, "margin": margin})
        cut = [(shortlist.cut(settings), gold) for shortlist, gold in examples]
        tried.append(settings := with_weights(cut, settings, weights))
        rows.append(
            {
                "k": k,
                "margin": margin,
                "orders": fmean(len(shortlist.results) for shortlist, _ in cut),
                "pmr": 100 * fmean(each.choice(settings).order == gold for each, gold in cut),
            }
        )
    enough = max(row["pmr"] for row in rows) - TOLERANCE
    chosen = min(range(len(rows)), key=lambda i: (rows[i]["pmr"] < enough, rows[i]["orders"]))
    return tried[chosen], rows


def with_weights(examples: Sequence[Example], settings: Rerank, usual: dict[str, float]) -> Rerank:
    """Fit the settings in `usual`, by the likelihood of the right order in lists that hold it."""
    cases = [
        (shortlist, rank)
        for shortlist, gold in examples
        for rank, result in enumerate(shortlist.results)
        if result.order == gold
    ]
    start = np.array([*usual.values()])

    def under(values: np.ndarray) -> Rerank:
        return settings.model_copy(update=dict(zip(usual, values.tolist(), strict=True)))

    def loss(values: np.ndarray) -> float:
        tried = under(values)
        odds = ((each.reweighed(tried).log_odds(tried), rank) for each, rank in cases)
        return ((values - start) ** 2).sum() + sum(np.logaddexp.reduce(o) - o[r] for o, r in odds)

    return under(minimize(loss, start, bounds=[(0, 10)] * len(usual)).x)
