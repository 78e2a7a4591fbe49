"""`best_orders`, both from its table of subsets and by Lawler's method."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from oracles import all_order_scores, order_score, random_terms
from sentorder import best_order, best_orders
from sentorder.decoding import best_orders as best_orders_module


def brute_force_scores(terms):
    """Return the scores of all allowed orders, best first."""
    scores = all_order_scores(terms).values()
    return sorted((score for score in scores if score > -np.inf), reverse=True)


@pytest.mark.parametrize("max_table_units", [16, 0])
@given(st.integers(0, 10**6), st.integers(1, 6), st.sampled_from([0.0, 0.15]), st.booleans())
def test_scores_match_brute_force(max_table_units, seed, size, forbidden_share, integers):
    rng = np.random.default_rng(seed)
    terms = random_terms(rng, size, forbidden_share=forbidden_share, integers=integers)
    expected = brute_force_scores(terms)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(best_orders_module, "MAX_TABLE_UNITS", max_table_units)
        if not expected:
            with pytest.raises(ValueError, match="forbid every order"):
                best_orders(**terms, k=30)
            return
        results = best_orders(**terms, k=30)
    assert [r.score for r in results] == pytest.approx(expected[:30])
    assert [order_score(r.order, **terms) for r in results] == pytest.approx(expected[:30])
    assert len({tuple(r.order) for r in results}) == len(results)
    assert all(r.optimal and not r.timed_out for r in results)


def test_known_runners_up_are_found_for_more_units_than_the_table_holds():
    # Each inversion costs 10, except for three between neighbors, which cost 1, 2 and 4.
    precedence = np.triu(np.full((24, 24), 10.0), 1)
    precedence[[3, 11, 20], [4, 12, 21]] = 1, 2, 4
    shuffle = np.random.default_rng(0).permutation(24)
    results = best_orders(precedence[np.ix_(shuffle, shuffle)], k=8)
    assert [results[0].score - r.score for r in results] == list(range(8))
    assert all(r.optimal for r in results)


def test_orders_after_the_time_limit_are_distinct_and_not_marked_optimal():
    terms = random_terms(np.random.default_rng(0), 40, ["precedence", "adjacency"])
    results = best_orders(**terms, k=5, time_limit=0)
    assert len({tuple(r.order) for r in results}) == 5
    assert all(sorted(r.order) == list(range(40)) for r in results)
    assert all(r.timed_out and not r.optimal for r in results)
    assert [r.score for r in results] == sorted((r.score for r in results), reverse=True)


def test_every_order_is_still_listed_after_the_time_limit(monkeypatch):
    monkeypatch.setattr(best_orders_module, "MAX_TABLE_UNITS", 0)
    terms = random_terms(np.random.default_rng(0), 4, ["precedence", "adjacency"])
    results = best_orders(**terms, k=30, time_limit=0)
    assert [r.score for r in results] == pytest.approx(brute_force_scores(terms))


def test_zero_units_give_one_empty_order():
    assert [r.order for r in best_orders(np.zeros((0, 0)), k=3)] == [[]]


def test_the_first_result_equals_best_order():
    assert best_orders(first=[1, 2])[0] == best_order(first=[1, 2])


def test_k_must_be_positive():
    with pytest.raises(ValueError, match="k must be"):
        best_orders(first=[1, 2], k=0)
