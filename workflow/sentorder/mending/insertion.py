"""Where a new unit belongs among others that stay as they are, and whether it does at all."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from sentorder.mending.moves import moved, scored
from sentorder.reranking.language.model import LanguageModel
from sentorder.reranking.reranker import Reranker, Terms

# Gaps are few, so they can afford a wide margin. On dev data, 2 loses the right gap in 3%, and 4
# in 0.3%.
GAP_MARGIN = 4.0
UNITS_BEFORE, UNITS_AFTER = 3, 2
# In nats. A unit of the same text seldom gains under 7, and one on another subject mostly loses.
LEAST_GAIN = 3.0


@dataclass(frozen=True)
class Insertion:
    position: int  # the index of the new unit afterwards
    probabilities: list[float]  # of each position, if it belongs at all
    sentences: list[str]  # with the new one
    truncated: list[int]  # indices into those
    belongs: bool | None  # None where no language model can tell


def belongs_at(gap: int, units: Sequence[str], model: LanguageModel) -> bool | None:
    """Say whether the last unit and its neighbours there are likelier together than apart."""
    before, after = units[:-1][max(gap - UNITS_BEFORE, 0) : gap], units[:-1][gap:][:UNITS_AFTER]
    if not (size := len(before) + len(after)):
        return None
    text = model.text_of([*before, *after, units[-1]])
    texts = list(map(text.in_order, (moved(size + 1, size, len(before)), range(size), [size])))
    if len(texts[0]) > model.longest:
        return None
    together, without, alone = model.log_likelihoods(texts)
    return bool(together - without - alone > LEAST_GAIN)


def gap_probabilities(units: Sequence[str], terms: Terms, reranker: Reranker | None) -> np.ndarray:
    """Return the chance of each place for the last unit, with the others as they stand."""
    new = len(units) - 1
    results = scored((moved(new + 1, new, gap) for gap in range(new + 1)), terms)
    chances = softmax([result.score for result in results])
    ranked = sorted(results, key=lambda result: -result.score)
    if reranker:
        reranker = reranker.narrowed(len(ranked), max(reranker.settings.margin, GAP_MARGIN))
    if reranker and (shortlist := reranker.weighed(units, iter(ranked))):
        gaps = [result.order.index(new) for result in shortlist.results]
        chances[gaps] = chances[gaps].sum() * softmax(shortlist.log_odds(reranker.settings))
    return chances
