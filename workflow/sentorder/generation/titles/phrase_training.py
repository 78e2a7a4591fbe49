"""The train stage of the phrase model.

Its weights are fitted by maximizing expected ROUGE, on sections that were held out from the stem
selector that scores them.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from statistics import median_high

import numpy as np
from scipy.optimize import minimize
from scipy.special import softmax

from sentorder.corpora.sources import Source, read_sources
from sentorder.decoding.stopping import map_in_threads
from sentorder.generation.titles.body import Body
from sentorder.generation.titles.phrase_graph import (
    BREAK_WEIGHT,
    FEATURE_NAMES,
    FeatureGraph,
    feature_vector,
)
from sentorder.generation.titles.phrase_model import (
    PhraseModel,
    add_log_likelihoods,
    list_candidates,
)
from sentorder.generation.titles.prose import strip_non_prose
from sentorder.generation.titles.selection import StemSelector
from sentorder.generation.titles.training import Examples, cross_validation_folds, title_rouge
from sentorder.generation.words import content_words
from sentorder.reranking.language import load_language_model
from sentorder.reranking.settings import RerankSettings

TRAINING_ROUNDS = 2
MAX_RERANKED_SECTIONS = 100
# A stem in fewer sections is dropped, which keeps the model small and the corpus's text out of it.
MIN_SECTIONS_PER_STEM = 3
# ROUGE cannot tell whether a title reads well. The initial weights give readable titles, so an L2
# penalty of this strength keeps the fitted weights near them.
REGULARIZATION = 0.2
INITIAL_GRAPH_WEIGHTS = feature_vector(
    broken=BREAK_WEIGHT,
    chance=6,
    log_chance=0.3,
    repeated=0.5,
    starts_chunk=1,
    cut_modifier=-0.5,
    cut_to_verb=-1.5,
    cut_length=-0.5,
    first_verb=-2,
)
# The initial weights and (minimum, maximum) bounds for path score, log likelihood and length. The
# log likelihood has a minimum weight, because it measures the readability that ROUGE misses.
INITIAL_CHOICE_WEIGHTS = np.array([1.0, 0.5, 2.0])
CHOICE_WEIGHT_BOUNDS = [(0.0, None), (0.3, None), (None, None)]

# One section's candidate titles, each with its features.
CandidatePool = dict[str, Sequence[float] | np.ndarray]
HeldOutSection = tuple[Source, FeatureGraph]


def train(out: Path, sections_file: Path, settings: RerankSettings) -> None:
    """Fit a phrase model on the sections that have prose, and save it to `out`."""
    sources = read_sources(sections_file)
    examples = [(source, Body(strip_non_prose(source.texts[0]))) for source in sources]
    examples = [(source, body) for source, body in examples if body.stems]
    title_lengths = [len(content_words(source.references[0])) for source, _ in examples]
    default_length = max(1, median_high(title_lengths))
    model = PhraseModel(
        fit_selector(examples), default_length, weights_by_name(INITIAL_GRAPH_WEIGHTS)
    )
    held_out = list(held_out_graphs(model, examples))
    fit_graph_weights(model, held_out)
    fit_choice_weights(model, held_out[:MAX_RERANKED_SECTIONS], settings)
    card = {
        "sections": len(examples),
        "held_out": len(held_out),
        "language_model": settings.language_model,
    }
    model.save(out, card)


def fit_graph_weights(model: PhraseModel, held_out: list[HeldOutSection]) -> None:
    """Fit `model.weights`, which score the paths of a phrase graph, in place.

    Each round adds the best paths under the current weights to each section's pool of candidates,
    and fits the weights again on all candidates so far.
    """
    references = [source.references[0] for source, _ in held_out]
    pools: list[CandidatePool] = [{} for _ in held_out]
    for _ in range(TRAINING_ROUNDS):
        for (_, graph), reference, pool in zip(held_out, references, pools, strict=True):
            k = min(max(1, len(content_words(reference))), model.candidate_lengths[-1])
            for candidate in list_candidates(model.apply_weights(graph), [k]):
                pool.setdefault(candidate.text, graph.path_features(candidate.result.order))
        weights = maximize_expected_rouge(pools, references, INITIAL_GRAPH_WEIGHTS)
        model.weights = weights_by_name(weights)


def fit_choice_weights(
    model: PhraseModel, held_out: list[HeldOutSection], settings: RerankSettings
) -> None:
    """Fit `model.choice`, the weights that pick the final title among the candidates, in place.

    This loads the language model, and runs it on the candidates of each section.
    """
    language_model = load_language_model(settings.language_model, settings.precision)

    def scored_pool(section: HeldOutSection) -> CandidatePool:
        source, graph = section
        candidates = list_candidates(model.apply_weights(graph), model.candidate_lengths)
        candidates = add_log_likelihoods(candidates, source.texts[0], language_model)
        return {candidate.text: candidate.features for candidate in candidates}

    pools = list(map_in_threads(scored_pool, held_out, language_model.threads))
    references = [source.references[0] for source, _ in held_out]
    weights = maximize_expected_rouge(
        pools, references, INITIAL_CHOICE_WEIGHTS, CHOICE_WEIGHT_BOUNDS
    )
    model.choice = weights.round(3).tolist()


def weights_by_name(weights: np.ndarray) -> dict[str, float]:
    """Return a weight vector as a map from FEATURE_NAMES, to three decimal places."""
    return dict(zip(FEATURE_NAMES, weights.astype(float).round(3).tolist(), strict=True))


def fit_selector(examples: Examples) -> StemSelector:
    """Fit a stem selector, and drop the counts of rare stems from it."""
    selector = StemSelector.fit(
        bodies=[body for _, body in examples],
        titles=[source.references[0] for source, _ in examples],
        groups=[source.group for source, _ in examples],
    )
    in_bodies = {
        term: count
        for term, count in sorted(selector.in_bodies.items())
        if count >= MIN_SECTIONS_PER_STEM
    }
    in_titles = {
        term: count for term, count in sorted(selector.in_titles.items()) if term in in_bodies
    }
    return replace(selector, in_bodies=in_bodies, in_titles=in_titles)


def held_out_graphs(model: PhraseModel, examples: Examples) -> Iterator[HeldOutSection]:
    """Yield each held-out section, with its feature graph from a selector fitted without it."""
    for training, held_out in cross_validation_folds(examples):
        fold_model = replace(model, selector=fit_selector(training))
        for source, _ in held_out:
            yield source, fold_model.feature_graph(source.texts[0])


def maximize_expected_rouge(
    pools: Sequence[CandidatePool],
    references: Sequence[str],
    initial_weights: np.ndarray,
    bounds: Sequence | None = None,
) -> np.ndarray:
    """Return the weights that maximize expected `title_rouge`, regularized toward the initial ones.

    The expectation is over a softmax of the weighted features of each pool's candidates.
    """
    training_examples = []
    for pool, reference in zip(pools, references, strict=True):
        features = np.array(list(pool.values()), float)
        rouges = np.array([title_rouge(text, reference) for text in pool])
        training_examples.append((features, rouges))

    def loss_and_gradient(weights: np.ndarray) -> tuple[float, np.ndarray]:
        loss = REGULARIZATION * ((weights - initial_weights) ** 2).sum() / 2
        gradient = REGULARIZATION * (weights - initial_weights)
        for features, rouges in training_examples:
            probabilities = softmax(features @ weights)
            expected_rouge = probabilities @ rouges
            loss -= expected_rouge
            gradient -= (probabilities * (rouges - expected_rouge)) @ features
        return loss, gradient

    return minimize(loss_and_gradient, initial_weights.astype(float), jac=True, bounds=bounds).x
