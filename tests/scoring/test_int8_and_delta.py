"""The scorers in int8 on ONNX Runtime, and set models that are stored as a delta."""

import json
import os
import shutil
import subprocess
import sys
import threading
import time
from functools import partial

import numpy as np
import pytest
from safetensors.numpy import save_file

from full_disk import limit_file_size
from samples import as_text, recipes, save_tiny_encoder, write_splits
from sentorder import Orderer
from sentorder.models.int8.pretrained import read_config
from sentorder.models.int8.sessions import create_session
from sentorder.models.weights import read_weights
from sentorder.scoring.pair import Settings as PairSettings
from sentorder.scoring.pair.int8 import Int8PairScorer
from sentorder.scoring.pair.scorer import PairScorer
from sentorder.scoring.set import Settings as SetSettings
from sentorder.scoring.set.delta import copy_model_as_delta, read_trained_encoder
from sentorder.scoring.set.graph import build_set_graph, run_set_graph
from sentorder.scoring.set.int8 import Int8SetScorer
from sentorder.scoring.set.scorer import SetScorer
from sentorder.scoring.training import train_scorer
from sentorder.support.errors import InputError

WITH_LONG_SENTENCE = ["mix", "mix", "[SEP] we " * 80]
DOCUMENTS = [*recipes(6, 5), ["bake"], WITH_LONG_SENTENCE, []]
QUANTIZABLE_CONFIG = {"hidden_size": 256, "num_hidden_layers": 2, "initializer_range": 0.05}


def rename_weights_as_on_the_hub(encoder, family):
    """Add a prefix. bert-base-uncased also has gamma and beta, and roberta-base has no pooler."""
    weights = {}
    for name, array in read_weights(encoder / "model.safetensors").items():
        if family == "bert" and "LayerNorm" in name:
            name = name.replace(".weight", ".gamma").replace(".bias", ".beta")
        if family == "bert" or "pooler" not in name:
            weights[f"{family}.{name}"] = array
    save_file(weights, encoder / "model.safetensors", {"format": "pt"})


@pytest.fixture(scope="module", params=["bert", "roberta"])
def model(request, tmp_path_factory):
    """The folder of a set model that is wide enough to be quantized."""
    folder = tmp_path_factory.mktemp("wide")
    encoder = save_tiny_encoder(folder / "base", request.param, **QUANTIZABLE_CONFIG)
    rename_weights_as_on_the_hub(encoder, request.param)
    settings = SetSettings(
        encoder=str(encoder), learning_rate=3e-4, evaluations=1, train_word_vectors=False
    )
    (folder / "model").mkdir()
    train_scorer(folder / "model", "set", write_splits(folder), str(encoder), settings)
    return folder / "model"


def flat_scores(scorer):
    arrays = [array for terms in scorer.score(DOCUMENTS) for array in terms.values()]
    return np.concatenate(arrays, axis=None)


def relative_error(actual, expected):
    return abs(actual - expected).mean() / abs(expected).mean()


def graph_predictor(config, encoder_weights, head_weights, is_quantized):
    def build(graph):
        return build_set_graph(graph, config, encoder_weights, head_weights, is_quantized)

    return partial(run_set_graph, create_session(build))


def new_user_environment(home):
    names = ("PATH", "PYTHONPATH", "OMP_NUM_THREADS")
    return {name: os.environ[name] for name in names if name in os.environ} | {"HOME": str(home)}


def test_the_unquantized_set_graph_matches_the_torch_network(model):
    scorer = SetScorer.load(model, "fp32")
    head_weights = read_weights(model / "head.safetensors")
    predict = graph_predictor(
        read_config(model), read_trained_encoder(model), head_weights, is_quantized=False
    )
    documents = scorer.tokenize(DOCUMENTS[:-1])
    for document, torch_logits in zip(documents, scorer.predict(documents), strict=True):
        for actual, expected in zip(predict(document), torch_logits, strict=True):
            assert actual == pytest.approx(expected, abs=1e-3)


def test_the_int8_set_scorer_is_close_to_torch_and_tokenizes_alike(model):
    exact = SetScorer.load(model, "fp32")
    quantized = Orderer.load(model, device="cpu").scorer
    assert isinstance(quantized, Int8SetScorer)
    assert quantized.tokenize(DOCUMENTS) == exact.tokenize(DOCUMENTS)
    assert quantized.truncated(WITH_LONG_SENTENCE) == [2]
    assert 0 < relative_error(flat_scores(quantized), flat_scores(exact)) < 0.02


def test_the_int8_encoder_stays_accurate_with_an_outlier_feature(model):
    config = read_config(model)
    weights = read_trained_encoder(model)
    head_weights = read_weights(model / "head.safetensors")
    for prefix in ("encoder.layer.0.attention", "encoder.layer.1.attention"):
        weights[f"{prefix}.self.value.bias"][0] += 50
        weights[f"{prefix}.output.dense.weight"][:, 0] = 0
    documents = SetScorer.load(model, "fp32").tokenize(DOCUMENTS[:6])

    def precedence(is_quantized):
        predict = graph_predictor(config, weights, head_weights, is_quantized)
        return np.concatenate([predict(document)[0] for document in documents], axis=None)

    assert relative_error(precedence(is_quantized=True), precedence(is_quantized=False)) < 0.01


@pytest.mark.parametrize("missing", ["hidden_act", "layer_norm_eps", "pad_token_id"])
def test_a_setting_missing_from_the_config_gets_the_default_of_transformers(
    model, missing, tmp_path
):
    copy = shutil.copytree(model, tmp_path / "copy")
    config = json.loads((copy / "config.json").read_text())
    del config[missing]
    (copy / "config.json").write_text(json.dumps(config))
    exact = SetScorer.load(copy, "fp32")
    quantized = Orderer.load(copy, device="cpu").scorer
    assert isinstance(quantized, Int8SetScorer)
    assert relative_error(flat_scores(quantized), flat_scores(exact)) < 0.02


def test_ordering_writes_no_telemetry_and_no_copy_of_a_users_model_to_the_home_folder(
    model, tmp_path
):
    home = tmp_path / "home"
    home.mkdir()
    (tmp_path / "a.txt").write_text("second .\nfirst .\n")
    command = [sys.executable, "-m", "sentorder", "order", tmp_path / "a.txt", "--model", model]
    subprocess.run([*command, "--device", "cpu"], env=new_user_environment(home), check=True)
    # Only the tiny graph that probes for int8 overflow is cached.
    files = [path for path in home.rglob("*") if path.is_file()]
    assert sorted(file.name for file in files) == ["checksums.json", "graph.onnx"]
    assert sum(file.stat().st_size for file in files) < 2000


def test_the_hub_user_agent_does_not_list_installed_libraries(tmp_path):
    program = "import sentorder.models.hub; from huggingface_hub import utils; "
    program += "print(utils.build_hf_headers()['user-agent'])"
    environment = new_user_environment(tmp_path) | {"HF_HUB_OFFLINE": "1"}
    agent = subprocess.check_output([sys.executable, "-c", program], env=environment, text=True)
    assert "hf_hub" in agent
    assert "torch" not in agent


@pytest.mark.parametrize("engine", ["int8", "torch"])
def test_at_most_four_documents_are_scored_at_once(model, engine, monkeypatch):
    scorer = Orderer.load(model, "auto" if engine == "int8" else "fp32", "cpu").scorer
    threads = set()
    monkeypatch.setattr("joblib.cpu_count", lambda: 64)
    monkeypatch.setattr("torch.get_num_threads", lambda: 64)
    monkeypatch.setattr("torch.set_num_threads", lambda count: None)

    def record_thread(*_):
        threads.add(threading.get_ident())
        time.sleep(0.01)

    if engine == "int8":
        monkeypatch.setattr("sentorder.scoring.set.int8.run_set_graph", record_thread)
        scorer.predict([[[1]]] * 64)
    else:
        scorer.runtime.map(record_thread, range(64))
    assert 1 < len(threads) <= 4


@pytest.mark.parametrize("family", ["bert", "roberta"])
def test_the_int8_pair_scorer_is_close_to_torch(family, tmp_path):
    encoder = str(save_tiny_encoder(tmp_path / "base", family, **QUANTIZABLE_CONFIG))
    settings = PairSettings(encoder=encoder, learning_rate=3e-4, max_steps=20, evaluations=1)
    folder = tmp_path / "model"
    train_scorer(folder, "pair", write_splits(tmp_path), encoder, settings)
    exact = Orderer.load(folder, "fp32", "cpu").scorer
    quantized = Orderer.load(folder, "auto", "cpu").scorer
    assert isinstance(exact, PairScorer)
    assert isinstance(quantized, Int8PairScorer)
    expected = flat_scores(exact)
    assert 0 < abs(flat_scores(quantized) - expected).mean() < 0.04 * expected.std()
    assert quantized.truncated(WITH_LONG_SENTENCE) == exact.truncated(WITH_LONG_SENTENCE) == [2]


def test_ordering_on_a_cpu_imports_neither_torch_nor_transformers(model):
    program = (
        "import sys, sentorder; sentorder.Orderer.load(sys.argv[1], device='cpu').order(['a', 'b'])"
        "; print({'torch', 'transformers'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", program, model], text=True) == "set()\n"


@pytest.fixture
def delta_model(model, tmp_path):
    copy_model_as_delta(tmp_path / "delta", model, {"limits": ["none"]})
    return tmp_path / "delta"


@pytest.mark.parametrize("precision", ["fp32", "auto"])
def test_a_delta_is_small_and_scores_like_the_full_model(model, delta_model, precision):
    full_scorer = Orderer.load(model, precision).scorer
    delta_scorer = Orderer.load(delta_model, precision).scorer
    assert relative_error(flat_scores(delta_scorer), flat_scores(full_scorer)) < 0.01
    delta_file = delta_model / "difference.safetensors"
    assert delta_file.stat().st_size < 0.3 * (model / "model.safetensors").stat().st_size
    assert "embeddings.word_embeddings.weight" not in read_weights(delta_file)


def test_train_starts_from_the_ready_model_and_keeps_its_reranker(
    delta_model, sentorder, tmp_path, monkeypatch, tiny_language_model
):
    card = json.loads((delta_model / "sentorder.json").read_text())
    card["rerank"] = {"language_model": str(tiny_language_model)}
    (delta_model / "sentorder.json").write_text(json.dumps(card))
    monkeypatch.setattr("sentorder.orderer.training.READY_FOLDER", delta_model)
    monkeypatch.setattr("sentorder.scoring.loading.READY_FOLDER", delta_model)
    (tmp_path / "a.txt").write_text(as_text(recipes(30, 1)))
    sentorder("train", "a.txt", "--out", "mine", "--max-steps", "1", "--learning-rate", "1e-9")
    shutil.copytree("mine", "moved")
    sentorder("train", "a.txt", "--out", "more", "--start-from", "moved", "--max-steps", "1")

    trained = Orderer.load("mine", "fp32")
    ready = Orderer.load("general", "fp32")
    assert trained.reranker
    assert trained.card["start"]["data"] == ready.card["data"]
    ready_scores = ready.scorer.score(DOCUMENTS)
    for actual, expected in zip(trained.scorer.score(DOCUMENTS), ready_scores, strict=True):
        assert actual["precedence"] == pytest.approx(expected["precedence"], abs=1e-3)
    assert sentorder("order", "a.txt") == sentorder("order", "a.txt", "--model", "general")
    conflicting = ("--start-from", "mine", "--encoder", "x")
    assert "Drop it" in sentorder("train", "a.txt", "--out", "other", *conflicting, fails=True)


@pytest.mark.parametrize("name", ["difference.safetensors", "head.safetensors"])
def test_a_damaged_file_of_a_delta_model_is_named(delta_model, name):
    file = delta_model / name
    file.write_bytes(file.read_bytes()[:-9])
    with pytest.raises(InputError, match=f"{name} is damaged"):
        Orderer.load(delta_model)


def test_a_full_disk_leaves_the_earlier_delta_intact(model, delta_model):
    before = {file.name: file.read_bytes() for file in delta_model.iterdir()}
    with limit_file_size(1000), pytest.raises(OSError, match=r"difference\.safetensors"):
        copy_model_as_delta(delta_model, model, {})
    assert {file.name: file.read_bytes() for file in delta_model.iterdir()} == before
