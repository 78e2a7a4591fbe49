"""A language model is known by its weights, and not by its name."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

from samples import as_text, recipes, save_tiny_language_model
from sentorder import InputError, Orderer
from sentorder.models import identity
from sentorder.models.card import copy_model, read_card
from sentorder.reranking.judge import add_judge, language_model_facts
from sentorder.support.hashes import sha256


@pytest.fixture
def judged(sentorder, weak_model, tiny_language_model):
    shutil.copytree(tiny_language_model, "language")
    rerank = {"language_model": "language", "k": 24, "margin": 99}
    facts = language_model_facts("language")
    (folder := Path("judged")).mkdir()
    copy_model(folder, weak_model, {"rerank": rerank} | facts)
    add_judge(folder, np.zeros(3 * 4 * 32), {"rerank": rerank | {"judge_weight": 1}})
    return folder


def test_one_of_the_same_width_in_its_place_is_refused(judged, caplog):
    save_tiny_language_model(Path("language"))
    with pytest.raises(InputError, match="language is no longer the language model"):
        Orderer.load(judged)
    assert Orderer.load(judged, rerank="language").reranker.judge is None
    assert "not the language model that the judge learnt on" in caplog.text


def test_the_same_one_under_another_path_keeps_its_judge(judged):
    reranker = Orderer.load(judged, rerank=shutil.copytree("language", "copy")).reranker
    assert reranker.judge is not None and reranker.settings.judge_weight == 1
    assert reranker.settings.language_model == "copy"


def test_train_reports_the_figures_of_the_model_as_it_is_used(sentorder, judged):
    Path("a.txt").write_text(as_text(recipes(30, 0, sizes=[4])))
    Path("test.txt").write_text(as_text(recipes(20, 1, sizes=[4])))
    given = "--test", "test.txt", "--start-from", judged, "--max-steps", 1, "--json"
    card = json.loads(sentorder("train", "a.txt", "--out", "model", *given))

    def pmr(*flags):
        output = sentorder("evaluate", "test.txt", "-m", "model", "--json", *flags)
        return json.loads(output)["results"][0]["pmr"]

    assert card["test"]["pmr"] == pmr() > pmr("--no-rerank") + 30
    assert card["language_model_sha256"] == read_card(judged)["language_model_sha256"]


def test_train_refuses_a_replaced_language_model_before_it_trains(sentorder, judged, monkeypatch):
    save_tiny_language_model(Path("language"))
    monkeypatch.delattr("sentorder.orderer.training.train_scorer")
    Path("a.txt").write_text(as_text(recipes(30, 0)))
    given = "a.txt", "--out", "model", "--start-from", judged
    assert "no longer the language model" in sentorder("train", *given, fails=True)


@pytest.mark.parametrize("is_xet", [False, True])
def test_a_file_of_the_hubs_cache_is_not_read_for_its_hash(tmp_path, monkeypatch, is_xet):
    (plain := tmp_path / "plain").write_bytes(b"weights")
    expected = sha256(plain)
    blob = tmp_path / "models--a--b/blobs" / expected
    file = tmp_path / "models--a--b/snapshots/c/model.safetensors"
    shared = tmp_path / "blobs/ff" / ("f" * 64)
    for path in (blob, file, shared):
        path.parent.mkdir(parents=True)
    plain.rename(shared if is_xet else blob)
    if is_xet:
        blob.symlink_to(f"../../blobs/ff/{shared.name}")
    file.symlink_to(f"../../blobs/{expected}")
    monkeypatch.delattr(identity, "sha256")
    assert identity.weights_sha256(file.parent) == expected
