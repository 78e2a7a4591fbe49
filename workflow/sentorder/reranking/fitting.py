"""The reranker's weights and the size of its shortlist, from documents of known order."""

from collections.abc import Sequence
from itertools import product
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from sentorder.corpora.documents import Document, read_documents
from sentorder.decoding.pairwise.joint import joint_terms
from sentorder.decoding.pairwise.problem import JOINT_TERMS
from sentorder.models.card import copy_model
from sentorder.reranking.judge import language_model_facts
from sentorder.reranking.language.loading import load_language_model
from sentorder.reranking.reranker import Reranker, Shortlist
from sentorder.reranking.settings import RerankerConfig, RerankSettings
from sentorder.scoring.loading import load_scorer
from sentorder.scoring.scorers import Terms
from sentorder.scoring.scores import DocumentScores
from sentorder.scoring.stage import score_documents
from sentorder.support.progress import tracked

# A shorter list is taken if it gets no more than this many points fewer documents right.
TOLERANCE = 0.5
TIME_LIMIT = 10.0
# The fit is pulled towards these, which matters only where there are a handful of documents.
WEIGHTS = {"scorer_weight": 1.0, "weight": 0.5}
USUAL = WEIGHTS | {"decay": 0.2, "bonus": 2.5}
Example = tuple[Shortlist, list[int]]  # with the right order


def fit_reranker(out: Path, model: Path, splits: Path, choices: RerankSettings) -> None:
    """Write a copy of `model` whose card says how to rerank."""
    documents = read_documents(splits / "dev.parquet")[: choices.max_dev_documents]
    scores = score_documents(load_scorer(model, choices.precision), documents)
    language_model = load_language_model(choices.language_model, choices.precision)
    reranker = Reranker(language_model, widest(choices))

    def example_of(number: int) -> Example:
        return example(reranker, *as_scored(documents[number], scores[number]))

    found = reranker.map(example_of, range(len(documents)))
    examples = list(tracked(found, "Reranking", len(documents), "documents"))
    settings, tried = fit(examples, choices)
    facts = {"rerank": settings.model_dump(), "rerank_on_dev": tried}
    copy_model(out, model, facts | language_model_facts(choices.language_model))


def as_scored(document: Document, scored: DocumentScores) -> tuple[list[str], Terms, list[int]]:
    """Return the units in the scorer's numbering, their terms, and the right order."""
    given = {name: scored.terms[name] for name in JOINT_TERMS if name in scored.terms}
    weight = float(scored.terms.get("precedence_weight", 1))
    terms = joint_terms(expit(scored.terms["precedence"].astype(float)), weight, **given)
    return (
        [document.sentences[i] for i in scored.positions],
        terms,
        scored.positions.argsort().tolist(),
    )


def widest(choices: RerankSettings) -> RerankerConfig:
    return RerankerConfig(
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


def fit(
    examples: Sequence[Example], choices: RerankSettings
) -> tuple[RerankerConfig, list[dict[str, Any]]]:
    """Return the settings, and what each size of list did. The lists were made under `widest`."""
    shaped = with_weights(examples, widest(choices), USUAL)
    examples = [(shortlist.reweighed(shaped), gold) for shortlist, gold in examples]
    return best_size(examples, shaped, choices, WEIGHTS)


def best_size(
    examples: Sequence[Example],
    shaped: RerankerConfig,
    choices: RerankSettings,
    weights: dict[str, float],
) -> tuple[RerankerConfig, list[dict[str, Any]]]:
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


def with_weights(
    examples: Sequence[Example], settings: RerankerConfig, usual: dict[str, float]
) -> RerankerConfig:
    """Fit the settings in `usual`, by the likelihood of the right order in lists that hold it."""
    cases = [
        (shortlist, rank)
        for shortlist, gold in examples
        for rank, result in enumerate(shortlist.results)
        if result.order == gold
    ]
    start = np.array([*usual.values()])

    def under(values: np.ndarray) -> RerankerConfig:
        return settings.model_copy(update=dict(zip(usual, values.tolist(), strict=True)))

    def loss(values: np.ndarray) -> float:
        tried = under(values)
        odds = ((each.reweighed(tried).log_odds(tried), rank) for each, rank in cases)
        return ((values - start) ** 2).sum() + sum(np.logaddexp.reduce(o) - o[r] for o, r in odds)

    return under(minimize(loss, start, bounds=[(0, 10)] * len(usual)).x)
