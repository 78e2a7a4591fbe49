"""Read plain text with one document per line, and markers such as <eos> between sentences."""

from pathlib import Path

import pytest

from reversal import contents_of, reversed_text
from sentorder import split

CASES = Path(__file__).parents[1] / "cases"


def units_in(text, name="a.txt"):
    return [passage.sentences for passage in contents_of(text, name=name).passages]


@pytest.mark.parametrize(
    "marker", ["<q>", " <q> ", "<n>", " <N> ", " <eos> ", " </s> <s> ", " [SEP] "]
)
def test_a_marker_ends_a_unit_and_is_dropped(marker):
    text = (CASES / "sentence_markers/a.txt").read_text()
    lines = [line.split("<q>") for line in text.splitlines()]
    assert units_in(text.replace("<q>", marker)) == lines
    backwards = "".join(marker.join(units[::-1]) + "\n" for units in lines)
    assert reversed_text(text.replace("<q>", marker), name="a.txt") == backwards


@pytest.mark.parametrize(
    "text", ["Run it <n> times.", "He said <q>go home</q> to me.", "Use a <q> tag."]
)
def test_a_placeholder_or_an_html_tag_is_not_a_marker(text):
    assert split(f"{text} It ends.") == [text, "It ends."]


def test_a_title_belongs_to_the_first_document_and_gains_no_blank_line():
    text = "Garden\n======\nwe dug . <eos> we sowed .\nit grew . <eos> we ate .\n"
    first, second = contents_of(text, name="a.txt").passages
    assert (first.heading, second.heading) == (["Garden", "======"], [])
