"""Fit a phrase model. Its weights are fitted on sections that its selector has not seen."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from statistics import median_high

import numpy as np
from scipy.optimize import minimize
from scipy.special import softmax

from sentorder.corpora.records import Source, read_sources
from sentorder.decoding.stopping import each_in_threads
from sentorder.generation.titles.body import Body
from sentorder.generation.titles.phraser import Phraser, candidates, judged
from sentorder.generation.titles.phrasing import BROKEN, FEATURES, Phrasing, vector
from sentorder.generation.titles.prose import prose_of
from sentorder.generation.titles.selection import Selector
from sentorder.generation.titles.training import Examples, folds, quality_of
from sentorder.generation.words import content_words
from sentorder.reranking.language.loading import load_language_model
from sentorder.reranking.settings import RerankSettings

ROUNDS, JUDGED_SECTIONS = 2, 100
# A stem of fewer sections is dropped, which keeps the model small and the corpus out of it.
FEWEST_SECTIONS = 3
# ROUGE cannot tell how a title reads, so the weights are held near ones that read well.
PULL = 0.2
FIRST_WEIGHTS = vector(broken=BROKEN, chance=6, log_chance=0.3, repeated=0.5, starts_chunk=1)
FIRST_WEIGHTS -= vector(cut_modifier=0.5, cut_to_verb=1.5, cut_length=0.5)
FIRST_WEIGHTS -= vector(first_verb=2)
FIRST_CHOICE = np.array([1.0, 0.5, 2.0])
# For the same reason the language model always has a say.
CHOICE_BOUNDS = [(0.0, None), (0.3, None), (None, None)]

Pool = dict[str, Sequence[float] | np.ndarray]  # the features of one section's titles


def train(out: Path, sections: Path, settings: RerankSettings) -> None:
    examples = [(source, Body(prose_of(source.texts[0]))) for source in read_sources(sections)]
    examples = [(source, body) for source, body in examples if body.stems]
    length = max(1, median_high(len(content_words(s.references[0])) for s, _ in examples))
    model = Phraser(fit_selector(examples), length, named(FIRST_WEIGHTS))
    unseen = list(held_out(model, examples))
    titles = [source.references[0] for source, _ in unseen]
    pools: list[Pool] = [{} for _ in unseen]
    for _ in range(ROUNDS):
        for (_, phrasing), title, pool in zip(unseen, titles, pools, strict=True):
            k = min(max(1, len(content_words(title))), model.lengths[-1])
            for found in candidates(model.graph(phrasing), [k]):
                pool.setdefault(found.text, phrasing.features(found.result.order))
        model.weights = named(fit_weights(pools, titles, FIRST_WEIGHTS))
    reader = load_language_model(settings.language_model, settings.precision)

    def judged_pool(source: Source, phrasing: Phrasing) -> Pool:
        listed = candidates(model.graph(phrasing), model.lengths)
        return {found.text: found.features for found in judged(listed, source.texts[0], reader)}

    sample = unseen[:JUDGED_SECTIONS]
    pools = list(each_in_threads(lambda case: judged_pool(*case), sample, reader.threads))
    choice = fit_weights(pools, titles[:JUDGED_SECTIONS], FIRST_CHOICE, CHOICE_BOUNDS)
    model.choice = choice.round(3).tolist()
    card = {"sections": len(examples), "held_out": len(unseen)}
    model.save(out, card | {"language_model": settings.language_model})


def named(weights: np.ndarray) -> dict[str, float]:
    return dict(zip(FEATURES, weights.astype(float).round(3).tolist(), strict=True))


def fit_selector(examples: Examples) -> Selector:
    sources, bodies = zip(*examples, strict=True)
    whole = Selector.fit(bodies, [s.references[0] for s in sources], [s.group for s in sources])
    common = {name: n for name, n in sorted(whole.in_bodies.items()) if n >= FEWEST_SECTIONS}
    in_titles = {name: n for name, n in sorted(whole.in_titles.items()) if name in common}
    return replace(whole, in_bodies=common, in_titles=in_titles)


def held_out(model: Phraser, examples: Examples) -> Iterator[tuple[Source, Phrasing]]:
    for seen, unseen in folds(examples):
        blind = replace(model, selector=fit_selector(seen))
        yield from ((source, blind.phrasing(source.texts[0])) for source, _ in unseen)


def fit_weights(
    pools: Sequence[Pool], titles: Sequence[str], start: np.ndarray, bounds: Sequence | None = None
) -> np.ndarray:
    """Maximise the expected ROUGE of a title drawn from each pool by its weighted features."""
    cases = [
        (np.array(list(pool.values()), float), np.array([quality_of(t, title) for t in pool]))
        for pool, title in zip(pools, titles, strict=True)
    ]

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        total, gradient = PULL * ((weights - start) ** 2).sum() / 2, PULL * (weights - start)
        for features, qualities in cases:
            p = softmax(features @ weights)
            total -= p @ qualities
            gradient -= p * (qualities - p @ qualities) @ features
        return total, gradient

    return minimize(loss, start.astype(float), jac=True, bounds=bounds).x
