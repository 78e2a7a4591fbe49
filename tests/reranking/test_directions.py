"""ALBERT on ONNX Runtime, and the scorer of link directions that thorough mode builds on it."""

import json
from itertools import pairwise, permutations

import numpy as np
import pytest
import torch
from scipy.special import log_expit, softmax
from transformers import AutoModel, AutoTokenizer

from samples import RECIPE, recipes, save_tiny_encoder
from sentorder import InputError, Orderer
from sentorder.corpora.documents import Document, write_documents
from sentorder.models.card import copy_model, read_card
from sentorder.models.int8 import albert
from sentorder.models.int8.albert import Albert
from sentorder.reranking import thorough
from sentorder.reranking.description import describe_reranker
from sentorder.reranking.directions import DirectionScorer, direction_features, train_direction_head
from sentorder.reranking.settings import RerankSettings, ThoroughConfig, ThoroughSettings
from sentorder.reranking.thorough_fitting import DevShortlist, fit_direction_weight, fit_thorough


def save_albert(folder, **changes):
    config = {"embedding_size": 16, "num_hidden_layers": 2, "hidden_act": "gelu_new"} | changes
    return save_tiny_encoder(folder, "albert", **config)


def as_documents(texts):
    return [Document(str(i), sentences) for i, sentences in enumerate(texts)]


@pytest.fixture(scope="module")
def albert_folder(tmp_path_factory):
    return save_albert(tmp_path_factory.mktemp("albert"))


@pytest.mark.parametrize(("precision", "tolerance"), [("fp32", 1e-5), ("auto", 0.03)])
def test_albert_matches_transformers(precision, tolerance, tmp_path):
    save_albert(tmp_path, hidden_size=256, intermediate_size=256, initializer_range=0.06)
    pairs = list(permutations(RECIPE[:3], 2))
    model = AutoModel.from_pretrained(tmp_path).eval()
    tokenizer = AutoTokenizer.from_pretrained(tmp_path)
    with torch.no_grad():
        expected = [model(**tokenizer(*pair, return_tensors="pt")).pooler_output for pair in pairs]
    errors = Albert(tmp_path, precision).pooled_states(pairs) - np.concatenate(expected)
    assert abs(errors).mean() < tolerance


def test_a_long_pair_is_read_where_its_two_texts_meet(albert_folder, monkeypatch):
    monkeypatch.setattr(albert, "MAX_TEXT_TOKENS", 2)
    pairs = [("first mix then bake", "finally mix then bake"), ("then bake", "finally mix")]
    long, short = Albert(albert_folder).pooled_states(pairs)
    assert np.array_equal(long, short)


def test_another_encoder_is_refused(tiny_encoder):
    with pytest.raises(InputError, match="is not an ALBERT"):
        Albert(tiny_encoder)


def test_orders_differ_by_the_log_probabilities_of_all_their_links(albert_folder):
    scorer = DirectionScorer(Albert(albert_folder), np.random.default_rng(0).normal(size=32))
    units = [*RECIPE[:4], RECIPE[3]]
    orders = [[0, 1, *rest] for rest in permutations([2, 3, 4])]
    expected = []
    for order in orders:
        links = pairwise(units[i] for i in order)
        features = np.array([direction_features(scorer.encoder, *link) for link in links])
        expected.append(log_expit(features @ scorer.head).sum())
    assert softmax(scorer.score_orders(units, orders)) == pytest.approx(softmax(expected))


def test_the_head_learns_the_direction_of_unseen_pairs(albert_folder):
    encoder = Albert(albert_folder)
    head = train_direction_head(encoder, as_documents(recipes(300, 0, sizes=[2])))
    log_odds = [direction_features(encoder, *pair) @ head for pair in recipes(50, 1, sizes=[2])]
    assert np.mean(np.array(log_odds) > 0) > 0.8


def test_fitting_recovers_the_weight_that_generated_the_data():
    rng = np.random.default_rng(0)
    shortlists = []
    for _ in range(600):
        log_odds, scores = rng.normal(size=(2, 4))
        gold_index = rng.choice(4, p=softmax(log_odds + 1.5 * scores))
        shortlists.append(DevShortlist([], [], log_odds, scores, gold_index))
    config = fit_direction_weight(shortlists, ThoroughConfig())
    assert config.direction_weight == pytest.approx(1.5, abs=0.2)


@pytest.fixture
def fit(weak_model, tiny_language_model, albert_folder, tmp_path):
    """A function that fits thorough mode on 40 dev documents, and returns the model's folder."""
    write_documents(tmp_path / "dev.parquet", as_documents(recipes(40, 0, sizes=[3, 4])))
    source = {"language_model": str(tiny_language_model)}
    for name in ("start", "out"):
        (tmp_path / name).mkdir()
    copy_model(tmp_path / "start", weak_model, {"rerank": source | {"weight": 0}})

    def fit(**fields):
        settings = ThoroughSettings(**source, direction_encoder=str(albert_folder), **fields)
        out = tmp_path / "out"
        fit_thorough(out, tmp_path / "start", [tmp_path], RerankSettings(**source), settings)
        return out

    return fit


def test_a_fitted_model_redistributes_probability_among_its_best_orders(fit, monkeypatch):
    monkeypatch.setitem(thorough.WIDE_SHORTLIST, "margin", 99)
    monkeypatch.setattr(thorough, "DIRECTION_MARGIN", 99)
    folder = fit(max_dev_documents=10, margin=1e-9)  # so that the language model never rereads
    orderer = Orderer.load(folder, thorough=True)
    units = RECIPE[:4]
    plain = Orderer.load(folder, rerank=False).order(units)
    orders, probabilities = zip(
        (plain.order, plain.confidence), *plain.alternatives(23), strict=True
    )
    expected = np.array(probabilities)
    scores = orderer.rereader.directions.score_orders(units, orders[:6])
    weight = read_card(folder)["thorough"]["direction_weight"]
    expected[:6] = expected[:6].sum() * softmax(np.log(expected[:6]) + weight * scores)

    result = orderer.order(units)
    confidences = [result.confidence, *(other.confidence for other in result.alternatives(23))]
    assert confidences == pytest.approx(sorted(expected, reverse=True), abs=1e-6)
    assert confidences != pytest.approx(probabilities, abs=1e-6)
    assert "/" not in json.dumps(describe_reranker(folder, {}))


def test_fitting_needs_documents_for_the_head(fit):
    with pytest.raises(InputError, match=r"Lower `thorough\.max_dev_documents`"):
        fit(max_dev_documents=40)
