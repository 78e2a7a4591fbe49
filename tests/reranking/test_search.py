"""The search that reads only the promising candidates, compared with reading them all."""

from dataclasses import replace
from functools import cache
from itertools import permutations

import numpy as np
import pytest

from samples import RECIPE, recipes
from sentorder import Orderer
from sentorder.reranking import search
from sentorder.reranking.search import UnitBelief, search_orders
from sentorder.reranking.settings import SearchSettings

ORDERS = list(map(list, permutations(range(5))))
UNIT_TOKENS = [25] * 5
READ_EVERYTHING = SearchSettings(k=120, margin=1e3, max_tokens=10**6, exploration=1e6)


class RandomScores:
    """Scores of nodes that depend mostly on the unit and its predecessor, and a log of reads."""

    def __init__(self, seed):
        rng = np.random.default_rng(seed)
        by_link = rng.normal(0, 0.6, (6, 5)) + rng.normal(-10, 3, 5)
        self.priors = np.sort(rng.normal(0, 1, len(ORDERS)))[::-1]
        self.score = cache(lambda node: by_link[(5, *node)[-2:]] + rng.normal(0, 0.3))
        self.totals = np.array(
            [sum(self.score(tuple(order[: i + 1])) for i in range(5)) for order in ORDERS]
        )
        self.reads = []

    def search(self, settings):
        return search_orders(ORDERS, self.priors, UNIT_TOKENS, self.read_nodes, settings)

    def read_nodes(self, nodes):
        self.reads += nodes
        return np.array(list(map(self.score, nodes)))


def test_a_belief_matches_the_closed_form_of_a_gaussian_process():
    nodes = [(0,), (1, 0), (2, 0), (1, 2, 0), (2, 1, 0)]
    prior = UnitBelief(nodes, 3)
    belief = UnitBelief(nodes, 3)
    seen = [3, 1]
    scores = np.array([-7.0, -5.5])
    for index, score in zip(seen, scores, strict=True):
        belief.observe(index, score)
    gains = prior.covariance[:, seen] @ np.linalg.inv(prior.covariance[np.ix_(seen, seen)])
    assert belief.means == pytest.approx(prior.means + gains @ (scores - prior.means[seen]))
    expected = prior.covariance - gains @ prior.covariance[seen]
    assert belief.covariance == pytest.approx(expected, abs=1e-9)


def test_unlimited_exploration_reads_each_node_once_and_is_exact():
    scores = RandomScores(0)
    assert scores.search(READ_EVERYTHING) == pytest.approx(scores.totals)
    assert len(scores.reads) == len(set(scores.reads)) == 5 + 20 + 60 + 120 + 120


@pytest.mark.parametrize(("unit_tokens", "scale"), [([9] * 5, 1), ([50, 150, 100, 100, 100], 0.5)])
def test_the_scores_of_long_units_have_less_weight(unit_tokens, scale):
    scores = RandomScores(0)
    settings = READ_EVERYTHING.model_copy(update={"long_unit_tokens": 25})
    estimates = search_orders(ORDERS, scores.priors, unit_tokens, scores.read_nodes, settings)
    assert estimates == pytest.approx(scale * scores.totals)


def test_the_search_usually_finds_the_best_order_in_a_fraction_of_the_reads():
    found = 0
    reads = 0
    for seed in range(30):
        scores = RandomScores(seed)
        estimates = scores.search(SearchSettings(max_tokens=10**6))
        found += (scores.priors + estimates).argmax() == (scores.priors + scores.totals).argmax()
        reads += len(scores.reads)
    assert found >= 24
    assert reads / 30 < 325 / 5


def test_the_search_stops_within_one_call_of_max_tokens():
    scores = RandomScores(0)
    scores.search(READ_EVERYTHING.model_copy(update={"max_tokens": 300}))
    assert 300 <= 25 * len(scores.reads) < 300 + search.MIN_TOKENS_PER_CALL + 25


@pytest.fixture(scope="module")
def orderer(weak_model, tiny_language_model):
    """A model with a random judge, which reads all the orders of up to five units."""
    orderer = Orderer.load(weak_model, rerank=tiny_language_model)
    width = 3 * 4 * orderer.reranker.model.config["hidden_size"]
    judge = np.random.default_rng(0).normal(0, 0.05, width)
    limits = {"k": 120, "margin": 1e3, "max_tokens": 10**6}
    orderer = replace(orderer, reranker=replace(orderer.reranker, judge=judge))
    return with_config(orderer, **limits, judge_weight=0.7, decay=0.3, bonus=2)


def with_config(orderer, **fields):
    config = orderer.reranker.settings.model_copy(update=fields)
    return replace(orderer, reranker=replace(orderer.reranker, settings=config))


@pytest.mark.parametrize("units", [RECIPE[:2], RECIPE[:4], ["mix", "mix", "then bake"]])
def test_a_search_of_everything_gives_the_probabilities_of_reading_whole_orders(orderer, units):
    expected = orderer.order(units)
    result = with_config(orderer, k=1, search=READ_EVERYTHING).order(units)
    assert result.order == expected.order
    assert result.positions == pytest.approx(expected.positions, abs=1e-4)


def test_a_search_respects_constraints_and_ignores_the_input_order(orderer):
    searching = with_config(orderer, search=SearchSettings())
    units = recipes(1, 0, sizes=[7])[0]
    forward = searching.order(units, first=3)
    backward = searching.order(units[::-1], first=3)
    assert forward.order[0] == 3
    assert (forward.sentences, forward.confidence) == (backward.sentences, backward.confidence)
    assert [result.order for result in searching.order_batch([[], ["one"]])] == [[], [0]]
