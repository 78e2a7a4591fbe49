"""`Orderer.check`: the candidate moves, and when they are suggested."""

from itertools import permutations

import numpy as np
import pytest

from oracles import order_score
from samples import CORRUPTED_RECIPE, RECIPE, recipes
from sentorder import Orderer
from sentorder.mending.moves import MoveCandidates
from sentorder.mending.settings import CheckWeights
from sentorder.support.errors import InputError


def is_sorted_but_for_one_unit(order):
    for removed in order:
        rest = [unit for unit in order if unit != removed]
        if rest == sorted(rest):
            return True
    return False


def test_check_passes_clean_text_and_finds_a_moved_sentence(tiny_model, reranked):
    trained = Orderer.load(tiny_model)
    for model in (trained, reranked):
        clean = model.check(RECIPE)
        assert clean.coherence > 0.9
        assert clean.moves == []

    corrupted = trained.check(CORRUPTED_RECIPE)
    assert (corrupted.moves[0].sentence, corrupted.moves[0].to) == (1, 4)
    assert corrupted.coherence < 0.5
    assert corrupted.coherence + sum(move.probability for move in corrupted.moves) <= 1 + 1e-9
    assert [trained.check(units).coherence for units in ([], RECIPE[:1])] == [1, 1]


def test_the_candidates_are_every_order_one_move_away_exactly_once(weak):
    (document,) = recipes(1, 0, sizes=[5])
    terms = weak.scores(document)
    unchanged, *other_orders = permutations(range(5))
    one_move_away = filter(is_sorted_but_for_one_unit, other_orders)
    gains = [
        order_score(order, **terms) - order_score(unchanged, **terms) for order in one_move_away
    ]
    assert sorted(weak.move_candidates(document).gains[:, 0]) == pytest.approx(sorted(gains))


def test_a_swap_of_neighbors_needs_more_evidence_than_a_longer_move():
    gains = np.array([[8.0, 5.0, 0.0]])
    swap = MoveCandidates([(1, 0)], gains, 4)
    longer_move = MoveCandidates([(2, 0)], gains, 4)
    assert swap.error_probability(CheckWeights()) < 0.5
    assert longer_move.error_probability(CheckWeights()) > 0.5


def test_the_threshold_changes_the_suggestions_but_not_the_coherence(tiny_model):
    model = Orderer.load(tiny_model)
    never_flagged = model.check(RECIPE, threshold=1)
    always_flagged = model.check(RECIPE, threshold=0)
    assert not never_flagged.moves
    assert always_flagged.moves
    assert never_flagged.coherence == always_flagged.coherence
    with pytest.raises(InputError, match="from 0 to 1"):
        model.check(RECIPE, threshold=50)


def test_check_uses_the_context_before_the_passage(prefers_repeats):
    units = ["a b c", "d e f", "oven is hot"]
    assert not prefers_repeats.check(units, context="we begin").moves
    best_move = prefers_repeats.check(units, context="oven is hot").moves[0]
    assert best_move.order(3)[0] == 2
