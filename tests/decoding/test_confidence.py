"""The probabilities and marginals that `confidence` returns."""

import math

import numpy as np
import pytest
from scipy.special import softmax

from oracles import all_order_scores, order_score, random_terms
from sentorder import best_order, confidence


@pytest.mark.parametrize("seed", range(60))
def test_orders_probabilities_and_marginals_match_brute_force(seed):
    rng = np.random.default_rng(seed)
    size = rng.integers(1, 7)
    scale = rng.choice([1e-6, 1, 1, 1, 1e6])
    forbidden_share = rng.choice([0, 0.15])
    integers = rng.random() < 0.3
    terms = random_terms(rng, size, forbidden_share=forbidden_share, integers=integers)
    terms = {name: scale * term for name, term in terms.items()}
    scores = {order: score for order, score in all_order_scores(terms).items() if score > -np.inf}
    if not scores:
        with pytest.raises(ValueError, match="forbid every order"):
            confidence(**terms)
        return
    probability = dict(zip(scores, softmax(list(scores.values())), strict=True))
    result = confidence(**terms, k=30)
    assert len(set(map(tuple, result.orders))) == min(30, len(scores))
    returned_scores = [order_score(order, **terms) for order in result.orders]
    best_scores = sorted(scores.values(), reverse=True)[:30]
    assert returned_scores == pytest.approx(best_scores, abs=1e-9 * scale)
    expected_probabilities = [probability[tuple(order)] for order in result.orders]
    assert result.probabilities == pytest.approx(expected_probabilities)
    positions = sum(p * np.eye(size)[:, list(order)] for order, p in probability.items())
    assert result.positions == pytest.approx(positions, abs=1e-7)


def test_confidence_is_exact_up_to_sixteen_units_and_none_for_more():
    terms = random_terms(np.random.default_rng(0), 16, ["precedence", "adjacency"])
    result = confidence(**terms)
    assert result.orders == [best_order(**terms).order]
    assert result.positions.sum(axis=0) == pytest.approx(1)
    assert confidence(first=np.zeros(17)) is None
    assert confidence(first=[]).orders == [[]]


def test_all_orders_are_equally_probable_when_all_scores_tie():
    result = confidence(first=np.zeros(10), k=5)
    assert result.probabilities == pytest.approx([1 / math.factorial(10)] * 5)


def test_invalid_input_raises_an_error_that_names_the_cause():
    with pytest.raises(ValueError, match="NaN"):
        confidence(first=[0, np.nan])
    with pytest.raises(ValueError, match="k must be"):
        confidence(first=[0, 1], k=0)
