import random
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest

from samples import recipes
from sentorder import Orderer, best_order
from sentorder.reranking import links
from sentorder.reranking.language.model import LanguageModel, Read
from sentorder.reranking.language.trie import Trie
from sentorder.reranking.reranker import Reranker
from sentorder.reranking.settings import RerankerConfig


class Counting(LanguageModel):
    """Its tokens are numbers, and it expects each to be one more than the last."""

    def __init__(self):
        self.config, self.tokens_read = {"bos_token_id": -5}, 0

    def token_ids(self, pieces):
        return [[int(word) for word in piece.split()] for piece in pieces]

    def read(self, texts, with_states=False):
        self.tokens_read += len(Trie.of(texts).tokens)
        for text in texts:
            follows = np.diff(text) == 1
            states = np.append(False, follows[:-1])[:, None].astype(np.float32)
            yield Read(np.where(follows, 0, -30.0), states if with_states else None)


def counted(size, length=3):
    """Units that count on, and the terms of a scorer that has a faint idea of it."""
    units = [" ".join(map(str, range(i * length, (i + 1) * length))) for i in range(size)]
    noise = np.random.default_rng(size).random((size, size))
    adjacency = np.where(np.eye(size, k=1), 0.8, noise)
    return units, {"adjacency": adjacency}


@pytest.fixture(scope="module")
def model(weak_model, tiny_language_model):
    return Orderer.load(weak_model, rerank=tiny_language_model)


@pytest.mark.parametrize(
    ("settings", "judge", "is_mended"),
    [
        (RerankerConfig(), None, True),
        (RerankerConfig(weight=0, judge_weight=9), np.array([1.0, 0, 0]), True),
        (RerankerConfig(weight=0, judge_weight=0), np.array([1.0, 0, 0]), False),
    ],
)
def test_links_mend_a_long_document_as_far_as_the_fit_trusts_them(settings, judge, is_mended):
    units, terms = counted(14)
    plain = best_order(**terms).order
    linked = best_order(**Reranker(Counting(), settings, judge).linked(units, terms)).order
    assert plain != list(range(14)) and linked == (list(range(14)) if is_mended else plain)


def test_the_tokens_read_grow_as_the_text_does():
    def tokens_read(size):
        Reranker(reader := Counting(), RerankerConfig()).linked(*counted(size, length=40))
        return reader.tokens_read

    assert tokens_read(links.FEWEST_UNITS - 1) == 0
    for size in (10, 100):
        assert 8 * 24 < tokens_read(size) / size <= 1 + 40 + 8 * 25


def test_a_link_gains_what_it_reads_better_than_the_others_into_its_unit(model):
    units, reader = recipes(1, 0, sizes=[11])[0], model.reranker.model
    adjacency = np.random.default_rng(0).normal(size=(11, 11))
    linked = Reranker(reader, RerankerConfig(weight=0.5)).linked(units, {"adjacency": adjacency})
    gains, text = linked["adjacency"] - adjacency, reader.text_of(units)
    shares = np.exp(adjacency) * (1 - np.eye(11))
    shares /= shares.sum(1, keepdims=True)
    for unit in range(11):
        likeliest = np.argsort(-shares[:, unit])[:8]
        pairs = reader.log_likelihoods([text.in_order([other, unit]) for other in likeliest])
        alone = reader.log_likelihoods([text.lead + text.opening[other] for other in likeliest])
        expected = np.zeros(11)
        expected[likeliest] = links.FLUENCY_SHARE * 0.5 * (pairs - alone - (pairs - alone).mean())
        assert gains[:, unit] == pytest.approx(expected, abs=1e-3)


def test_a_long_document_is_linked_alike_in_any_order_and_any_company(model):
    document = [*recipes(1, 1, sizes=[8])[0], "mix .", "mix ."]
    shuffles = [random.Random(seed).sample(document, 10) for seed in range(3)]
    results = [*model.order_batch(shuffles), model.order(document)]
    assert len({(tuple(r.sentences), r.confidence) for r in results}) == 1
    plain = replace(model, reranker=None).order(document)
    assert not np.allclose(results[-1]._terms["adjacency"], plain._terms["adjacency"])


def test_links_overrule_no_constraint(model):
    backwards = list(pairwise([6, 4, 2, 0]))
    order = model.order(recipes(1, 1, sizes=[7])[0], before=backwards, last=1).order
    assert order[-1] == 1 and all(order.index(i) < order.index(j) for i, j in backwards)
