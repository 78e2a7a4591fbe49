"""Ordering under the constraints `first`, `last`, `before` and `keep`."""

import random
from itertools import pairwise, permutations

import numpy as np
import pytest
from scipy.special import softmax

from oracles import order_score
from samples import recipes
from sentorder import best_order
from sentorder.support.errors import InputError


def satisfies(order, first=None, last=None, before=(), keep=()):
    pairs = [*before, *pairwise(keep)]
    has_right_ends = first in (None, order[0]) and last in (None, order[-1])
    return has_right_ends and all(order.index(i) < order.index(j) for i, j in pairs)


def random_constraints(rng, size):
    units = range(size)
    constraints = {
        "first": rng.choice(units),
        "last": rng.choice(units),
        "before": [rng.sample(units, 2) for _ in range(rng.randint(1, 2))],
        "keep": rng.sample(units, rng.randint(2, 3)),
    }
    return {name: value for name, value in constraints.items() if rng.random() < 0.45}


@pytest.mark.parametrize("seed", range(40))
def test_constrained_orders_match_brute_force(weak, reranked, seed):
    rng = random.Random(seed)
    (document,) = recipes(1, seed, sizes=[3, 4, 5])
    rng.shuffle(document)
    constraints = random_constraints(rng, len(document))
    orders = map(list, permutations(range(len(document))))
    allowed = [order for order in orders if satisfies(order, **constraints)]
    if not allowed:
        with pytest.raises(InputError, match="make a cycle"):
            weak.order(document, **constraints)
        return

    scores = np.array([order_score(order, **weak.scores(document)) for order in allowed])
    result = weak.order(document, **constraints)
    assert result.order == allowed[scores.argmax()]
    assert result.optimal
    assert result.confidence == pytest.approx(softmax(scores).max())

    language_model = reranked.reranker.model
    text = language_model.tokenize_document(document)
    log_likelihoods = language_model.log_likelihoods(
        [text.tokens_in_order(order) for order in allowed]
    )
    expected = allowed[(scores + log_likelihoods / 2).argmax()]
    assert reranked.order(document, **constraints).order == expected


def test_a_constraint_may_reverse_two_duplicate_sentences(weak):
    assert weak.order(["mix .", "bake .", "mix ."], first=2, last=0).order == [2, 1, 0]


def test_constraints_are_satisfied_even_when_the_search_times_out(weak):
    document = [sentence for steps in recipes(5, 0, sizes=[12]) for sentence in steps]
    constraints = {"first": 31, "last": 4, "keep": list(range(59, 35, -1)), "before": [(36, 7)]}
    assert satisfies(weak.order(document, 0, **constraints).order, **constraints)


@pytest.mark.parametrize(
    ("constraints", "message"),
    [
        ({"first": 3}, "unit 3, but there are 3 units, counted from 0"),
        ({"last": -1}, "unit -1"),
        ({"keep": ["a", 1]}, "unit 'a'"),
        ({"before": [1, 2]}, "pairs of indices"),
        ({"before": [(1, 1)]}, r"1 before 1 \(before\)"),
        ({"before": [(2, 0)], "keep": [0, 1, 2]}, r"1 before 2 \(keep\), 2 before 0 \(before\)"),
    ],
)
def test_the_error_for_a_bad_constraint_says_what_is_wrong(weak, constraints, message):
    with pytest.raises(InputError, match=message):
        weak.order(["a", "b", "c"], **constraints)


def test_scores_give_the_order_before_reranking(weak, reranked):
    for document in recipes(5, 2):
        assert best_order(**reranked.scores(document)).order == weak.order(document).order
