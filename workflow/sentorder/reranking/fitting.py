"""The reranker's weights and the size of its shortlist, from documents of known order."""

from collections.abc import Sequence
from itertools import product
from statistics import fmean
from typing import Any

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax

from sentorder.reranking.reranker import Shortlist
from sentorder.reranking.settings import Rerank, Reranking

# A shorter list is taken if it gets no more than this many points fewer documents right.
TOLERANCE = 0.5
Example = tuple[Shortlist, list[int]]  # with the right order


def widest(choices: Reranking) -> Rerank:
    return Rerank(
        language_model=choices.language_model,
        k=max(choices.ks),
        margin=max(choices.margins),
        max_tokens=choices.max_tokens,
    )


def fit(examples: Sequence[Example], choices: Reranking) -> tuple[Rerank, list[dict[str, Any]]]:
    """Return the settings, and what each size of list did. The lists were made under `widest`."""
    tried, rows = [], []
    for k, margin in product(choices.ks, choices.margins):
        settings = widest(choices).model_copy(update={"k": k, "margin": margin})
        cut = [(shortlist.cut(settings), gold) for shortlist, gold in examples]
        tried.append(settings := with_weights(cut, settings))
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


def with_weights(examples: Sequence[Example], settings: Rerank) -> Rerank:
    """Maximise the likelihood of the right order, in the lists that hold it."""
    cases = [
        (np.stack([shortlist.scores, shortlist.likelihoods], axis=1), rank)
        for shortlist, gold in examples
        for rank, result in enumerate(shortlist.results)
        if result.order == gold
    ]
    usual = np.array([settings.scorer_weight, settings.weight])

    def loss(weights: np.ndarray) -> float:
        # The pull towards the defaults matters only where there are a handful of documents.
        pull = ((weights - usual) ** 2).sum()
        return pull - sum(log_softmax(features @ weights)[rank] for features, rank in cases)

    scorer_weight, weight = minimize(loss, usual, bounds=[(0, 10)] * 2).x.tolist()
    return settings.model_copy(update={"scorer_weight": scorer_weight, "weight": weight})
