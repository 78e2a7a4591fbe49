"""The stage that fits a reranker's config on dev documents.

The weights and the fluency's parameters maximize the likelihood of the gold orders. Then `k` and
`margin` are chosen by a grid search. Training a judge reuses that search.
"""

from collections.abc import Callable, Sequence
from itertools import product
from pathlib import Path
from statistics import fmean
from typing import Any, TypeVar

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from sentorder.corpora.documents import Document, read_documents
from sentorder.decoding.pairwise.joint import joint_terms
from sentorder.decoding.pairwise.problem import JOINT_TERMS
from sentorder.models.card import copy_model, read_card, write_card
from sentorder.reranking.judge import (
    JUDGE_CONFIG_FIELDS,
    copy_judge,
    language_model_identity,
    load_reranker,
    read_config_and_judge,
    reranker_card_entries,
)
from sentorder.reranking.language import load_language_model
from sentorder.reranking.reranker import Reranker
from sentorder.reranking.settings import RerankerConfig, RerankSettings
from sentorder.reranking.shortlist import Shortlist
from sentorder.scoring.loading import load_scorer
from sentorder.scoring.scorers import Scorer, Terms
from sentorder.scoring.scores import DocumentScores
from sentorder.scoring.stage import score_documents
from sentorder.support.progress import track_progress
from sentorder.support.schema import SettingsModel

SEARCH_TIME_LIMIT = 10.0  # in seconds, for listing one document's candidates
# A shorter shortlist is preferred if its perfect match ratio (PMR) is within this many percentage
# points of the best.
PMR_TOLERANCE = 0.5
# The fit is regularized toward these values, which matters only with a handful of documents.
PRIOR_WEIGHTS = {"scorer_weight": 1.0, "weight": 0.5}
PRIOR_WEIGHTS_WITH_JUDGE = PRIOR_WEIGHTS | {"judge_weight": 1.0}
PRIOR_FLUENCY_PARAMETERS = {"decay": 0.2, "bonus": 2.5}
# The shortlist of a longer document seldom has its gold order, so it says little about the weights.
MAX_DEV_UNITS = 10

DevExample = tuple[Shortlist, list[int]]  # a document's shortlist, and its gold order
Config = TypeVar("Config", bound=SettingsModel)


def fit_reranker(
    out: Path, model: Path, splits: Path, settings: RerankSettings, start: Path | None = None
) -> None:
    """Fit a reranker on the dev split, and write a copy of `model` whose card has its config.

    `start` is the model that `model` was fine-tuned from. If it has a judge for the language model
    of `settings`, the copy keeps that judge.
    """
    documents = read_documents(splits / "dev.parquet")
    overrides = settings.model_dump(include={"language_model", "max_tokens"})
    start_config, judge = read_config_and_judge(start, overrides) if start else (None, None)
    if start and start_config and judge:
        entries = reranker_card_entries(start)
        entries["rerank"] |= overrides
        copy_model(out, model, entries)
        copy_judge(start, out)
        prior_weights = start_config.model_dump(include=set(PRIOR_WEIGHTS_WITH_JUDGE))
        refit_reranker(out, documents, settings, prior_weights)
        return
    scorer = load_scorer(model, settings.precision)
    language_model = load_language_model(settings.language_model, settings.precision)
    reranker = Reranker(language_model, largest_shortlist_config(settings))
    examples = make_dev_examples(reranker, scorer, documents[: settings.max_dev_documents])
    config, trials = fit_config(examples, settings)
    card_updates = {"rerank": settings.apply_to(config).model_dump(), "rerank_on_dev": trials}
    copy_model(out, model, card_updates | language_model_identity(settings.language_model))


def refit_reranker(
    model: Path,
    documents: list[Document],
    settings: RerankSettings,
    prior_weights: dict[str, float],
    device: str = "auto",
) -> None:
    """Fit the weights and the shortlist size that go with a model's judge, and store them with it.

    The weights are regularized toward `prior_weights`.
    """
    reranker = load_reranker(model, {}, settings.precision, device)
    reranker = reranker.with_shortlist_limits(**largest_shortlist(settings))
    documents = [document for document in documents if len(document.sentences) <= MAX_DEV_UNITS]
    scorer = load_scorer(model, settings.precision, device)
    examples = make_dev_examples(reranker, scorer, documents[: settings.max_dev_documents])
    config, trials = search_shortlist_size(examples, reranker.settings, settings, prior_weights)
    config = settings.apply_to(config)
    card = read_card(model)
    card["judge"] |= {"rerank": config.model_dump(include=JUDGE_CONFIG_FIELDS), "on_dev": trials}
    write_card(model, card)


def largest_shortlist(settings: RerankSettings) -> dict[str, Any]:
    """Return the limits of the shortlist that contains all the others that `settings` allow."""
    limits = {"k": max(settings.ks), "margin": max(settings.margins)}
    return limits | {"max_tokens": settings.max_tokens}


def largest_shortlist_config(settings: RerankSettings) -> RerankerConfig:
    """Return the default config, with the language model of `settings` and its largest limits."""
    return RerankerConfig(language_model=settings.language_model, **largest_shortlist(settings))


def reranking_inputs(
    document: Document, scores: DocumentScores
) -> tuple[list[str], Terms, list[int]]:
    """Return a document's units, decoder terms and gold order, all in the numbering of `scores`."""
    units = [document.sentences[i] for i in scores.positions]
    precedence_probabilities = expit(scores.terms["precedence"].astype(float))
    precedence_weight = float(scores.terms.get("precedence_weight", 1))
    other_terms = {name: scores.terms[name] for name in JOINT_TERMS if name in scores.terms}
    terms = joint_terms(precedence_probabilities, precedence_weight, **other_terms)
    return units, terms, scores.positions.argsort().tolist()


def make_dev_examples(
    reranker: Reranker, scorer: Scorer, documents: list[Document]
) -> list[DevExample]:
    """Score the documents, and return the result of `make_dev_example` for each.

    Links are scored only with a judge. Without one, their weight is a share of that being fitted.
    """
    scores = score_documents(scorer, documents)

    def example_at(index: int) -> DevExample:
        units, terms, gold_order = reranking_inputs(documents[index], scores[index])
        if reranker.judge is not None:
            terms = reranker.add_link_scores(units, terms)
        return make_dev_example(reranker, units, terms, gold_order)

    pending = reranker.map(example_at, range(len(documents)))
    return list(track_progress(pending, "Reranking", len(documents), "documents"))


def make_dev_example(
    reranker: Reranker, units: Sequence[str], terms: Terms, gold_order: list[int]
) -> DevExample:
    """Return a document's shortlist with its gold order.

    A shortlist that lacks the gold order is wrong under any weights, so the language model is not
    run on it.
    """
    candidates = reranker.candidates(units, terms, SEARCH_TIME_LIMIT)
    shortlist = None
    if any(candidate.order == gold_order for candidate in candidates):
        shortlist = reranker.shortlist_from(units, iter(candidates))
    if shortlist is None:
        shortlist = Shortlist(candidates, np.zeros(len(candidates)))
    return shortlist, gold_order


def fit_config(
    examples: Sequence[DevExample], settings: RerankSettings
) -> tuple[RerankerConfig, list[dict[str, Any]]]:
    """Return the fitted reranker config, and a row for each shortlist size that was tried.

    The fluency's `decay` and `bonus` are fitted first, and `search_shortlist_size` does the rest.
    The examples must have been made under `largest_shortlist_config`.
    """
    prior = PRIOR_WEIGHTS | PRIOR_FLUENCY_PARAMETERS
    config = fit_parameters(examples, largest_shortlist_config(settings), prior)
    examples = [(shortlist.recompute_fluencies(config), gold) for shortlist, gold in examples]
    return search_shortlist_size(examples, config, settings, PRIOR_WEIGHTS)


def search_shortlist_size(
    examples: Sequence[DevExample],
    base_config: RerankerConfig,
    settings: RerankSettings,
    prior_weights: dict[str, float],
) -> tuple[RerankerConfig, list[dict[str, Any]]]:
    """Try every `k` and `margin` of `settings`, fitting the weights in `prior_weights` for each.

    Return the config with the shortest shortlists whose PMR is close to the best. Also return a row
    for each trial, with its mean number of `orders` and its `pmr`.
    """
    configs = []
    trials = []
    for k, margin in product(settings.ks, settings.margins):
        config = base_config.model_copy(update={"k": k, "margin": margin})
        truncated = [(shortlist.truncate(config), gold) for shortlist, gold in examples]
        config = fit_parameters(truncated, config, prior_weights)
        mean_size = fmean(len(shortlist.results) for shortlist, _ in truncated)
        is_correct = [shortlist.choose_order(config).order == gold for shortlist, gold in truncated]
        configs.append(config)
        trials.append(
            {"k": k, "margin": margin, "orders": mean_size, "pmr": 100 * fmean(is_correct)}
        )
    min_pmr = max(trial["pmr"] for trial in trials) - PMR_TOLERANCE
    acceptable = [i for i, trial in enumerate(trials) if trial["pmr"] >= min_pmr]
    chosen = min(acceptable, key=lambda i: trials[i]["orders"])
    return configs[chosen], trials


def fit_parameters(
    examples: Sequence[DevExample], config: RerankerConfig, prior: dict[str, float]
) -> RerankerConfig:
    """Return `config` with the fields in `prior` fitted, by the likelihood of the gold orders.

    Shortlists that lack their gold order are ignored.
    """
    gold_ranks = [
        (shortlist, rank)
        for shortlist, gold_order in examples
        for rank, result in enumerate(shortlist.results)
        if result.order == gold_order
    ]

    def cross_entropy(trial_config: RerankerConfig) -> float:
        total = 0.0
        for shortlist, rank in gold_ranks:
            log_odds = shortlist.recompute_fluencies(trial_config).log_odds(trial_config)
            total += np.logaddexp.reduce(log_odds) - log_odds[rank]
        return total

    return fit_fields(config, prior, cross_entropy)


def fit_fields(config: Config, prior: dict[str, float], loss: Callable[[Config], float]) -> Config:
    """Return the copy of `config` that minimizes `loss`, changing only the fields in `prior`.

    The fit starts from the values in `prior`, has an L2 penalty toward them, and keeps each field
    between 0 and 10.
    """
    prior_values = np.array(list(prior.values()))

    def config_with(values: np.ndarray) -> Config:
        return config.model_copy(update=dict(zip(prior, values.tolist(), strict=True)))

    def penalized_loss(values: np.ndarray) -> float:
        return ((values - prior_values) ** 2).sum() + loss(config_with(values))

    solution = minimize(penalized_loss, prior_values, bounds=[(0, 10)] * len(prior))
    return config_with(solution.x)
