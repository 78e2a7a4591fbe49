import numpy as np
import pytest

from sentorder.report.verdicts import Verdict


@pytest.mark.parametrize(
    ("theirs", "low", "high", "verdict"),
    [
        (5.2, 4.0, 6.0, "holds, matches"),
        (5.2, 0.5, 3.0, "holds, smaller"),
        (5.2, 5.3, 6.0, "holds, larger"),
        (5.2, 0.5, 9.0, "holds, size inconclusive"),
        (5.2, 0.0, 3.0, "inconclusive, smaller"),
        (5.2, -1.0, 6.0, "inconclusive"),
        (5.2, -np.inf, np.inf, "inconclusive"),
        (5.2, -3.0, -0.1, "fails, smaller"),
        (None, 0.1, 3.0, "holds"),
    ],
)
def test_a_gain_gets_a_direction_and_a_size(theirs, low, high, verdict):
    assert Verdict("", "", theirs=theirs, low=low, high=high).as_gain().verdict == verdict


def test_a_rounded_figure_is_not_excluded_by_less_than_its_rounding():
    verdict = Verdict("", "", theirs=0.02, low=0.022, high=0.028)
    assert [verdict.as_gain(rounding=r).size for r in (0, 0.01)] == ["larger", "matches"]
    assert verdict.as_gain(slack=0.01).size == "inconclusive"


@pytest.mark.parametrize(
    ("low", "high", "verdict"),
    [(24.9, 33.8, "inconclusive"), (31, 33.8, "matches"), (13, 15, "smaller")],
)
def test_a_level_matches_only_if_the_interval_is_narrow(low, high, verdict):
    assert Verdict("", "", theirs=32.6, low=low, high=high).with_size(2).verdict == verdict


def test_an_unbounded_interval_is_described_in_words():
    verdict = Verdict("", "", ours=0.5, low=-np.inf, high=np.inf, number_format="+.1f")
    assert verdict.cells()[-1].text == "+0.5 (too few cases for an interval)"
