"""The ready model, with its real encoder and language model from the hub."""

import json
import random
import re
import subprocess
import sys
from pathlib import Path

import pytest
from transformers import AutoConfig

from project import ROOT
from sentorder import Orderer, evaluate
from sentorder.models.card import read_card
from sentorder.models.hub import fetch_models
from sentorder.models.int8.pretrained import ENCODER_SETTINGS, read_config
from sentorder.models.ready import READY_ENCODER, READY_FOLDER
from sentorder.models.weights import weights_sha256
from sentorder.scoring.set.delta import required_base_models
from sentorder.support.errors import InputError

CARD = read_card(READY_FOLDER)
SOURCES = [*required_base_models(CARD), CARD["rerank"]["language_model"]]
READ_CONFIGS_SCRIPT = """
import pathlib, sys
from sentorder.models.int8.pretrained import read_config

for folder in sys.argv[1:]:
    read_config(pathlib.Path(folder))
print("transformers" in sys.modules)
"""


@pytest.fixture(scope="module")
def folders():
    """The folders of the pretrained encoder and language model. Skips if they cannot be had."""
    try:
        return fetch_models(SOURCES)
    except InputError:
        pytest.skip("the model hub cannot be reached")


def suggestions_in(output):
    """Return the suggestions of `check` without their scores and ranks.

    Scores differ between processors, so an example must have no move close to the cutoff.
    """
    return set(re.sub(r"score [\d.]+|(?<=: )or ", "", output).splitlines())


def invented_abstracts():
    lines = (ROOT / "corpora/invented_abstracts.txt").read_text().splitlines()
    return [line.split(" <eos> ") for line in lines]


def metrics_after_shuffling(model, documents):
    rng = random.Random(0)
    shuffled = [rng.sample(document, len(document)) for document in documents]
    return evaluate([result.sentences for result in model.order_batch(shuffled)], documents)


def test_the_ready_model_is_small_pinned_and_documented():
    files = list(READY_FOLDER.iterdir())
    assert {path.suffix for path in files} == {".json", ".safetensors"}
    assert sum(path.stat().st_size for path in files) < 25e6
    assert len(SOURCES) == 2
    assert all(re.search(r"@[0-9a-f]{40}$", source) for source in SOURCES)
    assert CARD["limits"]
    assert CARD["figures"]
    assert "nsf" not in CARD["sources"]


def test_accuracy_without_reranking_stays_above_its_floor(folders):
    metrics = metrics_after_shuffling(Orderer.load(rerank=False), invented_abstracts())
    assert metrics["documents"] == 80
    # Measured: tau 0.653, and 25% exactly right. The floors allow for other processors.
    assert metrics["tau"] >= 0.63
    assert metrics["pmr"] >= 21


def test_accuracy_with_reranking_stays_above_its_floor(folders):
    # From six sentences on, the language model also reads links, which takes twice as long.
    documents = [document for document in invented_abstracts() if len(document) == 5]
    metrics = metrics_after_shuffling(Orderer.load(), documents)
    assert metrics["documents"] == 9
    # Measured: tau 0.800, and 44% exactly right. Without reranking, tau is 0.711, below the floor.
    assert metrics["tau"] >= 0.73
    assert metrics["pmr"] >= 33


def test_configs_are_read_as_transformers_reads_them(folders):
    llama_keys = {"head_dim", "num_key_value_heads", "rope_parameters", "rms_norm_eps"}
    for folder, required_keys in zip(folders, (ENCODER_SETTINGS, llama_keys), strict=True):
        actual = read_config(folder)
        expected = AutoConfig.from_pretrained(folder).to_dict()
        keys = (actual.keys() & expected.keys()) - {"transformers_version", "_name_or_path"}
        assert keys >= required_keys
        assert {key: actual[key] for key in keys} == {key: expected[key] for key in keys}


def test_configs_are_read_without_importing_transformers(folders):
    output = subprocess.check_output([sys.executable, "-c", READ_CONFIGS_SCRIPT, *folders])
    assert output == b"False\n"


def test_the_console_examples_of_the_docs_show_the_real_output(sentorder, folders):
    pages = (ROOT / "README.md").read_text() + (ROOT / "docs/your-text.md").read_text()
    examples = re.findall(r"^\$ (.*)\n((?:(?!\$ |```).*\n)*)", pages, re.MULTILINE)
    assert sum(command.startswith("sentorder") for command, _ in examples) >= 2
    for command, output in examples:
        program, *arguments = command.split()
        if program == "cat":
            Path(*arguments).write_text(output)
        elif "(score" in output:
            assert suggestions_in(sentorder(*arguments)) == suggestions_in(output)
        else:
            assert sentorder(*arguments) == output

    lines = Path("shuffled.txt").read_text().splitlines()
    ordered_lines = json.loads(sentorder("order", "shuffled.txt", "--json"))["sentences"]
    assert ordered_lines != lines
    assert Orderer.load().order(lines[::-1]).sentences == ordered_lines


def test_the_card_identifies_the_language_model_and_the_encoder(folders):
    assert CARD["language_model_sha256"] == weights_sha256(folders[1])
    assert CARD["encoder"] == READY_ENCODER


def test_insert_puts_a_new_unit_in_the_section_that_it_belongs_in(sentorder, folders):
    cases = ROOT / "tests/cases/insert_section"
    ferry = "Eastwick got its first ferry in 1902."
    assert f"## The ferry\n\n{ferry} The boat" in sentorder("insert", ferry, cases / "a.md")
    recipe = sentorder("insert", "Preheat the oven.", cases / "a_recipe.md", "--units", "items")
    assert "Preheat" in recipe.partition("## Method")[2]


@pytest.mark.parametrize("gap", [" ", "\n", "\n\n"])
def test_a_summary_of_a_story_keeps_its_order(sentorder, folders, gap):
    story = (ROOT / "tests/cases/summary_order/a.txt").read_text()
    Path("a.txt").write_text(story.replace(" On the", f"{gap}On the").replace(" A w", f"{gap}A w"))
    summary = sentorder("summarize", "a.txt").splitlines()
    assert len(summary) == 4
    assert summary == sorted(summary, key=story.index)
