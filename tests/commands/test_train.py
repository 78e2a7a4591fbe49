import json
import shutil
from pathlib import Path

import pandas as pd
import pytest

from project import names_in
from samples import as_text, cookbook, prose, recipes
from sentorder import Orderer
from sentorder.generation.words import words
from sentorder.models import training


@pytest.fixture
def train(sentorder, tiny_encoder):
    Path("corpus.txt").write_text(as_text(recipes(40, 0)))

    def run(*arguments, corpus="corpus.txt", **options):
        fixed = ["--out", "model", "--encoder", tiny_encoder]
        return sentorder("train", corpus, *fixed, *arguments, **options)

    return run


def test_the_card(tiny_model):
    card = Orderer.load(tiny_model).card
    assert (card["format"], card["version"], card["settings"]["epochs"]) == ("model", 1, 6)
    assert card["data"]["files"] == {"train": "corpus.txt"}
    assert card["test"]["documents"] == 20 and card["test"]["tau"] > 0.9
    assert names_in(tiny_model.parent) == ["corpus.txt", "my model"]


def test_a_pair_model_from_prose_on_standard_input(train, sentorder):
    pd.DataFrame({"story": map(prose, recipes(7, 1))}).to_csv("test.csv")
    table = pd.DataFrame({"story": [*map(prose, recipes(30, 0)), "Alone."]}).to_csv().encode()
    arguments = ["--scorer", "pair", "--max-steps", 2, "--format", "csv", "--column", "story"]
    card = json.loads(train(*arguments, "--test", "test.csv", "--json", corpus="-", stdin=table))
    assert (card["scorer"], card["test"]["documents"]) == ("pair", 7)
    assert "Left out: 1 of one sentence" in sentorder.messages
    result = Orderer.load("model").order(["mix " * 200, "we bake"])
    assert (result.confidence, result.alternatives(1), result.truncated) == (None, [], [0])
    assert "set model" in sentorder(
        "order", "corpus.txt", "-m", "model", "--confidence", fails=True
    )


def test_a_failed_run_keeps_the_old_model_and_the_next_resumes(
    train, sentorder, tiny_model, monkeypatch
):
    shutil.copytree(tiny_model, "model")
    weights, take_step = Path("model/model.safetensors").read_bytes(), training.take_step

    def fill_the_disk(state, *arguments):
        if state.step == 3:
            raise OSError(28, "No space left on device")
        take_step(state, *arguments)

    monkeypatch.setattr("sentorder.orderer.training.SETTINGS", {"set": {"checkpoint_steps": 2}})
    with monkeypatch.context() as patch:
        patch.setattr(training, "take_step", fill_the_disk)
        assert "No space left" in train(fails=True)
    assert Path("model/model.safetensors").read_bytes() == weights
    train()
    assert "Resuming from the checkpoint at step 2" in sentorder.messages
    assert Path("model/model.safetensors").read_bytes() != weights
    assert names_in() == ["corpus.txt", "model"]


def test_refusals_leave_nothing_behind_and_take_nothing_away(train):
    Path("one.txt").write_text(as_text(recipes(1, 0)))
    assert "split of dataset 'one.txt' is empty" in train(corpus="one.txt", fails=True)
    assert names_in() == ["corpus.txt", "one.txt"]
    Path("model").mkdir()
    Path("model/thesis.tex").write_text("mine")
    assert "holds thesis.tex" in train(fails=True)
    assert names_in("model") == ["thesis.tex"]


def test_a_title_model_and_its_titles(sentorder, tiny_language_model):
    Path("my book").mkdir()
    for name, text in cookbook(12, 0).items():
        Path("my book", name).write_text(text)
    assert "24 sections" in sentorder("train", "my book", "--out", "titles")
    markdown = cookbook(1, 1)["0.md"]
    Path("new.md").write_text(markdown, "utf-16", newline="\r\n")
    headings = [line[3:] for line in markdown.splitlines() if line.startswith("##")]
    lines = sentorder("title", "new.md", "--model", "titles", "--sections").splitlines()
    assert lines == [f"new.md: {heading}\t{heading}" for heading in headings]
    text = markdown.split("\n\n")[1].encode()
    assert sentorder("title", "-m", "titles", stdin=text) == f"{headings[0]}\n"
    assert sentorder("title", "-m", "titles", stdin=b"Notes\n\n\t" + text) == f"{headings[0]}\n"
    found = json.loads(sentorder("title", "-m", "titles", "--length", 1, "--json", stdin=text))
    assert found["title"].lower() in headings[0].lower().split()
    assert "no prose" in sentorder("title", "-m", "titles", stdin=b"# Only this", fails=True)
    assert "the limit is" in sentorder("title", stdin=b"word " * 200_001, fails=True)
    assert "no title model" in sentorder("title", "new.md", "-m", "my book", fails=True)
    for options in (["--no-rerank"], ["-m", "titles", "--language-model", tiny_language_model]):
        title = sentorder("title", *options, stdin=text)
        assert words(title) and set(words(title)) <= set(words(text.decode()))
    assert "no prose" in sentorder("title", stdin=b"$x + y$ `code`", fails=True)


@pytest.mark.parametrize(
    "flag", ["--judge", "--dev a.txt", "--encoder x", "--scorer pair", "--epochs 1", "--column a"]
)
def test_a_title_model_refuses_what_only_an_ordering_model_would_read(sentorder, flag):
    error = sentorder("train", ".", "--out", "titles", *flag.split(), fails=True)
    assert f"no use for {flag.split()[0]}. Drop" in error


def test_training_deletes_neither_its_corpus_nor_a_model_of_another_task(sentorder, tiny_model):
    Path("project").mkdir()
    Path("project/titles.json").write_text(corpus := json.dumps(recipes(40, 0)))
    for source in ("project/titles.json", shutil.copy("project/titles.json", "copy.json")):
        assert "project" in sentorder("train", source, "--out", "project", fails=True)
    assert Path("project/titles.json").read_text() == corpus
    Path("book").mkdir()
    for name, text in cookbook(12, 0).items():
        Path("book", name).write_text(text)
    shutil.copytree(tiny_model, "model")
    assert "a model for ordering" in sentorder("train", "book", "--out", "model", fails=True)
    assert names_in("model") == names_in(tiny_model)
    sentorder("train", "book", "--out", "titles")
    assert "a model for titles" in sentorder("train", "copy.json", "--out", "titles", fails=True)
