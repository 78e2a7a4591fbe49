"""`Orderer.insert`: the probability of each gap, and whether the new unit belongs."""

from dataclasses import replace

import pytest

from samples import RECIPE

NEW_STEP = RECIPE[2]
OTHER_STEPS = [*RECIPE[:2], *RECIPE[3:]]


def test_gap_probabilities_match_ordering_with_the_other_units_kept_in_order(weak, reranked):
    for model in (weak, reranked):
        result = model.insert(OTHER_STEPS, NEW_STEP)
        expected = model.order([*OTHER_STEPS, NEW_STEP], keep=range(4)).positions[4]
        assert result.probabilities == pytest.approx(expected, abs=1e-5)
    assert result.position == 2
    assert result.sentences[2] == NEW_STEP
    assert reranked.insert([], NEW_STEP).probabilities == [1]
    numbered = [f"{number}. {sentence}" for number, sentence in enumerate(OTHER_STEPS, 1)]
    assert reranked.insert(numbered, NEW_STEP).probabilities == result.probabilities


def test_insert_reranks_gaps_beyond_the_rerankers_own_margin(weak, reranked):
    narrow = replace(reranked, reranker=reranked.reranker.with_shortlist_limits(2, 1e-6))
    result = narrow.insert(OTHER_STEPS, NEW_STEP)
    assert result.position == 2
    assert max(result.probabilities) > max(weak.insert(OTHER_STEPS, NEW_STEP).probabilities) + 0.1


def test_insert_says_whether_the_unit_belongs_at_all(prefers_repeats, weak):
    units = ["mix the dough", "bake the dough"]
    assert prefers_repeats.insert(units, "dough rises").belongs is True
    assert prefers_repeats.insert(units, "rates rose").belongs is False
    assert weak.insert(units, "rates rose").belongs is None
    assert prefers_repeats.insert([], "rates rose").belongs is None
