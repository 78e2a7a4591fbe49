"""The shipped model, on the hub's encoder and language model."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest
from transformers import AutoConfig

from project import ROOT
from sentorder import Orderer
from sentorder.models.card import read_card
from sentorder.models.hub import fetch_all
from sentorder.models.identity import weights_sha256
from sentorder.models.int8.configs import ENCODER_SETTINGS, config_of
from sentorder.models.ready import READY, READY_ENCODER
from sentorder.scoring.set.difference import hub_needs
from sentorder.support.errors import InputError

CARD = read_card(READY)
SOURCES = [*hub_needs(CARD), CARD["rerank"]["language_model"]]


def test_it_is_small_pinned_and_described():
    files = list(READY.iterdir())
    assert {path.suffix for path in files} == {".json", ".safetensors"}
    assert sum(path.stat().st_size for path in files) < 25e6
    assert len(SOURCES) == 2 and all(re.search(r"@[0-9a-f]{40}$", source) for source in SOURCES)
    assert CARD["limits"] and CARD["figures"] and "nsf" not in CARD["sources"]


def remarks(output):
    """Scores depend on the processor, so an example needs a wide gap after its last move."""
    return set(re.sub(r"score [\d.]+|(?<=: )or ", "", output).splitlines())


@pytest.fixture(scope="module")
def folders():
    try:
        return fetch_all(SOURCES)
    except InputError:
        pytest.skip("the model hub cannot be reached")


def test_its_configs_are_read_as_transformers_reads_them(folders):
    llama = {"head_dim", "num_key_value_heads", "rope_parameters", "rms_norm_eps"}
    for folder, needed in zip(folders, (ENCODER_SETTINGS, llama), strict=True):
        ours, theirs = config_of(folder), AutoConfig.from_pretrained(folder).to_dict()
        shared = ours.keys() & theirs.keys() - {"transformers_version", "_name_or_path"}
        assert shared >= needed
        assert {name: ours[name] for name in shared} == {name: theirs[name] for name in shared}


def test_its_configs_are_read_without_importing_transformers(folders):
    program = (
        "import pathlib, sys; from sentorder.models.int8.configs import config_of"
        "; [config_of(pathlib.Path(f)) for f in sys.argv[1:]]; print('transformers' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", program, *folders]) == b"False\n"


def test_the_readme_shows_its_real_output(sentorder, folders):
    readme = (ROOT / "README.md").read_text()
    shown = re.findall(r"^\$ (.*)\n((?:(?!\$ |```).*\n)*)", readme, re.MULTILINE)
    assert sum(command.startswith("sentorder") for command, _ in shown) >= 2
    for command, output in shown:
        program, *arguments = command.split()
        if program == "cat":
            Path(*arguments).write_text(output)
        elif "(score" in output:
            assert remarks(sentorder(*arguments)) == remarks(output)
        else:
            assert sentorder(*arguments) == output
    lines = Path("shuffled.txt").read_text().splitlines()
    found = json.loads(sentorder("order", "shuffled.txt", "--json"))["sentences"]
    assert Orderer.load().order(lines[::-1]).sentences == found != lines


def test_its_card_identifies_its_language_model_and_encoder(folders):
    assert CARD["language_model_sha256"] == weights_sha256(folders[1])
    assert CARD["encoder"] == READY_ENCODER


def test_a_new_unit_goes_to_the_section_that_it_belongs_in(sentorder, folders):
    cases, ferry = ROOT / "tests/cases/insert_section", "Eastwick got its first ferry in 1902."
    assert f"## The ferry\n\n{ferry} The boat" in sentorder("insert", ferry, cases / "a.md")
    recipe = sentorder("insert", "Preheat the oven.", cases / "a_recipe.md", "--units", "items")
    assert "Preheat" in recipe.partition("## Method")[2]


@pytest.mark.parametrize("gap", [" ", "\n", "\n\n"])
def test_a_summary_of_a_story_keeps_its_order(sentorder, folders, gap):
    story = (ROOT / "tests/cases/summary_order/a.txt").read_text()
    Path("a.txt").write_text(story.replace(" On the", f"{gap}On the").replace(" A w", f"{gap}A w"))
    summary = sentorder("summarize", "a.txt").splitlines()
    assert len(summary) == 4 and summary == sorted(summary, key=story.index)
