"""`best_order`, `best_order_batch`, and the exact methods behind them."""

import math
from itertools import combinations

import numpy as np
import pytest

from benchmarks.optima import published_instances
from oracles import TERMS, all_order_scores, order_score, random_terms
from sentorder import best_order, best_order_batch
from sentorder.decoding.order import prefixes
from sentorder.decoding.order.assignment import reduced_costs, solve_by_assignments
from sentorder.decoding.order.branch_and_cut import branch_and_cut
from sentorder.decoding.order.costs import cost_of, make_costs
from sentorder.decoding.order.local_search import improve_order
from sentorder.decoding.order.solver import solve_large
from sentorder.decoding.order.subsets import solve_by_subsets
from sentorder.decoding.order.terms import as_terms


def varied_terms(seed, size_range, names=None):
    """Return terms of a random size, sometimes with ties or forbidden choices."""
    rng = np.random.default_rng(seed)
    forbidden_share = rng.choice([0, 0, 0.05, 0.3])
    size = rng.integers(*size_range)
    integers = rng.random() < 0.3
    return random_terms(rng, size, names, forbidden_share, integers)


def noisy_chain_terms(seed, size, names):
    """Return random terms whose precedence favors the order 0, 1, 2, and so on."""
    terms = random_terms(np.random.default_rng(seed), size, names)
    if "precedence" in terms:
        terms["precedence"] += np.triu(np.ones((size, size)))
    return terms


def cost_matrices(terms):
    before, step, _ = make_costs(*as_terms(**terms))
    return before, step


@pytest.mark.parametrize("seed", range(150))
def test_best_order_matches_brute_force(seed):
    terms = varied_terms(seed, (1, 8))
    best = max(all_order_scores(terms).values())
    if best == -np.inf:
        with pytest.raises(ValueError, match="forbid every order"):
            best_order(**terms)
        return
    result = best_order(**terms)
    assert (result.optimal, result.gap, result.timed_out) == (True, 0, False)
    assert result.score == pytest.approx(best)
    assert order_score(result.order, **terms) == pytest.approx(best)


@pytest.mark.parametrize("method", [branch_and_cut, solve_large])
@pytest.mark.parametrize("seed", range(60))
def test_methods_for_large_problems_match_dynamic_programming(method, seed):
    before, step = cost_matrices(varied_terms(seed, (2, 10)))
    solution = method(before, step, math.inf)
    assert solution.gap == 0
    assert solution.cost == pytest.approx(solve_by_subsets(before, step)[1], abs=1e-9)


@pytest.mark.parametrize("seed", range(60))
def test_assignment_search_matches_dynamic_programming(seed):
    before, step = cost_matrices(varied_terms(seed, (2, 13), TERMS[1:]))
    order, cost, finished = solve_by_assignments(step, 10**6)
    assert finished
    assert cost == pytest.approx(solve_by_subsets(before, step)[1], abs=1e-9)
    assert cost == np.inf or cost_of(order, before, step) == pytest.approx(cost)


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("seed", range(60))
def test_prefix_search_gives_a_valid_lower_bound_with_a_narrow_beam(seed, monkeypatch):
    monkeypatch.setattr(prefixes, "BEAM_WIDTHS", (1 + seed, 200))
    before, step = cost_matrices(varied_terms(seed, (2, 13), TERMS))
    best = solve_by_subsets(before, step)[1]
    order, bound = prefixes.search_prefixes(before, step, np.arange(len(before)), math.inf)
    assert sorted(order) == list(range(len(before)))
    assert bound <= best + 1e-9
    assert solve_large(before, step, math.inf).cost == pytest.approx(best, abs=1e-9)


@pytest.mark.parametrize("seed", range(3))
def test_prefix_search_proves_the_same_optimum_as_branch_and_cut(seed):
    before, step = cost_matrices(noisy_chain_terms(seed, 17, TERMS))
    step = reduced_costs(step)
    order, bound = prefixes.search_prefixes(before, step, np.arange(17), math.inf)
    best = branch_and_cut(before, step, math.inf).cost
    assert cost_of(order, before, step) == bound == pytest.approx(best)


@pytest.mark.parametrize("seed", range(5))
def test_no_block_swap_improves_the_result_of_local_search(seed):
    before, step = cost_matrices(random_terms(np.random.default_rng(seed), 9, TERMS))
    order = improve_order(np.arange(9), before, step)
    cost = cost_of(order, before, step)
    for i, j, k in combinations(range(10), 3):
        swapped = np.r_[order[:i], order[j:k], order[i:j], order[k:]]
        assert cost_of(swapped, before, step) >= cost - 1e-9


@pytest.mark.parametrize("names", [["precedence"], ["adjacency"], TERMS])
@pytest.mark.parametrize("size", [7, 19])
@pytest.mark.parametrize(("scale", "offset"), [(1e-6, 0), (1e6, 0), (1e-12, 0), (1, 1e6)])
def test_scaling_or_shifting_the_weights_keeps_the_order(names, size, scale, offset):
    terms = noisy_chain_terms(1, size, names)
    rescaled = best_order(**{name: scale * term + offset for name, term in terms.items()})
    assert rescaled.optimal
    assert rescaled.order == best_order(**terms).order


def test_a_huge_penalty_does_not_hide_small_weights():
    terms = noisy_chain_terms(2, 19, TERMS)
    orders = []
    for penalty in (-np.inf, -1e12):
        terms["precedence"][3, 9] = terms["adjacency"][4, 5] = penalty
        orders.append(best_order(**terms).order)
    assert orders[0] == orders[1]


@pytest.mark.parametrize("names", [["precedence"], TERMS])
def test_time_limit_gives_an_order_and_a_valid_gap(names):
    terms = random_terms(np.random.default_rng(0), 60, names)
    immediate = best_order(**terms, time_limit=0)
    longer = best_order(**terms, time_limit=0.5)
    for result in (immediate, longer):
        assert sorted(result.order) == list(range(60))
        assert result.timed_out and not result.optimal
        assert result.score == pytest.approx(order_score(result.order, **terms))
    assert immediate.score <= longer.score <= immediate.score + immediate.gap
    assert 0 < longer.gap <= immediate.gap


def test_cyclic_constraints_in_a_large_problem_raise_an_error():
    precedence = np.random.default_rng(0).normal(size=(25, 25))
    precedence[[0, 1, 2], [1, 2, 0]] = -np.inf
    for adjacency in (None, np.random.default_rng(1).normal(size=(25, 25))):
        with pytest.raises(ValueError, match="forbid every order"):
            best_order(precedence, adjacency)


@pytest.mark.parametrize(
    ("terms", "message"),
    [
        ({}, "no terms"),
        ({"precedence": np.zeros((2, 3))}, "square"),
        ({"adjacency": np.zeros((2, 2)), "first": np.zeros(3)}, r"adjacency \(2, 2\), first \(3,"),
        ({"adjacency": np.zeros((2, 2)), "first": []}, "do not match"),
        ({"last": np.zeros((2, 2))}, "one weight per unit"),
        ({"adjacency": [[0, np.nan], [0, 0]]}, r"adjacency\[0, 1\] is NaN"),
        ({"precedence": [[0, 0], [np.nan, 0]]}, r"precedence\[1, 0\] is NaN"),
        ({"first": [0, np.inf]}, r"first\[1\] is inf"),
        ({"last": np.zeros(301)}, "limit of 300"),
        ({"last": [0], "time_limit": -1}, "time_limit"),
    ],
)
def test_invalid_input_raises_an_error_that_names_the_cause(terms, message):
    with pytest.raises(ValueError, match=message):
        best_order(**terms)


def test_best_order_proves_the_published_optima(shared):
    instances = list(published_instances(shared))
    assert len({name for name, _, _ in instances}) == 12
    for name, terms, optimum in instances:
        result = best_order(**terms)
        assert (result.score, result.optimal) == (optimum, True), name


@pytest.mark.parametrize("threads", [1, 3])
def test_batch_gives_the_same_results_as_separate_calls(threads):
    problems = [random_terms(np.random.default_rng(seed), seed % 9) for seed in range(300)]
    problems.append(noisy_chain_terms(0, 19, ["precedence"]))
    expected = [best_order(**problem) for problem in problems]
    assert best_order_batch(problems, threads=threads) == expected
    assert best_order_batch([]) == []


@pytest.mark.parametrize("invalid", [{}, {"first": [np.nan]}, {"first": [-np.inf]}])
def test_batch_error_names_the_invalid_problem(invalid):
    valid = {"last": [0]}
    with pytest.raises(ValueError, match="problem 7: "):
        best_order_batch([valid] * 7 + [invalid] + [valid] * 40)
