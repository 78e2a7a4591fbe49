"""Orders that differ from a given one by where one unit stands."""

import math
import textwrap
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import softmax

from sentorder.decoding.order.costs import score_of
from sentorder.decoding.order.terms import as_terms
from sentorder.decoding.result import Result
from sentorder.mending.settings import CheckWeights
from sentorder.reranking.reranker import Reranker, Shortlist
from sentorder.scoring.scorers import Terms

MOVES_JUDGED, MOVES_SHOWN = 6, 3
# A move that the scorer finds this much worse than leaving alone is not worth the language model.
MARGIN = 2.0
# Two neighbours often read as well either way, so a swap starts with these log odds against it.
SWAP_PENALTY = 3.0
UNLIKELY = 0.05


@dataclass(frozen=True)
class Move:
    sentence: int  # its index now
    to: int  # its index afterwards
    probability: float  # a score: it is a probability only if one passage in ten is faulty
    text: str  # of the sentence
    neighbour: str  # the one that it would go past last

    def __str__(self) -> str:
        goal = f"{'after' if self.to > self.sentence else 'before'} {opening(self.neighbour)}"
        return f"move {opening(self.text)} {goal} (score {self.probability:.2f})"

    def order(self, size: int) -> list[int]:
        return moved(size, self.sentence, self.to)


@dataclass(frozen=True)
class Checked:
    coherence: float  # the chance that nothing is out of place, rather than one unit
    moves: list[Move]  # likeliest first; empty unless the doubt is above the threshold
    truncated: list[int]


def moved(size: int, unit: int, to: int) -> list[int]:
    order = [other for other in range(size) if other != unit]
    order.insert(to, unit)
    return order


def scored(orders: Iterable[list[int]], terms: Terms) -> list[Result]:
    arrays = as_terms(**terms)
    return [Result(order, score_of(np.array(order), *arrays), False) for order in orders]


def penalties(moves: Sequence[tuple[int, int]]) -> np.ndarray:
    return np.array([SWAP_PENALTY * (abs(unit - to) == 1) for unit, to in moves])


@dataclass(frozen=True)
class MoveCandidates:
    """What the likeliest moves would gain, under the scorer, the language model and its judge."""

    moves: list[tuple[int, int]]
    gains: np.ndarray  # a row a move
    possible: int

    @classmethod
    def of(
        cls, units: Sequence[str], terms: Terms, reranker: Reranker | None, context: str = ""
    ) -> "MoveCandidates":
        size = len(units)
        # Two neighbours can be swapped by moving either, which is one move.
        moves = [(i, to) for i in range(size) for to in range(size) if to not in (i, i + 1)]
        given, *others = scored([list(range(size)), *(moved(size, *m) for m in moves)], terms)
        handicaps = penalties(moves)
        others = [replace(o, score=o.score - h) for o, h in zip(others, handicaps, strict=True)]
        ranked = sorted(range(len(moves)), key=lambda m: -others[m].score)
        listed = [given, *(others[m] for m in ranked if others[m].score > -np.inf)]
        shortlist = Shortlist(listed, np.zeros(len(listed)))
        if reranker:
            narrowed = reranker.narrowed(MOVES_JUDGED + 1, MARGIN)
            shortlist = narrowed.weighed(units, iter(listed), context=context) or shortlist
        judge_scores = 0 if shortlist.judge_scores is None else shortlist.judge_scores
        columns = np.broadcast_arrays(shortlist.scores, shortlist.likelihoods, judge_scores)
        features = np.stack(columns, axis=1)
        kept, gains = ranked[: len(features) - 1], features[1:] - features[0]
        gains[:, 0] += handicaps[kept]
        return cls([moves[m] for m in kept], gains, len(moves))

    @property
    def is_reranked(self) -> bool:
        return bool(self.gains[:, 1].any())

    def log_odds(self, belief: CheckWeights) -> np.ndarray:
        """Of leaving the order alone, and then of each move."""
        weights = [belief.scorer_weight, belief.weight, belief.judge_weight]
        each = self.gains @ weights - math.log(self.possible or 1)
        return np.concatenate([[belief.trust], each - penalties(self.moves)])

    def doubt(self, belief: CheckWeights) -> float:
        return min(softmax(self.log_odds(belief))[1:].sum().item(), 1.0)

    def verdict(self, belief: CheckWeights, units: Sequence[str]) -> tuple[float, list[Move]]:
        coherence, *chances = softmax(self.log_odds(belief)).tolist()
        moves = [
            Move(unit, to, chance, units[unit], units[to])
            for (unit, to), chance in zip(self.moves, chances, strict=True)
        ]
        moves = sorted(moves, key=lambda move: -move.probability)[:MOVES_SHOWN]
        shown = [*moves[:1], *(move for move in moves[1:] if move.probability >= UNLIKELY)]
        return coherence, shown if self.doubt(belief) > belief.threshold else []


def opening(text: str) -> str:
    """Return the first words of a text, in quotes."""
    short = textwrap.shorten(text[:200], 36, placeholder="…")
    return f'"{short if len(short) > 1 else text[:35] + "…"}"'
