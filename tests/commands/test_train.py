"""`sentorder train`: the model that it writes, resuming, and the folders that it refuses."""

import json
import os
import shutil
from pathlib import Path

import pandas as pd
import pytest

from project import names_in
from samples import as_text, cookbook, prose, recipes
from sentorder import Orderer
from sentorder.models import training


@pytest.fixture
def train(sentorder, tiny_encoder):
    """Train a model in the folder "model" from the tiny encoder, by default on 40 recipes."""
    Path("corpus.txt").write_text(as_text(recipes(40, 0)))

    def run(*arguments, corpus="corpus.txt", **options):
        common_arguments = ["--out", "model", "--encoder", tiny_encoder]
        return sentorder("train", corpus, *common_arguments, *arguments, **options)

    return run


def test_the_model_card_records_the_settings_data_and_test_metrics(tiny_model):
    card = Orderer.load(tiny_model).card
    assert (card["format"], card["version"], card["settings"]["epochs"]) == ("model", 1, 6)
    assert card["data"]["files"] == {"train": "corpus.txt"}
    assert card["test"]["documents"] == 20
    assert card["test"]["tau"] > 0.9
    assert names_in(tiny_model.parent) == ["corpus.txt", "my model"]


def test_model_files_get_the_default_permissions(tiny_model):
    umask = os.umask(0)  # it can be read only by setting it
    os.umask(umask)
    assert {file.stat().st_mode & 0o777 for file in tiny_model.iterdir()} == {0o666 & ~umask}


def test_a_pair_model_trains_from_standard_input_and_gives_no_confidence(train, sentorder):
    pd.DataFrame({"story": map(prose, recipes(7, 1))}).to_csv("test.csv")
    table = pd.DataFrame({"story": [*map(prose, recipes(30, 0)), "Alone."]}).to_csv().encode()
    arguments = ["--scorer", "pair", "--max-steps", 2, "--format", "csv", "--column", "story"]
    card = json.loads(train(*arguments, "--test", "test.csv", "--json", corpus="-", stdin=table))
    assert (card["scorer"], card["test"]["documents"]) == ("pair", 7)
    assert "Left out: 1 of one sentence" in sentorder.messages

    result = Orderer.load("model").order(["mix " * 200, "we bake"])
    assert (result.confidence, result.alternatives(1), result.truncated) == (None, [], [0])
    error = sentorder("order", "corpus.txt", "-m", "model", "--confidence", fails=True)
    assert "set model" in error


def test_a_failed_run_keeps_the_old_model_and_the_next_resumes(
    train, sentorder, tiny_model, monkeypatch
):
    shutil.copytree(tiny_model, "model")
    old_weights = Path("model/model.safetensors").read_bytes()
    take_step = training.take_step

    def fill_the_disk(state, *arguments):
        if state.step == 3:
            raise OSError(28, "No space left on device")
        take_step(state, *arguments)

    defaults = {"set": {"checkpoint_steps": 2}}
    monkeypatch.setattr("sentorder.orderer.training.DEFAULT_SETTINGS", defaults)
    with monkeypatch.context() as patch:
        patch.setattr(training, "take_step", fill_the_disk)
        assert "No space left" in train(fails=True)
    assert Path("model/model.safetensors").read_bytes() == old_weights

    train()
    assert "Resuming from the checkpoint at step 2" in sentorder.messages
    assert Path("model/model.safetensors").read_bytes() != old_weights
    assert names_in() == ["corpus.txt", "model"]


def test_a_refused_run_creates_and_deletes_no_files(train):
    Path("one.txt").write_text(as_text(recipes(1, 0)))
    assert "split of dataset 'one.txt' is empty" in train(corpus="one.txt", fails=True)
    assert names_in() == ["corpus.txt", "one.txt"]
    Path("model").mkdir()
    Path("model/thesis.tex").write_text("mine")
    assert "holds thesis.tex" in train(fails=True)
    assert names_in("model") == ["thesis.tex"]


@pytest.mark.parametrize(
    "flag", ["--judge", "--dev a.txt", "--encoder x", "--scorer pair", "--epochs 1", "--column a"]
)
def test_training_a_title_model_refuses_the_flags_of_an_ordering_model(sentorder, flag):
    error = sentorder("train", ".", "--out", "titles", *flag.split(), fails=True)
    assert f"no use for {flag.split()[0]}. Drop" in error


def test_training_does_not_replace_a_corpus_that_is_named_like_a_model_file(sentorder):
    corpus = json.dumps(recipes(40, 0))
    Path("project").mkdir()
    for source in ("project/titles.json", "copy.json"):
        Path(source).write_text(corpus)
        assert "project" in sentorder("train", source, "--out", "project", fails=True)
    assert Path("project/titles.json").read_text() == corpus


def test_training_does_not_replace_a_model_for_another_task(sentorder, tiny_model):
    Path("book").mkdir()
    for name, text in cookbook(12, 0).items():
        Path("book", name).write_text(text)
    shutil.copytree(tiny_model, "model")
    assert "a model for ordering" in sentorder("train", "book", "--out", "model", fails=True)
    assert names_in("model") == names_in(tiny_model)

    sentorder("train", "book", "--out", "titles")
    Path("corpus.json").write_text(json.dumps(recipes(40, 0)))
    assert "a model for titles" in sentorder("train", "corpus.json", "--out", "titles", fails=True)
