"""A language model is identified by its weights, and not by its name."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

from samples import as_text, recipes, save_tiny_language_model
from sentorder import InputError, Orderer
from sentorder.models.card import copy_model, read_card
from sentorder.models.weights import weights_sha256
from sentorder.reranking.judge import add_judge, language_model_identity
from sentorder.support.hashes import sha256


@pytest.fixture
def model_with_judge(sentorder, weak_model, tiny_language_model):
    """The folder of a model whose judge is for the language model in ./language."""
    shutil.copytree(tiny_language_model, "language")
    rerank = {"language_model": "language", "k": 24, "margin": 99}
    folder = Path("with_judge")
    folder.mkdir()
    copy_model(folder, weak_model, {"rerank": rerank} | language_model_identity("language"))
    add_judge(folder, np.zeros(3 * 4 * 32), {}, {"rerank": rerank | {"judge_weight": 1}})
    return folder


def test_a_replaced_language_model_is_refused_unless_it_is_named(model_with_judge, caplog):
    save_tiny_language_model(Path("language"))
    with pytest.raises(InputError, match="language is no longer the language model"):
        Orderer.load(model_with_judge)
    assert Orderer.load(model_with_judge, rerank="language").reranker.judge is None
    assert "not the language model that the judge was trained on" in caplog.text


def test_a_copy_of_the_language_model_keeps_the_judge(model_with_judge):
    shutil.copytree("language", "copy")
    reranker = Orderer.load(model_with_judge, rerank="copy").reranker
    assert reranker.judge is not None
    assert reranker.settings.judge_weight == 1
    assert reranker.settings.language_model == "copy"


def test_train_reports_test_metrics_with_the_inherited_reranker(sentorder, model_with_judge):
    Path("a.txt").write_text(as_text(recipes(30, 0, sizes=[4])))
    Path("test.txt").write_text(as_text(recipes(20, 1, sizes=[4])))
    options = ["--test", "test.txt", "--start-from", model_with_judge, "--max-steps", 1, "--json"]
    card = json.loads(sentorder("train", "a.txt", "--out", "model", *options))

    def pmr(*flags):
        output = sentorder("evaluate", "test.txt", "-m", "model", "--json", *flags)
        return json.loads(output)["results"][0]["pmr"]

    assert card["test"]["pmr"] == pmr() > pmr("--no-rerank") + 30
    assert card["language_model_sha256"] == read_card(model_with_judge)["language_model_sha256"]


def test_train_refuses_a_replaced_language_model_before_it_trains(
    sentorder, model_with_judge, monkeypatch
):
    save_tiny_language_model(Path("language"))
    monkeypatch.delattr("sentorder.orderer.training.train_scorer")
    Path("a.txt").write_text(as_text(recipes(30, 0)))
    arguments = ["a.txt", "--out", "model", "--start-from", model_with_judge]
    assert "no longer the language model" in sentorder("train", *arguments, fails=True)


@pytest.mark.parametrize("is_xet", [False, True])
def test_the_hash_of_a_cached_hub_file_comes_from_its_link(tmp_path, monkeypatch, is_xet):
    contents = tmp_path / "contents"
    contents.write_bytes(b"weights")
    expected = sha256(contents)
    blob = tmp_path / "models--a--b/blobs" / expected
    snapshot_file = tmp_path / "models--a--b/snapshots/c/model.safetensors"
    xet_blob = tmp_path / "blobs/ff" / ("f" * 64)
    for path in (blob, snapshot_file, xet_blob):
        path.parent.mkdir(parents=True)
    if is_xet:
        contents.rename(xet_blob)
        blob.symlink_to(f"../../blobs/ff/{xet_blob.name}")
    else:
        contents.rename(blob)
    snapshot_file.symlink_to(f"../../blobs/{expected}")
    monkeypatch.delattr("sentorder.models.weights.sha256")  # so that reading the file would fail
    assert weights_sha256(snapshot_file.parent) == expected
