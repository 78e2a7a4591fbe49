"""One document's candidate orders with their scores, and the choice among them."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import softmax

from sentorder.decoding.confidence import Confidence, confidence
from sentorder.decoding.result import Result
from sentorder.reranking.features import OrderFeatures
from sentorder.reranking.settings import RerankerConfig
from sentorder.scoring.scorers import Terms


@dataclass(frozen=True)
class Shortlist:
    """Candidate orders, each with its scorer's score, its fluency and its judge score."""

    results: list[Result]  # the candidates, with the scorer's best first
    fluencies: np.ndarray  # zeros if the language model did not read all the candidates
    features: OrderFeatures | None = None  # what the fluencies were computed from
    judge_scores: np.ndarray | None = None  # None if there is no judge
    revisions: np.ndarray | float = 0.0  # what a search or thorough mode adds to the log odds

    @property
    def scores(self) -> np.ndarray:
        """The scorer's score of each candidate."""
        return np.array([result.score for result in self.results])

    def log_odds(self, config: RerankerConfig) -> np.ndarray:
        """Return each candidate's unnormalized log probability: the weighted sum of its scores."""
        log_odds = config.scorer_weight * self.scores + config.weight * self.fluencies
        log_odds += self.revisions
        if self.judge_scores is None:
            return log_odds
        return log_odds + config.judge_weight * self.judge_scores

    def recompute_fluencies(self, config: RerankerConfig) -> "Shortlist":
        """Return this shortlist under the `decay` and `bonus` of `config`, if it has `features`."""
        if not self.features:
            return self
        return replace(self, fluencies=self.features.fluency(config.decay, config.bonus))

    def truncate(self, config: RerankerConfig) -> "Shortlist":
        """Return the candidates within the `k` and `margin` of `config`, without `features`."""
        scores = self.scores
        within_margin = int((scores >= scores[0] - config.margin).sum())
        size = min(config.k, within_margin)
        judge_scores = None if self.judge_scores is None else self.judge_scores[:size]
        return Shortlist(self.results[:size], self.fluencies[:size], None, judge_scores)

    def choose_order(self, config: RerankerConfig) -> Result:
        """Return the candidate with the highest log odds.

        It is marked optimal only if it is also the scorer's proved best, and no search timed out.
        """
        rank = int(self.log_odds(config).argmax())
        chosen = self.results[rank]
        timed_out = any(result.timed_out for result in self.results)
        is_optimal = chosen.optimal and rank == 0 and not timed_out
        return Result(chosen.order, chosen.score, is_optimal, None, timed_out)

    def confidence(self, terms: Terms, config: RerankerConfig, k: int = 1) -> Confidence | None:
        """Return the `k` most probable orders after reranking, and each unit's likely positions.

        The candidates keep the total probability that the scorer gives them, and share it by their
        log odds. Every other order keeps its own. Return None if the scorer has no confidence to
        give, as for a long document.
        """
        candidates = [result.order for result in self.results]
        prior = confidence(**terms, k=len(candidates) + k)
        if not prior:
            return None
        scores = self.scores
        old_probabilities = prior.probabilities[0] * np.exp(scores - scores[0])
        new_probabilities = old_probabilities.sum() * softmax(self.log_odds(config))
        positions = prior.positions.copy()
        for order, change in zip(candidates, new_probabilities - old_probabilities, strict=True):
            positions[order, range(len(order))] += change
        ranked = list(zip(candidates, new_probabilities.tolist(), strict=True))
        for order, probability in zip(prior.orders, prior.probabilities, strict=True):
            if order not in candidates:
                ranked.append((order, probability))
        ranked.sort(key=lambda pair: -pair[1])
        orders, probabilities = zip(*ranked[:k], strict=True)
        return Confidence(list(orders), [min(p, 1.0) for p in probabilities], positions.clip(0, 1))
