import numpy as np
import pytest
from scipy.special import softmax

from oracles import all_order_scores, order_score, random_terms
from sentorder import best_order, confidence


@pytest.mark.parametrize("seed", range(60))
def test_equals_brute_force(seed):
    rng = np.random.default_rng(seed)
    size, scale = rng.integers(1, 7), rng.choice([1e-6, 1, 1, 1, 1e6])
    terms = random_terms(rng, size, forbidden=rng.choice([0, 0.15]), whole=rng.random() < 0.3)
    terms = {name: scale * term for name, term in terms.items()}
    scores = {order: s for order, s in all_order_scores(terms).items() if s > -np.inf}
    if not scores:
        with pytest.raises(ValueError, match="forbid every order"):
            confidence(**terms)
        return
    probability = dict(zip(scores, softmax(list(scores.values())), strict=True))
    result = confidence(**terms, k=30)
    assert len(set(map(tuple, result.orders))) == min(30, len(scores))
    found = [order_score(order, **terms) for order in result.orders]
    assert found == pytest.approx(sorted(scores.values(), reverse=True)[:30], abs=1e-9 * scale)
    assert result.probabilities == pytest.approx([probability[tuple(o)] for o in result.orders])
    positions = sum(p * np.eye(size)[:, list(order)] for order, p in probability.items())
    assert result.positions == pytest.approx(positions, abs=1e-7)


def test_is_exact_up_to_sixteen_units_and_absent_beyond():
    terms = random_terms(np.random.default_rng(0), 16, ["precedence", "adjacency"])
    result = confidence(**terms)
    assert result.orders == [best_order(**terms).order]
    assert result.positions.sum(axis=0) == pytest.approx(1)
    assert confidence(first=np.zeros(17)) is None
    assert confidence(first=[]).orders == [[]]


def test_ties_everywhere():
    assert confidence(first=np.zeros(10), k=5).probabilities == pytest.approx([1 / 3628800] * 5)


def test_bad_input():
    with pytest.raises(ValueError, match="NaN"):
        confidence(first=[0, np.nan])
    with pytest.raises(ValueError, match="k must be"):
        confidence(first=[0, 1], k=0)
