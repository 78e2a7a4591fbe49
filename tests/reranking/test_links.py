"""The language model's scores of links, which are added to a long document's adjacency."""

import random
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest

from samples import recipes
from sentorder import Orderer, best_order
from sentorder.reranking import links
from sentorder.reranking.language.model import LanguageModel
from sentorder.reranking.language.output import LanguageModelOutput
from sentorder.reranking.language.trie import Trie
from sentorder.reranking.reranker import Reranker
from sentorder.reranking.settings import RerankerConfig


class CountingModel(LanguageModel):
    """A language model whose tokens are numbers, and which expects each to be the last plus 1."""

    def __init__(self):
        self.config = {"bos_token_id": -5}
        self.tokens_processed = 0

    def token_ids(self, strings):
        return [[int(word) for word in string.split()] for string in strings]

    def score_tokens(self, texts, with_hidden_states=False):
        self.tokens_processed += len(Trie.from_texts(texts).tokens)
        for text in texts:
            is_expected = np.diff(text) == 1
            log_probabilities = np.where(is_expected, 0, -30.0)
            # A token's hidden state is 1 if that token was expected.
            states = np.append(False, is_expected[:-1])[:, None].astype(np.float32)
            yield LanguageModelOutput(log_probabilities, states if with_hidden_states else None)


def counting_document(size, unit_length=3):
    """Return units of consecutive numbers, and noisy terms that weakly favor their gold order."""
    starts = range(0, size * unit_length, unit_length)
    units = [" ".join(map(str, range(start, start + unit_length))) for start in starts]
    noise = np.random.default_rng(size).random((size, size))
    adjacency = np.where(np.eye(size, k=1), 0.8, noise)
    return units, {"adjacency": adjacency}


@pytest.fixture(scope="module")
def orderer(weak_model, tiny_language_model):
    return Orderer.load(weak_model, rerank=tiny_language_model)


@pytest.mark.parametrize(
    ("config", "judge", "is_fixed"),
    [
        (RerankerConfig(), None, True),
        (RerankerConfig(weight=0, link_judge_weight=9), np.array([1.0, 0, 0]), True),
        (RerankerConfig(link_weight=0, judge_weight=9), np.array([1.0, 0, 0]), False),
    ],
)
def test_links_fix_a_long_document_unless_their_weights_are_zero(config, judge, is_fixed):
    units, terms = counting_document(14)
    gold_order = list(range(14))
    without_links = best_order(**terms).order
    linked_terms = Reranker(CountingModel(), config, judge).add_link_scores(units, terms)
    assert without_links != gold_order
    assert best_order(**linked_terms).order == (gold_order if is_fixed else without_links)


@pytest.mark.parametrize(("size", "factor"), [(11, 1), (12, 3)])
def test_precedence_gets_more_weight_only_in_a_long_document(size, factor):
    units, terms = counting_document(size)
    precedence = np.random.default_rng(0).normal(size=(size, size))
    precedence[0, 1] = -np.inf  # a constraint
    reranker = Reranker(CountingModel(), RerankerConfig(long_precedence_weight=3))
    linked_terms = reranker.add_link_scores(units, terms | {"precedence": precedence})
    assert np.array_equal(linked_terms["precedence"], factor * precedence)


def test_the_cost_of_links_per_unit_is_bounded_and_falls_in_long_documents():
    def tokens_processed(size):
        model = CountingModel()
        units, terms = counting_document(size, unit_length=40)
        Reranker(model, RerankerConfig()).add_link_scores(units, terms)
        return model.tokens_processed

    assert tokens_processed(links.MIN_UNITS - 1) == 0
    for size, opening in ((10, 24), (60, 24), (120, 12), (200, 8)):
        assert 8 * opening < tokens_processed(size) / size <= 1 + 40 + 8 * (opening + 1)


def test_a_link_gains_its_log_likelihood_minus_the_mean_of_the_links_into_its_unit(orderer):
    units = recipes(1, 0, sizes=[11])[0]
    model = orderer.reranker.model
    document = model.tokenize_document(units)
    adjacency = np.random.default_rng(0).normal(size=(11, 11))
    reranker = Reranker(model, RerankerConfig(weight=0.5))
    gains = reranker.add_link_scores(units, {"adjacency": adjacency})["adjacency"] - adjacency
    probabilities = np.exp(adjacency) * (1 - np.eye(11))
    probabilities /= probabilities.sum(1, keepdims=True)
    for unit in range(11):
        predecessors = np.argsort(-probabilities[:, unit])[:8]
        pair_texts = [document.tokens_in_order([other, unit]) for other in predecessors]
        predecessor_texts = [document.prefix + document.as_first[other] for other in predecessors]
        conditional = model.log_likelihoods(pair_texts) - model.log_likelihoods(predecessor_texts)
        centered = conditional - conditional.mean()
        expected = np.zeros(11)
        expected[predecessors] = links.DEFAULT_FLUENCY_SHARE * 0.5 * centered
        assert gains[:, unit] == pytest.approx(expected, abs=1e-3)


def test_links_do_not_depend_on_the_input_order_or_the_rest_of_the_batch(orderer):
    document = [*recipes(1, 1, sizes=[8])[0], "mix .", "mix ."]
    shuffles = [random.Random(seed).sample(document, 10) for seed in range(3)]
    results = [*orderer.order_batch(shuffles), orderer.order(document)]
    assert len({(tuple(result.sentences), result.confidence) for result in results}) == 1
    without_links = replace(orderer, reranker=None).order(document)
    assert not np.allclose(results[-1]._terms["adjacency"], without_links._terms["adjacency"])


def test_links_do_not_override_constraints(orderer):
    backwards = list(pairwise([6, 4, 2, 0]))
    order = orderer.order(recipes(1, 1, sizes=[7])[0], before=backwards, last=1).order
    assert order[-1] == 1
    assert all(order.index(i) < order.index(j) for i, j in backwards)
