import math

import numpy as np
import pytest

from benchmarks.optima import published_instances
from oracles import TERMS, all_order_scores, order_score, random_terms
from sentorder import best_order, best_order_batch
from sentorder.decoding.order import prefixes
from sentorder.decoding.order.assignment import cheapest_by_assignments, reduced_costs
from sentorder.decoding.order.branch_and_cut import branch_and_cut
from sentorder.decoding.order.costs import cost_of, make_costs
from sentorder.decoding.order.local_search import improve
from sentorder.decoding.order.solver import solve_large
from sentorder.decoding.order.subsets import cheapest_by_subsets
from sentorder.decoding.order.terms import as_terms


def mixed_terms(seed, sizes, names=None):
    rng = np.random.default_rng(seed)
    forbidden = rng.choice([0, 0, 0.05, 0.3])
    return random_terms(rng, rng.integers(*sizes), names, forbidden, whole=rng.random() < 0.3)


def costs(terms):
    return make_costs(*as_terms(**terms))[:2]


@pytest.mark.parametrize("seed", range(150))
def test_equals_brute_force(seed):
    terms = mixed_terms(seed, (1, 8))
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
def test_methods_for_large_problems_equal_the_subset_programme(method, seed):
    before, step = costs(mixed_terms(seed, (2, 10)))
    solution = method(before, step, math.inf)
    assert solution.gap == 0
    assert solution.cost == pytest.approx(cheapest_by_subsets(before, step)[1], abs=1e-9)


@pytest.mark.parametrize("seed", range(60))
def test_assignment_search_equals_the_subset_programme(seed):
    before, step = costs(mixed_terms(seed, (2, 13), TERMS[1:]))
    order, cost, finished = cheapest_by_assignments(step, 10**6)
    assert finished
    assert cost == pytest.approx(cheapest_by_subsets(before, step)[1], abs=1e-9)
    assert cost == np.inf or cost_of(order, before, step) == pytest.approx(cost)


@pytest.mark.parametrize("seed", range(60))
def test_a_narrow_prefix_search_never_claims_too_much(seed, monkeypatch):
    monkeypatch.setattr(prefixes, "WIDTHS", (1 + seed, 200))
    before, step = costs(mixed_terms(seed, (2, 13), TERMS))
    best = cheapest_by_subsets(before, step)[1]
    order, bound = prefixes.search_prefixes(before, step, np.arange(len(before)), math.inf)
    assert sorted(order) == list(range(len(before)))
    assert bound <= best + 1e-9
    assert solve_large(before, step, math.inf).cost == pytest.approx(best, abs=1e-9)


@pytest.mark.parametrize("seed", range(3))
def test_the_prefix_search_proves_what_branch_and_cut_does(seed):
    before, step = costs(noisy_chain(seed, 17, TERMS))
    step = reduced_costs(step)
    order, bound = prefixes.search_prefixes(before, step, np.arange(17), math.inf)
    best = branch_and_cut(before, step, math.inf).cost
    assert cost_of(order, before, step) == bound == pytest.approx(best)


@pytest.mark.parametrize("seed", range(5))
def test_local_search_leaves_no_better_swap_of_blocks(seed):
    before, step = costs(random_terms(np.random.default_rng(seed), 9, TERMS))
    order = improve(np.arange(9), before, step)
    swaps = [
        np.r_[order[:i], order[j:k], order[i:j], order[k:]]
        for k in range(10)
        for j in range(k)
        for i in range(j)
    ]
    assert min(cost_of(s, before, step) for s in swaps) >= cost_of(order, before, step) - 1e-9


def noisy_chain(seed, size, names):
    terms = random_terms(np.random.default_rng(seed), size, names)
    if "precedence" in terms:
        terms["precedence"] += np.triu(np.ones((size, size)))
    return terms


@pytest.mark.parametrize("names", [["precedence"], ["adjacency"], TERMS])
@pytest.mark.parametrize("size", [7, 19])
@pytest.mark.parametrize(("scale", "offset"), [(1e-6, 0), (1e6, 0), (1e-12, 0), (1, 1e6)])
def test_scale_and_offset_do_not_matter(names, size, scale, offset):
    terms = noisy_chain(1, size, names)
    rescaled = best_order(**{name: scale * term + offset for name, term in terms.items()})
    assert rescaled.optimal
    assert rescaled.order == best_order(**terms).order


def test_a_huge_penalty_does_not_hide_small_weights():
    terms = noisy_chain(2, 19, TERMS)
    answers = []
    for penalty in (-np.inf, -1e12):
        terms["precedence"][3, 9] = terms["adjacency"][4, 5] = penalty
        answers.append(best_order(**terms).order)
    assert answers[0] == answers[1]


@pytest.mark.parametrize("names", [["precedence"], TERMS])
def test_time_limit_gives_an_order_and_a_true_gap(names):
    terms = random_terms(np.random.default_rng(0), 60, names)
    hurried, patient = best_order(**terms, time_limit=0), best_order(**terms, time_limit=0.5)
    for result in (hurried, patient):
        assert sorted(result.order) == list(range(60))
        assert result.timed_out and not result.optimal
        assert result.score == pytest.approx(order_score(result.order, **terms))
    assert hurried.score <= patient.score <= hurried.score + hurried.gap
    assert 0 < patient.gap <= hurried.gap


def test_constraints_that_forbid_every_order_of_many_units():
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
        ({"last": np.zeros((2, 2))}, "one weight a unit"),
        ({"adjacency": [[0, np.nan], [0, 0]]}, r"adjacency\[0, 1\] is NaN"),
        ({"precedence": [[0, 0], [np.nan, 0]]}, r"precedence\[1, 0\] is NaN"),
        ({"first": [0, np.inf]}, r"first\[1\] is inf"),
        ({"last": np.zeros(301)}, "limit of 300"),
        ({"last": [0], "time_limit": -1}, "time_limit"),
    ],
)
def test_bad_input(terms, message):
    with pytest.raises(ValueError, match=message):
        best_order(**terms)


def test_proves_the_published_optima(shared):
    results = {
        name: (best_order(**terms), optimum) for name, terms, optimum in published_instances(shared)
    }
    assert len(results) == 12
    for name, (result, optimum) in results.items():
        assert (result.score, result.optimal) == (optimum, True), name


@pytest.mark.parametrize("threads", [1, 3])
def test_a_batch_equals_its_problems_one_by_one(threads):
    problems = [random_terms(np.random.default_rng(seed), seed % 9) for seed in range(300)]
    problems.append(noisy_chain(0, 19, ["precedence"]))
    assert best_order_batch(problems, threads=threads) == [best_order(**p) for p in problems]
    assert best_order_batch([]) == []


@pytest.mark.parametrize("faulty", [{}, {"first": [np.nan]}, {"first": [-np.inf]}])
def test_a_batch_names_its_faulty_problem(faulty):
    with pytest.raises(ValueError, match="problem 7: "):
        best_order_batch([{"last": [0]}] * 7 + [faulty] + [{"last": [0]}] * 40)
