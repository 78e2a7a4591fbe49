"""Orders that differ from a given one by where one unit stands."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from sentorder.decoding.order.costs import score_of
from sentorder.decoding.order.terms import as_terms
from sentorder.decoding.result import Result
from sentorder.mending.settings import Belief
from sentorder.reranking.reranker import Reranker, Shortlist, Terms
from sentorder.text.sentences import opening

MOVES_JUDGED, MOVES_SHOWN = 8, 3
# A move that the scorer finds this much worse than leaving alone is not worth the language model.
MARGIN = 3.0
# Gaps are few, so they can afford more. On dev data, 2 loses the right gap in 3%, and 4 in 0.3%.
GAP_MARGIN = 4.0
UNLIKELY = 0.05


@dataclass(frozen=True)
class Move:
    sentence: int  # its index now
    to: int  # its index afterwards
    probability: float
    text: str  # of the sentence
    neighbour: str  # the one that it would go past last

    def __str__(self) -> str:
        goal = f"{'after' if self.to > self.sentence else 'before'} {opening(self.neighbour)}"
        return f"move {opening(self.text)} {goal} ({self.probability:.0%})"

    def order(self, size: int) -> list[int]:
        return moved(size, self.sentence, self.to)


@dataclass(frozen=True)
class Checked:
    coherence: float  # the chance that nothing is out of place, rather than one unit
    moves: list[Move]  # likeliest first; empty unless coherence is below a half
    truncated: list[int]


@dataclass(frozen=True)
class Insertion:
    position: int  # the index of the new unit afterwards
    probabilities: list[float]  # of each position
    sentences: list[str]  # with the new one
    truncated: list[int]  # indices into those


def moved(size: int, unit: int, to: int) -> list[int]:
    order = [other for other in range(size) if other != unit]
    order.insert(to, unit)
    return order


def scored(orders: Iterable[list[int]], terms: Terms) -> list[Result]:
    arrays = as_terms(**terms)
    return [Result(order, score_of(np.array(order), *arrays), False) for order in orders]


@dataclass(frozen=True)
class Evidence:
    """What the likeliest moves would gain, under the scorer and under the language model."""

    moves: list[tuple[int, int]]
    gains: np.ndarray  # a row a move
    possible: int

    @classmethod
    def of(cls, units: Sequence[str], terms: Terms, reranker: Reranker | None) -> "Evidence":
        size = len(units)
        # Two neighbours can be swapped by moving either, which is one move.
        moves = [(i, to) for i in range(size) for to in range(size) if to not in (i, i + 1)]
        given, *others = scored([list(range(size)), *(moved(size, *m) for m in moves)], terms)
        ranked = sorted(range(len(moves)), key=lambda m: -others[m].score)
        listed = [given, *(others[m] for m in ranked if others[m].score > -np.inf)]
        shortlist = Shortlist(listed, np.zeros(len(listed)))
        if reranker:
            judged = reranker.narrowed(MOVES_JUDGED + 1, MARGIN).judge(units, iter(listed))
            shortlist = judged or shortlist
        features = np.stack([shortlist.scores, shortlist.likelihoods], axis=1)
        return cls(
            [moves[m] for m in ranked[: len(features) - 1]], features[1:] - features[0], len(moves)
        )

    @property
    def is_judged(self) -> bool:
        return bool(self.gains[:, 1].any())

    def log_odds(self, belief: Belief) -> np.ndarray:
        """Of leaving the order alone, and then of each move. Beforehand, all moves are alike."""
        each = self.gains @ [belief.scorer_weight, belief.weight] - math.log(self.possible or 1)
        return np.concatenate([[belief.trust], each])

    def verdict(self, belief: Belief, units: Sequence[str]) -> tuple[float, list[Move]]:
        coherence, *chances = softmax(self.log_odds(belief)).tolist()
        moves = [
            Move(unit, to, chance, units[unit], units[to])
            for (unit, to), chance in zip(self.moves, chances, strict=True)
        ]
        moves = sorted(moves, key=lambda move: -move.probability)[:MOVES_SHOWN]
        shown = [*moves[:1], *(move for move in moves[1:] if move.probability >= UNLIKELY)]
        return coherence, shown if coherence < 0.5 else []


def gap_probabilities(units: Sequence[str], terms: Terms, reranker: Reranker | None) -> np.ndarray:
    """Return the chance of each place for the last unit, with the others as they stand."""
    new = len(units) - 1
    results = scored((moved(new + 1, new, gap) for gap in range(new + 1)), terms)
    chances = softmax([result.score for result in results])
    ranked = sorted(results, key=lambda result: -result.score)
    if reranker:
        reranker = reranker.narrowed(len(ranked), max(reranker.settings.margin, GAP_MARGIN))
    if reranker and (shortlist := reranker.judge(units, iter(ranked))):
        gaps = [result.order.index(new) for result in shortlist.results]
        chances[gaps] = chances[gaps].sum() * softmax(shortlist.log_odds(reranker.settings))
    return chances
