"""Thorough mode, in which a larger language model rereads the best candidates."""

import json
import random
import shutil
from dataclasses import replace
from itertools import permutations
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import softmax

from samples import RECIPE, as_text, recipes
from sentorder import InputError, Orderer
from sentorder.inputs.passages import Passage
from sentorder.mending.settings import CheckConfig
from sentorder.reranking import thorough
from sentorder.reranking.features import OrderFeatures
from sentorder.reranking.language.model import LanguageModel
from sentorder.reranking.language.output import LanguageModelOutput
from sentorder.reranking.settings import SearchSettings, ThoroughConfig
from sentorder.reranking.thorough import Comparison, Rereader, differing_excerpts, revise
from sentorder.reranking.thorough_fitting import RereadExample, fit_thorough_config

LOG_LIKELIHOOD = {"decay": 0, "bonus": 0}
OTHER_STEPS = [*RECIPE[:2], *RECIPE[3:]]


class BigramModel(LanguageModel):
    """A fake language model of numbers, in which each depends only on the one before."""

    def __init__(self):
        self.config = {"bos_token_id": 0}
        self.table = -np.random.default_rng(0).exponential(size=(100, 100))
        self.requests = []

    def token_ids(self, strings):
        return [[int(word) for word in string.split()] for string in strings]

    def score_tokens(self, texts, with_hidden_states=False):
        self.requests.append(texts)
        return (LanguageModelOutput(self.table[text[:-1], text[1:]]) for text in texts)


@pytest.fixture(scope="module")
def model_folder(weak_model, tiny_language_model, tmp_path_factory):
    """A weak model whose reranker ignores fluency, so that only thorough mode knows the order."""
    folder = shutil.copytree(weak_model, tmp_path_factory.mktemp("thorough") / "model")
    card = json.loads((folder / "sentorder.json").read_text())
    language_model = {"language_model": str(tiny_language_model)}
    card["rerank"] = language_model | {"weight": 0, "k": 2}
    card["thorough"] = language_model | LOG_LIKELIHOOD | {"k": 24, "margin": 99, "weight": 1}
    card["check"] = {
        "reranked": {"scorer_weight": 0, "weight": 0, "trust": -4, "threshold": 1},
        "thorough": {"scorer_weight": 0, "weight": 0, "thorough_weight": 2},
    }
    (folder / "sentorder.json").write_text(json.dumps(card))
    return folder


@pytest.fixture(scope="module")
def orderer(model_folder):
    return Orderer.load(model_folder, thorough=True)


def with_config(orderer, **fields):
    config = orderer.rereader.settings.model_copy(update=fields)
    return replace(orderer, rereader=replace(orderer.rereader, settings=config))


def shuffled(document, seed=0):
    return random.Random(seed).sample(document, len(document))


def log_likelihoods(model, units, orders):
    document = model.tokenize_document(units)
    return model.log_likelihoods([document.tokens_in_order(order) for order in orders])


@given(st.permutations(range(12)), st.integers(0, 11), st.integers(0, 11), st.booleans())
def test_excerpts_give_the_gain_of_the_whole_text_if_context_is_short(order, unit, to, is_new):
    reference = list(order)
    moved = reference.copy()
    moved.insert(to, moved.pop(unit))
    if is_new:
        reference.pop(unit)
    units = [f"{2 * i + 1} {2 * i + 2}" for i in range(12)]
    rereader = Rereader(BigramModel(), ThoroughConfig(**LOG_LIKELIHOOD))
    (gain,) = rereader.compare(units, reference, [moved]).gains(rereader.settings)
    whole, whole_reference = log_likelihoods(rereader.model, units, [moved, reference])
    assert gain == pytest.approx(whole - whole_reference)


def test_an_excerpt_has_three_shared_units_before_the_difference_and_two_after():
    swapped = [*range(20), 21, 20, *range(22, 50)]
    assert differing_excerpts(swapped, list(range(50))) == [
        [17, 18, 19, 21, 20, 22, 23],
        [17, 18, 19, 20, 21, 22, 23],
    ]


def test_an_excerpt_over_max_tokens_is_not_read_and_keeps_its_odds():
    units = [str(i + 1) for i in range(30)]
    reference = list(range(30))
    rereader = Rereader(BigramModel(), ThoroughConfig(max_tokens=10))
    orders = [reference[::-1], [1, 0, *reference[2:]]]
    gains = rereader.compare(units, reference, orders).gains(rereader.settings)
    assert np.isnan(gains).tolist() == [True, False]
    assert max(map(len, *rereader.model.requests)) <= 10

    log_odds = np.array([3.0, 2.0, 1.0, 0.0])
    revised = revise(log_odds, [0, 1, 2], np.append(0, gains), rereader.settings)
    assert (revised == log_odds).tolist() == [False, True, False, True]
    assert np.exp(revised).sum() == pytest.approx(np.exp(log_odds).sum())


def test_only_candidates_within_k_and_the_margin_are_reread():
    rereader = Rereader(BigramModel(), ThoroughConfig(k=3, margin=2))
    assert rereader.contenders(np.array([0.0, 5, 3.5, 4, 3.2])) == [1, 3, 2]
    assert rereader.contenders(np.array([0.0, 5, 2.9, -np.inf])) == [1]


def test_thorough_mode_fixes_what_the_default_gets_wrong(orderer, model_folder):
    golds = recipes(12, 7, sizes=(3, 4))
    documents = list(map(shuffled, golds))
    default = Orderer.load(model_folder).order_batch(documents)
    assert [result.sentences for result in default] != golds
    assert [result.sentences for result in orderer.order_batch(documents)] == golds


@pytest.mark.parametrize("k", [24, 3])
def test_the_order_and_its_confidence_match_brute_force(orderer, monkeypatch, k):
    monkeypatch.setitem(thorough.WIDE_SHORTLIST, "margin", 99)
    units = recipes(1, 3, sizes=[4])[0]
    plain = replace(orderer, reranker=None, rereader=None).order(units)
    ranked = [(plain.order, plain.confidence), *plain.alternatives(23)]
    orders, probabilities = zip(*ranked, strict=True)
    probabilities = np.array(probabilities)
    fluencies = log_likelihoods(orderer.rereader.model, units, orders[:k])
    shares = softmax(0.7 * np.log(probabilities[:k]) + 0.3 * fluencies)
    probabilities[:k] = probabilities[:k].sum() * shares

    result = with_config(orderer, k=k, prior_weight=0.7, weight=0.3).order(units)
    assert result.order == orders[probabilities.argmax()]
    confidences = [result.confidence, *(other.confidence for other in result.alternatives(23))]
    assert confidences == pytest.approx(sorted(probabilities, reverse=True), abs=1e-5)


def test_the_whole_shortlist_is_read_even_if_the_model_searches_by_default(orderer):
    config = orderer.reranker.settings.model_copy(update={"search": SearchSettings(k=2)})
    searching = replace(orderer, reranker=replace(orderer.reranker, settings=config))
    expected = orderer.order(RECIPE[:4])
    result = searching.order(RECIPE[:4])
    assert (result.order, result.confidence) == (expected.order, expected.confidence)


def test_the_result_does_not_depend_on_the_input_order(orderer):
    document = [*recipes(1, 1, sizes=[4])[0], "mix .", "mix ."]
    results = orderer.order_batch(shuffled(document, seed) for seed in range(4))
    assert len({(tuple(result.sentences), result.confidence) for result in results}) == 1


def test_constraints_hold_against_the_larger_model(orderer):
    for first, last in permutations(range(3), 2):
        order = orderer.order(RECIPE, first=first, last=last).order
        assert (order[0], order[-1]) == (first, last)


def test_the_larger_model_does_not_run_when_the_default_is_sure(orderer):
    sure = replace(orderer, rereader=Rereader(BigramModel(), ThoroughConfig(margin=1e-9)))
    check = CheckConfig(reranked={"trust": 99}).model_dump()
    sure = replace(sure, card=sure.card | {"check": check})
    sure.order(RECIPE)
    sure.insert(OTHER_STEPS, RECIPE[2])
    assert not sure.check(RECIPE).moves
    assert [result.order for result in sure.order_batch([[], ["one"]])] == [[], [0]]
    assert not sure.rereader.model.requests


def test_gap_probabilities_match_brute_force(orderer):
    default = replace(orderer, rereader=None).insert(OTHER_STEPS, RECIPE[2])
    orders = [[*range(gap), 4, *range(gap, 4)] for gap in range(5)]
    fluencies = log_likelihoods(orderer.rereader.model, [*OTHER_STEPS, RECIPE[2]], orders)
    expected = softmax(0.5 * np.log(default.probabilities) + 0.1 * fluencies)
    result = with_config(orderer, prior_weight=0.5, weight=0.1).insert(OTHER_STEPS, RECIPE[2])
    assert result.position == 2
    # The first and last gaps are read without the units that are far from them.
    assert result.probabilities[2] / result.probabilities[3] == pytest.approx(
        expected[2] / expected[3], rel=1e-4
    )
    assert sum(result.probabilities) == pytest.approx(1)


def test_insert_compares_the_gaps_of_several_passages(orderer):
    passages = [
        Passage("1", "first", RECIPE[:3]),
        Passage("2", "empty", []),
        Passage("3", "second", [RECIPE[0], RECIPE[2]]),
    ]
    best_gap = orderer.insert_among(passages, RECIPE[1]).gaps[0]
    assert (best_gap.passage, best_gap.position) == (2, 1)


def test_check_uses_the_weights_and_the_threshold_of_thorough_mode(orderer):
    misplaced = [RECIPE[1], RECIPE[2], RECIPE[0]]
    assert not replace(orderer, rereader=None).check(misplaced).moves
    move = orderer.check(misplaced).moves[0]
    assert (move.sentence, move.to) == (2, 0)
    assert not orderer.check(RECIPE[:3]).moves


def test_fitting_recovers_the_weights_that_generated_the_data():
    rng = np.random.default_rng(0)
    truth = ThoroughConfig(prior_weight=0.4, weight=0.6, decay=0.8)
    positions = np.tile(np.arange(1.0, 9), 3)
    examples = []
    for _ in range(700):
        log_probabilities = -rng.exponential(2, 24)
        features = OrderFeatures(log_probabilities, positions, np.arange(0, 24, 8), np.empty(0))
        log_odds = -np.sort(rng.random(3) * 5)
        logits = 0.4 * log_odds + 0.6 * features.fluency(truth.decay, truth.bonus)
        comparison = Comparison(features, [(1, 0), (2, 0)])
        examples.append(RereadExample(log_odds, comparison, rng.choice(3, p=softmax(logits))))
    config = fit_thorough_config(examples, ThoroughConfig())
    assert (config.prior_weight, config.weight, config.decay) == pytest.approx(
        (0.4, 0.6, 0.8), abs=0.15
    )


def test_every_command_takes_the_flag(sentorder, model_folder):
    golds = recipes(12, 7, sizes=[3])
    Path("shuffled.txt").write_text(as_text(map(shuffled, golds)))
    Path("gold.txt").write_text(as_text(golds))
    Path("gap.txt").write_text(as_text([OTHER_STEPS]))
    flags = ("--model", model_folder, "--thorough")
    assert sentorder("order", "shuffled.txt", *flags[:2]) != as_text(golds)
    assert sentorder("order", "shuffled.txt", *flags) == as_text(golds)
    assert sentorder("insert", RECIPE[2], "gap.txt", *flags) == as_text([RECIPE])
    assert "100.0" not in sentorder("evaluate", "gold.txt", *flags[:2])
    assert "100.0" in sentorder("evaluate", "gold.txt", *flags)


def test_check_does_not_reuse_the_results_of_the_other_mode(sentorder, model_folder):
    Path("a.txt").write_text(as_text([[RECIPE[1], RECIPE[2], RECIPE[0]]]))
    for _ in range(2):
        assert not sentorder("check", "a.txt", "--model", model_folder)
        assert "a.txt:3: move" in sentorder("check", "a.txt", "--model", model_folder, "--thorough")


@pytest.mark.parametrize("command", [["order"], ["check"], ["insert", "mix ."]])
def test_thorough_mode_is_refused_without_reranking(sentorder, model_folder, command):
    Path("a.txt").write_text(as_text([RECIPE]))
    flags = ("--model", model_folder, "--thorough", "--no-rerank")
    assert "Drop one" in sentorder(*command, "a.txt", *flags, fails=True)


def test_a_failed_download_says_that_only_thorough_mode_needs_it(model_folder, tmp_path):
    folder = shutil.copytree(model_folder, tmp_path / "model")
    card = json.loads((folder / "sentorder.json").read_text())
    card["thorough"]["language_model"] = "not a/valid name/at all"
    (folder / "sentorder.json").write_text(json.dumps(card))
    assert Orderer.load(folder).rereader is None
    with pytest.raises(InputError, match="Only --thorough"):
        Orderer.load(folder, thorough=True)
