"""The core of `check`: score each way of moving one unit, and suggest the best moves.

A move is a pair (from, to): the unit's current index, and its index after the move.
"""

import math
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import softmax

from sentorder.decoding.moves import distinct_moves, order_after_move, score_orders
from sentorder.mending.settings import CheckWeights
from sentorder.reranking.reranker import Reranker
from sentorder.reranking.shortlist import Shortlist
from sentorder.reranking.thorough import Rereader
from sentorder.scoring.scorers import Terms

MAX_MOVES_RERANKED = 6
# A move that scores more than this below the current order is not given to the language model.
RERANK_MARGIN = 2.0
# Thorough mode rereads a move unless its log odds are this far below those of changing nothing.
REREAD_MARGIN = 3.0
# Two neighbors often read equally well in either order, so this is taken off a swap's log odds.
SWAP_PENALTY = 3.0
MAX_SUGGESTIONS = 3
MIN_SUGGESTION_PROBABILITY = 0.05  # for every suggestion but the best


@dataclass(frozen=True)
class Move:
    """A suggestion to move one sentence."""

    sentence: int  # its current index
    to: int  # its index after the move
    probability: float  # a score, calibrated for text in which one passage in ten has an error
    text: str  # the sentence itself
    neighbour: str  # the last sentence that it passes, which ends up next to it

    def __str__(self) -> str:
        side = "after" if self.to > self.sentence else "before"
        destination = f"{side} {quote_start(self.neighbour)}"
        return f"move {quote_start(self.text)} {destination} (score {self.probability:.2f})"

    def order(self, size: int) -> list[int]:
        """Return the order of a passage of `size` units after this move."""
        return order_after_move(size, self.sentence, self.to)


@dataclass(frozen=True)
class Checked:
    """The result of `Orderer.check` for one passage."""

    coherence: float  # the estimated probability that no unit is misplaced, rather than one
    moves: list[Move]  # most likely first, and empty unless 1 - coherence exceeds the threshold
    truncated: list[int]  # the indices of the sentences that the model read only in part


@dataclass(frozen=True)
class MoveCandidates:
    """The most promising moves in one passage, and how much each improves on the current order."""

    moves: list[tuple[int, int]]
    gains: np.ndarray  # (moves, 3): the change in the scorer's score, fluency and judge score
    possible_moves: int  # the number of distinct moves, including those that are not candidates
    units: Sequence[str] = ()
    context: str = ""  # the text before the units
    thorough_gains: np.ndarray | None = None  # the change in the larger language model's fluency

    @classmethod
    def from_terms(
        cls, units: Sequence[str], terms: Terms, reranker: Reranker | None, context: str = ""
    ) -> "MoveCandidates":
        """Score every move under `terms`, and have the reranker, if any, read the best few.

        If it reads any moves, only those are candidates. Otherwise every move that the terms allow
        is a candidate, with no gain in fluency or judge score. `terms` are the keyword arguments of
        `best_order`, and `context` is the text before the units.
        """
        size = len(units)
        moves = distinct_moves(size)
        orders = [order_after_move(size, unit, to) for unit, to in moves]
        current, *results = score_orders([list(range(size)), *orders], terms)

        # The swap penalty counts when the moves are ranked and shortlisted.
        penalties = swap_penalties(moves)
        results = [
            replace(result, score=result.score - penalty)
            for result, penalty in zip(results, penalties, strict=True)
        ]
        ranking = sorted(range(len(moves)), key=lambda i: -results[i].score)
        allowed = [current, *(results[i] for i in ranking if results[i].score > -np.inf)]
        shortlist = None
        if reranker:
            move_reranker = reranker.with_shortlist_limits(MAX_MOVES_RERANKED + 1, RERANK_MARGIN)
            shortlist = move_reranker.shortlist_from(units, iter(allowed), context=context)
        if shortlist is None:
            shortlist = Shortlist(allowed, np.zeros(len(allowed)))

        judge_scores = 0 if shortlist.judge_scores is None else shortlist.judge_scores
        columns = np.broadcast_arrays(shortlist.scores, shortlist.fluencies, judge_scores)
        features = np.stack(columns, axis=1)  # the current order is row 0
        gains = features[1:] - features[0]
        shortlisted = ranking[: len(gains)]
        # Take the penalty out again, because `log_odds` applies it after the weights.
        gains[:, 0] += penalties[shortlisted]
        return cls([moves[i] for i in shortlisted], gains, len(moves), units, context)

    @property
    def stage(self) -> str:
        """The field of `CheckConfig` whose weights apply. It says which models read these moves."""
        if self.thorough_gains is not None:
            return "thorough"
        return "reranked" if self.gains[:, 1].any() else "plain"

    def reread(self, rereader: Rereader, weights: CheckWeights) -> "MoveCandidates":
        """Return only the best moves, read by the larger language model too.

        `weights` are those for reranked moves. All the moves are returned unchanged if they were
        not reranked, if none is likely, or if the best one is too long to read.
        """
        if self.stage != "reranked":
            return self
        log_odds = self.log_odds(weights)
        advantages = log_odds[1:] - log_odds[0]
        likely = [i for i in rereader.contenders(advantages) if advantages[i] > -REREAD_MARGIN]
        if not likely:
            return self
        size = len(self.units)
        orders = [order_after_move(size, *self.moves[i]) for i in likely]
        comparison = rereader.compare(self.units, list(range(size)), orders, self.context)
        thorough_gains = comparison.gains(rereader.settings)
        is_read = ~np.isnan(thorough_gains)
        if not is_read[0]:
            return self
        read = np.array(likely)[is_read]
        return replace(
            self,
            moves=[self.moves[i] for i in read],
            gains=self.gains[read],
            thorough_gains=thorough_gains[is_read],
        )

    def log_odds(self, weights: CheckWeights) -> np.ndarray:
        """Return the logits of keeping the current order (index 0), and then of each move."""
        coefficients = [weights.scorer_weight, weights.weight, weights.judge_weight]
        # The prior probability of an error is shared evenly among all possible moves.
        move_logits = self.gains @ coefficients - math.log(self.possible_moves or 1)
        if self.thorough_gains is not None:
            move_logits += weights.thorough_weight * self.thorough_gains
        return np.concatenate([[weights.trust], move_logits - swap_penalties(self.moves)])

    def error_probability(self, weights: CheckWeights) -> float:
        """Return the estimated probability that one of the moves is needed: 1 - coherence."""
        return min(softmax(self.log_odds(weights))[1:].sum().item(), 1.0)

    def suggest(self, weights: CheckWeights, units: Sequence[str]) -> tuple[float, list[Move]]:
        """Return the passage's coherence and, if it is flagged, the best moves.

        It is flagged if `error_probability` exceeds `weights.threshold`. Otherwise the list is
        empty.
        """
        coherence, *probabilities = softmax(self.log_odds(weights)).tolist()
        is_flagged = self.error_probability(weights) > weights.threshold
        if not is_flagged:
            return coherence, []
        moves = [
            Move(unit, to, probability, units[unit], units[to])
            for (unit, to), probability in zip(self.moves, probabilities, strict=True)
        ]
        moves.sort(key=lambda move: -move.probability)
        runners_up = moves[1:MAX_SUGGESTIONS]
        likely = [move for move in runners_up if move.probability >= MIN_SUGGESTION_PROBABILITY]
        return coherence, moves[:1] + likely


def swap_penalties(moves: Sequence[tuple[int, int]]) -> np.ndarray:
    """Return `SWAP_PENALTY` for each move that swaps two neighbors, and 0 for the others."""
    return np.array([SWAP_PENALTY if abs(unit - to) == 1 else 0.0 for unit, to in moves])


def quote_start(text: str) -> str:
    """Return the first words of a text in quotes, shortened to 36 characters."""
    start = textwrap.shorten(text[:200], 36, placeholder="…")
    if start == "…":  # not even the first word fits, so cut it
        start = text[:35] + "…"
    return f'"{start}"'
