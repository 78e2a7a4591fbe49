"""Bootstrap intervals and paired tests, against SciPy's implementations."""

import numpy as np
import pytest
from scipy import stats

from sentorder.evaluation.significance import bootstrap_interval, paired_differences, paired_test


def as_fractions(numerators, denominators=1):
    """Return the fractions of a single metric, with the shape (documents, 2, 1)."""
    fractions = np.stack(np.broadcast_arrays(numerators, denominators), axis=1)
    return fractions[..., None].astype(float)


def test_the_bootstrap_interval_agrees_with_scipy():
    rng = np.random.default_rng(0)
    sizes = rng.integers(2, 20, 500)
    correct = rng.binomial(sizes, 0.4)
    expected = stats.bootstrap(
        (correct, sizes),
        lambda a, b, axis: a.sum(axis) / b.sum(axis),
        paired=True,
        method="percentile",
        rng=rng,
    )
    ends = bootstrap_interval(as_fractions(correct, sizes), 10000, 0)[:, 0]
    assert ends == pytest.approx(expected.confidence_interval, abs=0.001)


def test_the_p_value_agrees_with_the_exact_test():
    system, baseline = np.random.default_rng(1).normal([[0.8], [0]], 1, (2, 12))
    exact = stats.permutation_test((system - baseline,), np.mean, permutation_type="samples")
    gains = paired_differences(as_fractions(system), as_fractions(baseline))
    _, _, (p,) = paired_test(gains, 40000, 0)
    assert p == pytest.approx(exact.pvalue, abs=0.005)
    _, _, (p_against_itself,) = paired_test(paired_differences(gains, gains), 200, 0)
    assert p_against_itself == 1


def test_the_exact_p_value_is_five_percent_at_both_ends_of_the_paired_interval():
    gains = np.random.default_rng(1).normal(0.8, 1, 12)
    (low,), (high,), _ = paired_test(as_fractions(gains), 40000, 0)
    for end in (low, high):
        exact = stats.permutation_test((gains - end,), np.mean, permutation_type="samples")
        assert exact.pvalue == pytest.approx(0.05, abs=0.005)


@pytest.mark.parametrize("documents", [1, 4, 7, 400])
def test_the_paired_interval_excludes_zero_exactly_when_p_is_significant(documents):
    for differing in range(min(documents, 9) + 1):
        gains = (np.arange(documents) < differing) / 3
        (low,), (high,), (p,) = paired_test(as_fractions(gains), 2000, 0)
        assert low <= gains.mean() + 1e-9
        assert high >= gains.mean() - 1e-9
        # The sign test needs six differing documents to reach 0.05, since 2 / 2**6 is about 0.03.
        assert (low > 0) == (p < 0.05) == (differing > 5)
