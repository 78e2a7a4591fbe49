"""The shipped model, on the hub's encoder and language model."""

import json
import re
from pathlib import Path

import pytest

from project import ROOT
from sentorder import Orderer
from sentorder.errors import InputError
from sentorder.scoring.card import read_card
from sentorder.scoring.difference import hub_needs
from sentorder.scoring.hub import fetch_all
from sentorder.scoring.ready import READY

CARD = read_card(READY)
SOURCES = [*hub_needs(CARD), CARD["rerank"]["language_model"]]


def test_it_is_small_pinned_and_described():
    files = list(READY.iterdir())
    assert {path.suffix for path in files} == {".json", ".safetensors"}
    assert sum(path.stat().st_size for path in files) < 25e6
    assert len(SOURCES) == 2 and all(re.search(r"@[0-9a-f]{40}$", source) for source in SOURCES)
    assert CARD["limits"] and CARD["figures"] and "nsf" not in CARD["sources"]


def remarks(output):
    """Probabilities depend on the processor, so an example needs a wide gap after its last move."""
    return set(re.sub(r"\d+%|(?<=: )or ", "", output).splitlines())


def test_the_readme_shows_its_real_output(sentorder):
    try:
        fetch_all(SOURCES)
    except InputError:
        pytest.skip("the model hub cannot be reached")
    readme = (ROOT / "README.md").read_text()
    shown = re.findall(r"^\$ (.*)\n((?:(?!\$ |```).*\n)*)", readme, re.MULTILINE)
    assert sum(command.startswith("sentorder") for command, _ in shown) >= 2
    for command, output in shown:
        program, *arguments = command.split()
        if program == "cat":
            Path(*arguments).write_text(output)
        elif "%" in output:
            assert remarks(sentorder(*arguments)) == remarks(output)
        else:
            assert sentorder(*arguments) == output
    lines = Path("shuffled.txt").read_text().splitlines()
    found = json.loads(sentorder("order", "shuffled.txt", "--json"))["sentences"]
    assert Orderer.load().order(lines[::-1]).sentences == found != lines
