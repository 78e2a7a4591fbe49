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
from sentorder.reranking.fitting import example, fit
from sentorder.reranking.language.trie import Trie
from sentorder.reranking.reranker import Reranker, Shortlist
from sentorder.reranking.settings import RerankerConfig, RerankSettings


@pytest.fixture(scope="module")
def model(weak_model, tiny_language_model):
    return Orderer.load(weak_model, rerank=tiny_language_model)


def under(model, **settings):
    return replace(model, reranker=Reranker(model.reranker.model, RerankerConfig(**settings)))


def shuffled(document, seed=0):
    return random.Random(seed).sample(document, len(document))


def test_the_language_model_mends_what_a_weak_scorer_gets_wrong(model, weak_model):
    golds = recipes(20, 7, sizes=(3, 4))
    plain = Orderer.load(weak_model).order_batch(map(shuffled, golds))
    reranked = under(model, k=24, margin=99, weight=2).order_batch(map(shuffled, golds))
    assert sum(r.sentences == gold for r, gold in zip(plain, golds, strict=True)) < 15
    assert [r.sentences for r in reranked] == golds
    for before, after in zip(plain, reranked, strict=True):
        assert after.optimal == (after.order == before.order) and not after.timed_out


@pytest.mark.parametrize("k", [24, 5])
def test_choice_and_confidence_are_those_of_brute_force(model, k):
    document = recipes(1, 3, sizes=[4])[0]
    result = under(model, k=k, margin=99, weight=0.2, scorer_weight=0.7).order(document)
    orders = sorted(permutations(range(4)), key=lambda o: -order_score(o, **result._terms))
    scores = np.array([order_score(order, **result._terms) for order in orders])
    orders = [[result._units[unit] for unit in order] for order in orders]
    text = model.reranker.model.text_of(document)
    judge = model.reranker.model.log_likelihoods
    likelihoods = np.concatenate([judge([text.in_order(order)]) for order in orders[:k]])
    chances = softmax(scores)
    chances[:k] = chances[:k].sum() * softmax(0.7 * scores[:k] + 0.2 * likelihoods)
    assert result.order == orders[chances.argmax()]
    stated = [result.confidence, *(other.confidence for other in result.alternatives(30))]
    assert stated == pytest.approx(sorted(chances, reverse=True), abs=1e-5)
    positions = sum(chance * np.eye(4)[o].T for o, chance in zip(orders, chances, strict=True))
    assert result.positions == pytest.approx(positions, abs=1e-5)


def test_the_order_of_the_input_changes_nothing(model):
    document = [*recipes(1, 1, sizes=[4])[0], "mix .", "mix ."]
    results = model.order_batch(shuffled(document, seed) for seed in range(6))
    assert len({(tuple(r.sentences), r.confidence) for r in results}) == 1


def test_the_list_is_bounded_and_skipped_where_the_scorer_is_sure(model, tiny_model, monkeypatch):
    sizes, read = [], model.reranker.model.read

    def counted(texts, with_states):
        sizes.append(len(Trie.of(texts).tokens))
        return read(texts, with_states)

    monkeypatch.setattr(model.reranker.model, "read", counted)
    monkeypatch.setattr("sentorder.reranking.links.FEWEST_UNITS", 18)
    long = [*recipes(1, 0, sizes=[12])[0], *recipes(1, 1, sizes=[5])[0]]
    result = under(model, k=50, margin=99, max_tokens=300).order(long)
    assert sorted(result.order) == list(range(17)) and result.confidence is None
    assert len(sizes) == 1 and 150 < sizes.pop() <= 300
    under(model, max_tokens=50).order(long)
    sure = replace(Orderer.load(tiny_model), reranker=under(model, margin=1).reranker)
    assert sure.order(recipes(1, 0)[0]).optimal
    assert [r.order for r in model.order_batch([[], ["one"]])] == [[], [0]] and not sizes


def test_fitting_finds_the_weights_that_made_the_data():
    rng, examples = np.random.default_rng(0), []
    for _ in range(1500):
        scores, likelihoods = -np.sort(rng.random(6) * 3), rng.normal(size=6) * 2
        results = [Result([rank], score, True) for rank, score in enumerate(scores)]
        gold = rng.choice(4, p=softmax(0.6 * scores[:4] + 1.2 * likelihoods[:4]))
        examples.append((Shortlist(results, likelihoods), [gold]))
    settings, tried = fit(examples, RerankSettings(ks=(2, 4, 6), margins=(9,)))
    assert settings.k == 4 and len(tried) == 3
    assert (settings.scorer_weight, settings.weight) == pytest.approx((0.6, 1.2), abs=0.12)


def test_fluency_weighs_each_token_by_its_place_in_its_unit(model):
    reranker = under(model, k=6, margin=99, decay=0.4, bonus=2).reranker
    units, reader = recipes(1, 2, sizes=[3])[0], reranker.model
    orders, text = list(map(list, permutations(range(3)))), reader.text_of(units)
    expected = []
    for first, *rest in orders:
        tokens, before, total = text.lead, 0, 0
        for unit in (text.opening[first], *(text.following[i] for i in rest), text.closing):
            for place, token in enumerate(unit, 1):
                (after,) = reader.log_likelihoods([tokens := [*tokens, token]])
                total += (after - before + 2 * np.exp(after - before)) / place**0.4
                before = after
        expected.append(total)
    shortlist = reranker.weighed(units, (Result(order, 0, True) for order in orders))
    assert shortlist.likelihoods == pytest.approx(expected, abs=1e-3)


def test_fitting_finds_the_decay_that_made_the_data():
    rng, places, examples = np.random.default_rng(0), np.tile(np.arange(1.0, 11), 4), []
    results = [Result([rank], 0, True) for rank in range(4)]
    for _ in range(600):
        reading = OrderFeatures(-rng.exponential(2, 40), places, np.arange(0, 40, 10), np.empty(0))
        gold = rng.choice(4, p=softmax(reading.fluency(0.8, 2.5)))
        examples.append((Shortlist(results, np.zeros(4), reading), [gold]))
    settings, _ = fit(examples, RerankSettings(ks=(4,), margins=(9,)))
    assert (settings.decay, settings.weight) == pytest.approx((0.8, 1), abs=0.15)


def test_fitting_reads_only_the_lists_that_hold_the_right_order(model):
    units, reranker = recipes(1, 2, sizes=[3])[0], under(model, k=3, margin=99).reranker
    terms = model.scores(units)
    listed = {tuple(r.order) for r in reranker.candidates(units, terms, None)}
    golds = permutations(range(3))
    assert {g for g in golds if example(reranker, units, terms, list(g))[0].reading} == listed


def test_the_card_decides_and_flags_overrule_it(sentorder, weak_model, tiny_language_model):
    Path("a.txt").write_text(as_text(map(shuffled, golds := recipes(50, 7, sizes=[3]))))
    plain = sentorder("order", "a.txt", "-m", weak_model)
    records = sentorder("order", "a.txt", "-m", weak_model, "--json").splitlines()
    unsure = sum(json.loads(record)["confidence"] < 0.5 for record in records)
    assert unsure and f"Unsure of {unsure} of 50 documents" in sentorder.messages
    assert "--no-rerank" not in sentorder.messages
    named = ("--language-model", tiny_language_model)
    assert sentorder("order", "a.txt", "-m", weak_model, *named) == as_text(golds) != plain
    assert "Unsure" not in sentorder.messages and "not proved" not in sentorder.messages
    assert "Drop one" in sentorder("order", "a.txt", "-m", "x", *named, "--no-rerank", fails=True)
    card = json.loads((weak_model / "sentorder.json").read_text())
    Path("own").mkdir()
    for name in card["files"]:
        Path("own", name).write_bytes((weak_model / name).read_bytes())
    card["rerank"] = {"language_model": str(tiny_language_model)}
    Path("own/sentorder.json").write_text(json.dumps(card))
    assert sentorder("order", "a.txt", "-m", "own") == as_text(golds)
    assert "--no-rerank" in sentorder.messages
    assert sentorder("order", "a.txt", "-m", "own", "--no-rerank") == plain
