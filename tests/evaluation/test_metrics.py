from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from sentorder import evaluate
from sentorder.evaluation.significance import difference, interval, paired_test

orders = st.integers(2, 8).flatmap(lambda n: st.permutations(range(n)))


@given(orders)
def test_tau_and_lcs_against_their_definitions(order):
    size, metrics = len(order), evaluate([order])
    increasing = [
        k for k in range(size + 1) for s in combinations(order, k) if sorted(s) == list(s)
    ]
    assert metrics["lcs"] == pytest.approx(100 * max(increasing) / size)
    assert metrics["tau"] == pytest.approx(stats.kendalltau(order, range(size)).statistic)


def test_what_is_pooled_and_what_is_averaged():
    metrics = evaluate([[0, 1], [2, 0, 1, 3], [0], []])
    assert metrics == pytest.approx(
        {"pmr": 50, "acc": 50, "acc_macro": 62.5, "tau": 2 / 3, "rouge_s": 500 / 7, "lcs": 500 / 6}
        | {"first": 50, "last": 100, "window_1": 500 / 6, "window_2": 100, "window_3": 100}
        | {"documents": 2, "skipped": 2}
    )


def test_gold_orders():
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
def test_bad_input(predicted, gold, message):
    with pytest.raises(ValueError, match=message):
        evaluate(predicted, gold)


def as_fractions(numerators, denominators=1):
    return np.stack(np.broadcast_arrays(numerators, denominators), axis=1)[..., None].astype(float)


def test_interval_agrees_with_scipy():
    rng = np.random.default_rng(0)
    sizes = rng.integers(2, 20, 500)
    right = rng.binomial(sizes, 0.4)
    theirs = stats.bootstrap(
        (right, sizes),
        lambda a, b, axis: a.sum(axis) / b.sum(axis),
        paired=True,
        method="percentile",
        rng=rng,
    )
    ours = interval(as_fractions(right, sizes), 10000, 0)[:, 0]
    assert ours == pytest.approx(theirs.confidence_interval, abs=0.001)


def test_p_value_agrees_with_the_exact_test():
    ours, theirs = np.random.default_rng(1).normal([[0.8], [0]], 1, (2, 12))
    exact = stats.permutation_test((ours - theirs,), np.mean, permutation_type="samples")
    gains = difference(as_fractions(ours), as_fractions(theirs))
    assert paired_test(gains, 40000, 0)[2][0] == pytest.approx(exact.pvalue, abs=0.005)
    assert paired_test(difference(gains, gains), 200, 0)[2][0] == 1


def test_the_interval_of_a_gain_is_what_the_exact_test_does_not_reject():
    gains = np.random.default_rng(1).normal(0.8, 1, 12)
    (low,), (high,), _ = paired_test(as_fractions(gains), 40000, 0)
    for end in (low, high):
        exact = stats.permutation_test((gains - end,), np.mean, permutation_type="samples")
        assert exact.pvalue == pytest.approx(0.05, abs=0.005)


@pytest.mark.parametrize("documents", [1, 4, 7, 400])
def test_an_interval_excludes_no_gain_just_where_p_is_small(documents):
    for differing in range(min(documents, 9) + 1):
        gains = (np.arange(documents) < differing) / 3
        (low,), (high,), (p,) = paired_test(as_fractions(gains), 2000, 0)
        assert low <= gains.mean() + 1e-9 and gains.mean() - 1e-9 <= high
        assert (low > 0) == (p < 0.05) == (differing > 5)  # the sign test's 2 / 2**6
