"""Fitting the weights and threshold of `check`, on synthetic gains."""

import numpy as np
import pytest

from sentorder.mending.fitting import fit_check_weights
from sentorder.mending.moves import MoveCandidates


def test_fitted_probabilities_are_calibrated_and_false_alarms_have_the_requested_rate():
    rng = np.random.default_rng(0)
    moves = [(0, 2), (1, 3), (3, 0)]
    fix = moves[1]

    def random_passages(count, gain_of_fix=0):
        gains = rng.normal(-1, 2, (count, 3, 3))
        gains[:, 1, 0] += gain_of_fix  # only under the scorer; the other two columns are noise
        return [MoveCandidates(moves, passage_gains, 3) for passage_gains in gains]

    corrupted = [(candidates, fix) for candidates in random_passages(600, 6)]
    weights = fit_check_weights(random_passages(1000), corrupted, false_alarms=15, stage="reranked")
    assert weights.weight < 0.15 * weights.scorer_weight

    def best_suggestions(passages):
        suggestions = [candidates.suggest(weights, ["a"] * 9)[1] for candidates in passages]
        return [ranked_moves[0] for ranked_moves in suggestions if ranked_moves]

    false_alarms = best_suggestions(random_passages(5400))
    detections = best_suggestions(random_passages(600, 6))
    assert 0.008 < len(false_alarms) / 5400 < 0.022
    flagged = false_alarms + detections
    precision = sum((move.sentence, move.to) == fix for move in detections) / len(flagged)
    assert np.mean([move.probability for move in flagged]) == pytest.approx(precision, abs=0.05)


def test_the_judge_gets_a_large_weight_when_only_it_is_informative():
    rng = np.random.default_rng(0)
    moves = [(0, 2), (2, 0)]
    clean_gains, corrupted_gains = rng.normal(-1, 1, (2, 200, 2, 3))
    corrupted_gains[:, 1, 2] += 5
    clean = [MoveCandidates(moves, gains, 2) for gains in clean_gains]
    corrupted = [(MoveCandidates(moves, gains, 2), moves[1]) for gains in corrupted_gains]
    weights = fit_check_weights(clean, corrupted, false_alarms=2, stage="reranked")
    assert weights.judge_weight > 1 > weights.weight
