"""The metrics of `sentorder.evaluate`."""

from itertools import combinations

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from sentorder import evaluate

PERMUTATIONS = st.integers(2, 8).flatmap(lambda n: st.permutations(range(n)))


@given(PERMUTATIONS)
def test_tau_and_lcs_match_their_definitions(order):
    size = len(order)
    metrics = evaluate([order])
    increasing_lengths = [
        length
        for length in range(size + 1)
        for subsequence in combinations(order, length)
        if sorted(subsequence) == list(subsequence)
    ]
    assert metrics["lcs"] == pytest.approx(100 * max(increasing_lengths) / size)
    assert metrics["tau"] == pytest.approx(stats.kendalltau(order, range(size)).statistic)


def test_each_metric_is_either_pooled_or_averaged_over_documents():
    metrics = evaluate([[0, 1], [2, 0, 1, 3], [0], []])
    assert metrics == pytest.approx(
        {"pmr": 50, "acc": 50, "acc_macro": 62.5, "tau": 2 / 3, "rouge_s": 500 / 7, "lcs": 500 / 6}
        | {"first": 50, "last": 100, "window_1": 500 / 6, "window_2": 100, "window_3": 100}
        | {"documents": 2, "skipped": 2}
    )


def test_explicit_gold_orders_may_use_any_hashable_units():
    assert evaluate([[2, 0, 1], "ba"], gold=[[2, 0, 1], "ab"]) == evaluate([[0, 1, 2], [1, 0]])


@pytest.mark.parametrize(
    ("predicted", "gold", "message"),
    [
        ([[0, 0]], None, "order 0 is not a permutation"),
        ([[0, 1]], [[0, 1], [1, 0]], "1 orders but 2"),
        ([["a", "a"]], [["a", "a"]], "repeats a unit"),
        ([[0]], None, "no document"),
    ],
)
def test_invalid_orders_raise_a_value_error(predicted, gold, message):
    with pytest.raises(ValueError, match=message):
        evaluate(predicted, gold)
