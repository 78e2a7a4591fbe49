"""Reranking a shortlist of orders, and fitting the reranker's config."""

import json
import random
from dataclasses import replace
from itertools import permutations
from pathlib import Path

import numpy as np
import pytest
from scipy.special import softmax

from oracles import order_score
from samples import as_text, recipes
from sentorder import Orderer, Result
from sentorder.reranking.features import OrderFeatures
from sentorder.reranking.fitting import fit_config, make_dev_example
from sentorder.reranking.language.trie import Trie
from sentorder.reranking.reranker import Reranker
from sentorder.reranking.settings import RerankerConfig, RerankSettings
from sentorder.reranking.shortlist import Shortlist


@pytest.fixture(scope="module")
def orderer(weak_model, tiny_language_model):
    return Orderer.load(weak_model, rerank=tiny_language_model)


def with_config(orderer, **fields):
    return replace(orderer, reranker=Reranker(orderer.reranker.model, RerankerConfig(**fields)))


def shuffled(document, seed=0):
    return random.Random(seed).sample(document, len(document))


def test_the_language_model_fixes_what_a_weak_scorer_gets_wrong(orderer, weak_model):
    golds = recipes(20, 7, sizes=(3, 4))
    plain = Orderer.load(weak_model).order_batch(map(shuffled, golds))
    reranked = with_config(orderer, k=24, margin=99, weight=2).order_batch(map(shuffled, golds))
    assert sum(result.sentences == gold for result, gold in zip(plain, golds, strict=True)) < 15
    assert [result.sentences for result in reranked] == golds
    for before, after in zip(plain, reranked, strict=True):
        assert after.optimal == (after.order == before.order)
        assert not after.timed_out


@pytest.mark.parametrize("k", [24, 5])
def test_the_chosen_order_and_its_confidence_match_brute_force(orderer, k):
    units = recipes(1, 3, sizes=[4])[0]
    result = with_config(orderer, k=k, margin=99, weight=0.2, scorer_weight=0.7).order(units)

    orders = sorted(permutations(range(4)), key=lambda order: -order_score(order, **result._terms))
    scores = np.array([order_score(order, **result._terms) for order in orders])
    orders = [[result._units[unit] for unit in order] for order in orders]
    model = orderer.reranker.model
    document = model.tokenize_document(units)
    texts = [document.tokens_in_order(order) for order in orders[:k]]
    log_likelihoods = np.concatenate([model.log_likelihoods([text]) for text in texts])
    probabilities = softmax(scores)
    probabilities[:k] = probabilities[:k].sum() * softmax(0.7 * scores[:k] + 0.2 * log_likelihoods)
    positions = sum(p * np.eye(4)[order].T for order, p in zip(orders, probabilities, strict=True))

    assert result.order == orders[probabilities.argmax()]
    confidences = [result.confidence, *(other.confidence for other in result.alternatives(30))]
    assert confidences == pytest.approx(sorted(probabilities, reverse=True), abs=1e-5)
    assert result.positions == pytest.approx(positions, abs=1e-5)


def test_the_result_does_not_depend_on_the_input_order(orderer):
    document = [*recipes(1, 1, sizes=[4])[0], "mix .", "mix ."]
    results = orderer.order_batch(shuffled(document, seed) for seed in range(6))
    assert len({(tuple(result.sentences), result.confidence) for result in results}) == 1


def test_the_language_model_stays_within_max_tokens_and_runs_only_if_there_is_a_choice(
    orderer, tiny_model, monkeypatch
):
    trie_sizes = []
    score_tokens = orderer.reranker.model.score_tokens

    def record_and_score(texts, with_hidden_states):
        trie_sizes.append(len(Trie.from_texts(texts).tokens))
        return score_tokens(texts, with_hidden_states)

    monkeypatch.setattr(orderer.reranker.model, "score_tokens", record_and_score)
    monkeypatch.setattr("sentorder.reranking.links.MIN_UNITS", 18)
    long = [*recipes(1, 0, sizes=[12])[0], *recipes(1, 1, sizes=[5])[0]]
    result = with_config(orderer, k=50, margin=99, max_tokens=300).order(long)
    assert sorted(result.order) == list(range(17))
    assert result.confidence is None
    assert len(trie_sizes) == 1
    assert 150 < trie_sizes.pop() <= 300

    # It does not run if the document is too long or too short, or if the scorer is confident.
    with_config(orderer, max_tokens=50).order(long)
    confident = replace(Orderer.load(tiny_model), reranker=with_config(orderer, margin=1).reranker)
    assert confident.order(recipes(1, 0)[0]).optimal
    assert [result.order for result in orderer.order_batch([[], ["one"]])] == [[], [0]]
    assert not trie_sizes


def test_fluency_discounts_each_token_by_its_position_in_its_unit(orderer):
    reranker = with_config(orderer, k=6, margin=99, decay=0.4, bonus=2).reranker
    units = recipes(1, 2, sizes=[3])[0]
    document = reranker.model.tokenize_document(units)
    orders = [list(order) for order in permutations(range(3))]

    def fluency_token_by_token(first, *rest):
        text = list(document.prefix)
        previous_log_likelihood = 0
        fluency = 0
        later_units = [document.as_later[unit] for unit in rest]
        for unit in (document.as_first[first], *later_units, document.suffix):
            for position, token in enumerate(unit, 1):
                text.append(token)
                (log_likelihood,) = reranker.model.log_likelihoods([text])
                log_probability = log_likelihood - previous_log_likelihood
                fluency += (log_probability + 2 * np.exp(log_probability)) / position**0.4
                previous_log_likelihood = log_likelihood
        return fluency

    expected = [fluency_token_by_token(*order) for order in orders]
    shortlist = reranker.shortlist_from(units, (Result(order, 0, True) for order in orders))
    assert shortlist.fluencies == pytest.approx(expected, abs=1e-3)


def test_fitting_recovers_the_weights_and_the_k_that_generated_the_data():
    rng = np.random.default_rng(0)
    examples = []
    for _ in range(1500):
        scores = -np.sort(rng.random(6) * 3)
        fluencies = rng.normal(size=6) * 2
        candidates = [Result([rank], score, True) for rank, score in enumerate(scores)]
        gold_rank = rng.choice(4, p=softmax(0.6 * scores[:4] + 1.2 * fluencies[:4]))
        examples.append((Shortlist(candidates, fluencies), [gold_rank]))
    config, trials = fit_config(examples, RerankSettings(ks=(2, 4, 6), margins=(9,)))
    assert config.k == 4
    assert len(trials) == 3
    assert (config.scorer_weight, config.weight) == pytest.approx((0.6, 1.2), abs=0.12)


def test_fitting_recovers_the_decay_that_generated_the_data():
    rng = np.random.default_rng(0)
    positions = np.tile(np.arange(1.0, 11), 4)
    order_starts = np.arange(0, 40, 10)
    candidates = [Result([rank], 0, True) for rank in range(4)]
    examples = []
    for _ in range(600):
        features = OrderFeatures(-rng.exponential(2, 40), positions, order_starts, np.empty(0))
        gold_rank = rng.choice(4, p=softmax(features.fluency(0.8, 2.5)))
        examples.append((Shortlist(candidates, np.zeros(4), features), [gold_rank]))
    config, _ = fit_config(examples, RerankSettings(ks=(4,), margins=(9,)))
    assert (config.decay, config.weight) == pytest.approx((0.8, 1), abs=0.15)


def test_fitting_runs_the_language_model_only_on_shortlists_with_the_gold_order(orderer):
    units = recipes(1, 2, sizes=[3])[0]
    reranker = with_config(orderer, k=3, margin=99).reranker
    terms = orderer.scores(units)
    candidates = [result.order for result in reranker.candidates(units, terms, None)]
    for gold_order in map(list, permutations(range(3))):
        shortlist, _ = make_dev_example(reranker, units, terms, gold_order)
        assert (shortlist.features is not None) == (gold_order in candidates)


@pytest.fixture
def golds(sentorder):
    """Documents in gold order, whose shuffled versions are written to a.txt."""
    documents = recipes(50, 7, sizes=[3])
    Path("a.txt").write_text(as_text(map(shuffled, documents)))
    return documents


def test_a_model_without_a_reranker_reranks_only_with_a_named_language_model(
    sentorder, golds, weak_model, tiny_language_model
):
    plain = sentorder("order", "a.txt", "-m", weak_model)
    records = sentorder("order", "a.txt", "-m", weak_model, "--json").splitlines()
    unsure = sum(json.loads(record)["confidence"] < 0.5 for record in records)
    assert unsure
    assert f"Unsure of {unsure} of 50 documents" in sentorder.messages
    assert "--no-rerank" not in sentorder.messages

    named = ("--language-model", tiny_language_model)
    assert sentorder("order", "a.txt", "-m", weak_model, *named) == as_text(golds) != plain
    assert "Unsure" not in sentorder.messages
    assert "not proved" not in sentorder.messages
    assert "Drop one" in sentorder("order", "a.txt", "-m", "x", *named, "--no-rerank", fails=True)


def test_a_model_whose_card_has_a_reranker_reranks_unless_that_is_turned_off(
    sentorder, golds, weak_model, tiny_language_model
):
    plain = sentorder("order", "a.txt", "-m", weak_model)
    card = json.loads((weak_model / "sentorder.json").read_text())
    Path("own").mkdir()
    for name in card["files"]:
        Path("own", name).write_bytes((weak_model / name).read_bytes())
    card["rerank"] = {"language_model": str(tiny_language_model)}
    Path("own/sentorder.json").write_text(json.dumps(card))
    assert sentorder("order", "a.txt", "-m", "own") == as_text(golds)
    assert "--no-rerank" in sentorder.messages
    assert sentorder("order", "a.txt", "-m", "own", "--no-rerank") == plain
