"""The scorers on ONNX Runtime, and the set scorer as a difference from its encoder."""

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

from full_disk import files_up_to
from samples import as_text, recipes, save_tiny_encoder, write_splits
from sentorder import Orderer
from sentorder.models.int8 import rounding, sessions
from sentorder.models.int8.configs import config_of
from sentorder.scoring.pair import Settings as PairTraining
from sentorder.scoring.pair.int8 import Int8PairScorer
from sentorder.scoring.pair.scorer import PairScorer
from sentorder.scoring.set import Settings as SetTraining
from sentorder.scoring.set.difference import encoder_weights, read_weights, write_difference
from sentorder.scoring.set.graph import logits_of, set_network
from sentorder.scoring.set.int8 import Int8SetScorer
from sentorder.scoring.set.scorer import SetScorer
from sentorder.scoring.training import train_scorer
from sentorder.support.errors import InputError

DOCUMENTS = [*recipes(6, 5), ["bake"], ["mix", "mix", "[SEP] we " * 80], []]


def save_as_on_the_hub(encoder, kind):
    """As bert-base-uncased is: a prefix, and gamma and beta. As roberta-base is: no pooler."""
    weights = {}
    for name, array in read_weights(encoder / "model.safetensors").items():
        if kind == "bert" and "LayerNorm" in name:
            name = name.replace(".weight", ".gamma").replace(".bias", ".beta")
        if kind == "bert" or "pooler" not in name:
            weights[f"{kind}.{name}"] = array
    save_file(weights, encoder / "model.safetensors", {"format": "pt"})


@pytest.fixture(scope="module", params=["bert", "roberta"])
def model(request, tmp_path_factory):
    folder, sizes = tmp_path_factory.mktemp("wide"), {"hidden_size": 256, "num_hidden_layers": 2}
    encoder = save_tiny_encoder(folder / "base", request.param, initializer_range=0.05, **sizes)
    save_as_on_the_hub(encoder, request.param)
    settings = SetTraining(
        encoder=str(encoder), learning_rate=3e-4, evaluations=1, train_word_vectors=False
    )
    (folder / "model").mkdir()
    train_scorer(folder / "model", "set", write_splits(folder), str(encoder), settings)
    return folder / "model"


def flat(scorer):
    return np.concatenate([t for terms in scorer.score(DOCUMENTS) for t in terms.values()], None)


def set_graph(*parts, **options):
    network = sessions.compiled(lambda graph: set_network(graph, *parts, **options))
    return partial(logits_of, network)


def test_unrounded_the_graph_is_the_torch_network(model):
    scorer, head = SetScorer.load(model, "fp32"), read_weights(model / "head.safetensors")
    graph = set_graph(config_of(model), encoder_weights(model), head, is_rounded=False)
    documents = scorer.tokenize(DOCUMENTS[:-1])
    for document, expected in zip(documents, scorer.predict(documents), strict=True):
        for ours, theirs in zip(graph(document), expected, strict=True):
            assert ours == pytest.approx(theirs, abs=1e-3)


def test_rounded_it_is_close_and_reads_the_same_tokens(model):
    exact, rounded = SetScorer.load(model, "fp32"), Orderer.load(model, device="cpu").scorer
    assert isinstance(rounded, Int8SetScorer)
    assert rounded.tokenize(DOCUMENTS) == exact.tokenize(DOCUMENTS)
    assert rounded.truncated(DOCUMENTS[-2]) == [2]
    assert 0 < abs(flat(rounded) - flat(exact)).mean() < 0.02 * abs(flat(exact)).mean()


def product(rows, weight, rotate=False):
    def build(graph):
        given = graph.input("rows", np.float32, 2)
        if rotate:
            return [rounding.rotated_product(given, weight.astype("f"))]
        return [rounding.RoundedRows(given).times(weight.astype("f"))]

    return sessions.compiled(build).run(None, {"rows": rows.astype("f")})[0]


@pytest.mark.parametrize("lacks_vnni", [False, True])
def test_a_product_keeps_all_8_bits_of_each_row_on_any_processor(lacks_vnni, monkeypatch):
    if lacks_vnni:
        monkeypatch.setattr(sessions, "signed_weights_overflow", lambda: True)
    rng = np.random.default_rng(0)
    # Whole numbers that fill both scales are not rounded, and the first of each would overflow.
    rows, weight = rng.integers(-127, 128, (20, 96)), rng.integers(-127, 128, (40, 96))
    rows[0], rows[:, 0], weight[0], weight[:, 0] = 127, 127, 127, 127
    rows = rows * 2.0 ** np.arange(-10, 10)[:, None]
    rows[5] = 0
    assert (product(rows, weight) == rows @ weight.T).all()


def test_a_width_that_is_no_multiple_of_the_block_is_rotated_too():
    rows, weight = np.random.default_rng(0).normal(size=(2, 40, 312))
    rows[:, 0] = 200
    plain, rotated = (abs(product(rows, weight, r) - rows @ weight.T).mean() for r in (False, True))
    assert rotated < 0.8 * plain


def test_an_encoder_survives_one_feature_far_above_the_rest(model):
    config, weights = config_of(model), encoder_weights(model)
    head = read_weights(model / "head.safetensors")
    for at in ("encoder.layer.0.attention", "encoder.layer.1.attention"):
        weights[f"{at}.self.value.bias"][0] += 50
        weights[f"{at}.output.dense.weight"][:, 0] = 0
    documents = SetScorer.load(model, "fp32").tokenize(DOCUMENTS[:6])

    def precedence(**options):
        graph = set_graph(config, weights, head, **options)
        return np.concatenate([graph(document)[0] for document in documents], None)

    exact = precedence(is_rounded=False)
    assert abs(precedence() - exact).mean() < 0.01 * abs(exact).mean()


@pytest.mark.parametrize("left_out", ["hidden_act", "layer_norm_eps", "pad_token_id"])
def test_a_setting_that_a_config_leaves_out_has_transformers_default(model, left_out, tmp_path):
    shutil.copytree(model, copy := tmp_path / "copy")
    config = json.loads((copy / "config.json").read_text())
    del config[left_out]
    (copy / "config.json").write_text(json.dumps(config))
    exact, rounded = SetScorer.load(copy, "fp32"), Orderer.load(copy, device="cpu").scorer
    assert isinstance(rounded, Int8SetScorer)
    assert abs(flat(rounded) - flat(exact)).mean() < 0.02 * abs(flat(exact)).mean()


def test_ordering_leaves_no_record_and_no_copy_of_a_users_model_in_the_home_folder(model, tmp_path):
    (home := tmp_path / "home").mkdir()
    (tmp_path / "a.txt").write_text("second .\nfirst .\n")
    command = [sys.executable, "-m", "sentorder", "order", tmp_path / "a.txt", "--model", model]
    subprocess.run([*command, "--device", "cpu"], env=as_a_new_user(home), check=True)
    probe = {path.name: path.stat().st_size for path in home.rglob("*") if path.is_file()}
    assert sum(path.is_file() for path in home.rglob("*")) == 2
    assert probe.keys() == {"graph.onnx", "checksums.json"} and sum(probe.values()) < 2000


def test_a_request_to_the_hub_says_nothing_of_what_is_installed(tmp_path):
    program = "import sentorder.models.hub; from huggingface_hub import utils; "
    program += "print(utils.build_hf_headers()['user-agent'])"
    environment = as_a_new_user(tmp_path) | {"HF_HUB_OFFLINE": "1"}
    said = subprocess.check_output([sys.executable, "-c", program], env=environment, text=True)
    assert "hf_hub" in said and "torch" not in said


def as_a_new_user(home):
    kept = ("PATH", "PYTHONPATH", "OMP_NUM_THREADS")
    return {name: os.environ[name] for name in kept if name in os.environ} | {"HOME": str(home)}


@pytest.mark.parametrize("reader", ["int8", "torch"])
def test_many_cores_do_not_read_more_documents_at_once(model, reader, monkeypatch):
    scorer, threads = (
        Orderer.load(model, "auto" if reader == "int8" else "fp32", "cpu").scorer,
        set(),
    )
    monkeypatch.setattr("joblib.cpu_count", lambda: 64)
    monkeypatch.setattr("torch.get_num_threads", lambda: 64)
    monkeypatch.setattr("torch.set_num_threads", lambda count: None)

    def read(document):
        threads.add(threading.get_ident())
        time.sleep(0.01)

    if reader == "int8":
        monkeypatch.setattr("sentorder.scoring.set.int8.logits_of", lambda _, each: read(each))
        scorer.predict([[[1]]] * 64)
    else:
        scorer.runtime.map(read, range(64))
    assert 1 < len(threads) <= 4


@pytest.mark.parametrize("family", ["bert", "roberta"])
def test_the_rounded_pair_scorer_is_close_to_the_torch_one(family, tmp_path):
    sizes = {"hidden_size": 256, "num_hidden_layers": 2, "initializer_range": 0.05}
    encoder = str(save_tiny_encoder(tmp_path / "base", family, **sizes))
    settings = PairTraining(encoder=encoder, learning_rate=3e-4, max_steps=20, evaluations=1)
    train_scorer(folder := tmp_path / "model", "pair", write_splits(tmp_path), encoder, settings)
    exact, rounded = (Orderer.load(folder, p, "cpu").scorer for p in ("fp32", "auto"))
    assert isinstance(rounded, Int8PairScorer) and isinstance(exact, PairScorer)
    assert 0 < abs(flat(rounded) - flat(exact)).mean() < 0.04 * flat(exact).std()
    assert rounded.truncated(DOCUMENTS[-2]) == exact.truncated(DOCUMENTS[-2]) == [2]


def test_ordering_on_a_cpu_imports_neither_torch_nor_transformers(model):
    program = (
        "import sys, sentorder; sentorder.Orderer.load(sys.argv[1], device='cpu').order(['a', 'b'])"
        "; print({'torch', 'transformers'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", program, model], text=True) == "set()\n"


@pytest.fixture
def packed(model, tmp_path):
    write_difference(tmp_path / "packed", model, {"limits": ["none"]})
    return tmp_path / "packed"


@pytest.mark.parametrize("precision", ["fp32", "auto"])
def test_a_difference_gives_the_scores_of_the_whole_model(model, packed, precision):
    whole, small = (Orderer.load(folder, precision).scorer for folder in (model, packed))
    assert abs(flat(small) - flat(whole)).mean() < 0.01 * abs(flat(whole)).mean()
    sizes = (packed / "difference.safetensors").stat(), (model / "model.safetensors").stat()
    assert sizes[0].st_size < 0.3 * sizes[1].st_size
    assert "embeddings.word_embeddings.weight" not in read_weights(
        packed / "difference.safetensors"
    )


def test_train_starts_from_the_ready_model_and_keeps_its_reranker(
    packed, sentorder, tmp_path, monkeypatch, tiny_language_model
):
    card = json.loads((packed / "sentorder.json").read_text())
    card["rerank"] = {"language_model": str(tiny_language_model)}
    (packed / "sentorder.json").write_text(json.dumps(card))
    for module in ("training", "scoring.loading"):
        monkeypatch.setattr(f"sentorder.{module}.READY", packed)
    (tmp_path / "a.txt").write_text(as_text(recipes(30, 1)))
    sentorder("train", "a.txt", "--out", "mine", "--max-steps", "1", "--learning-rate", "1e-9")
    shutil.copytree("mine", "moved")
    sentorder("train", "a.txt", "--out", "more", "--start-from", "moved", "--max-steps", "1")
    mine, ready = (Orderer.load(name, "fp32") for name in ("mine", "general"))
    assert mine.reranker and mine.card["start"]["data"] == ready.card["data"]
    for ours, theirs in zip(
        mine.scorer.score(DOCUMENTS), ready.scorer.score(DOCUMENTS), strict=True
    ):
        assert ours["precedence"] == pytest.approx(theirs["precedence"], abs=1e-3)
    assert sentorder("order", "a.txt") == sentorder("order", "a.txt", "--model", "general")
    both = ("--start-from", "mine", "--encoder", "x")
    assert "Drop it" in sentorder("train", "a.txt", "--out", "other", *both, fails=True)


@pytest.mark.parametrize("name", ["difference.safetensors", "head.safetensors"])
def test_damage_is_named(packed, name):
    (packed / name).write_bytes((packed / name).read_bytes()[:-9])
    with pytest.raises(InputError, match=f"{name} is damaged"):
        Orderer.load(packed)


def test_a_full_disk_leaves_the_earlier_difference(model, packed):
    before = {file.name: file.read_bytes() for file in packed.iterdir()}
    with files_up_to(1000), pytest.raises(OSError, match=r"difference\.safetensors"):
        write_difference(packed, model, {})
    assert {file.name: file.read_bytes() for file in packed.iterdir()} == before
