"""Rejoin or refuse sentences that cross a page break in text exported from a PDF."""

from pathlib import Path

import pytest

from reversal import contents_of, reversed_text
from sentorder import InputError, split

SURVEY = (Path(__file__).parents[1] / "cases/page_break/a.txt").read_text()
# The text on each side of a page break that falls inside a sentence.
BEFORE = SURVEY[: SURVEY.index("\n\n")]
AFTER = SURVEY[SURVEY.index("could") :]
PARAGRAPHS = [
    "The kiln was lit at dusk and fed with beech. Two potters kept watch over it in turns.",
    "Clay came from a pit behind the village. It was left out in the frost for a whole winter.",
]
INTRO = "A village pottery worked to the rhythm of the seasons. Nothing could be hurried there."


def units_in(text, name="a.txt"):
    return [passage.sentences for passage in contents_of(text, name=name).passages]


@pytest.mark.parametrize(
    "page_break",
    [
        "\n\n7\n\n\fShore Birds Annual Report\n\n",
        "\n\f",
        "\n\n\f",
        "\n- 7 -\n\f\n",
        "\n\nPage 7 of 12\n\nShore Birds Annual Report\n\n",
        "\n\nCounty Survey\n7\n\f\nShore Birds\n\n",
    ],
    ids=range(6),
)
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_a_sentence_that_crosses_a_page_break_is_rejoined(page_break, line_end):
    broken = (BEFORE + page_break + AFTER).replace("\n", line_end)
    assert units_in(broken) == [split(f"{BEFORE} {AFTER}")]
    moved = reversed_text(broken, name="a.txt")
    assert moved.startswith("The totals")
    assert sorted(moved) == sorted(broken)


@pytest.mark.parametrize(
    ("name", "page_break"),
    [
        ("a.txt", "\n\fShore Birds Annual Report\n"),
        ("a.txt", "\n\n1 Counts are approximate.\n\n\f"),
        ("a.txt", "\nAnnual Report 7\n\f"),
        ("a.md", "\n\n7\n\n\f"),
        ("a.txt", "\n\n412\n\n"),
        ("a.txt", "\n7\n"),
        ("a.txt", "\n\nvii\n\n"),
        ("a.txt", "\n\nShore Birds Annual Report 7\n\n"),
        ("a.txt", "\n\n7\n\nCromer "),
    ],
    ids=range(9),
)
def test_an_ambiguous_page_break_inside_a_sentence_is_refused(name, page_break):
    broken = BEFORE + page_break + AFTER
    with pytest.raises(InputError, match=r"line \d: a sentence seems to cross a page break"):
        units_in(broken, name)


def test_a_shell_command_inside_a_sentence_is_not_a_page_break():
    text = f"{INTRO} To build it, run\n\n  make all\n\nand wait. {PARAGRAPHS[0]}"
    assert len(units_in(text)) == 3


def test_a_page_break_between_paragraphs_drops_only_the_page_number():
    text = f"{PARAGRAPHS[0]}\n\n7\n\n\f{PARAGRAPHS[1]}\n\f"
    assert units_in(text) == [split(PARAGRAPHS[0]), split(PARAGRAPHS[1])]
    # A page number that was not dropped would become the second paragraph's title.
    assert [passage.heading for passage in contents_of(text, name="a.txt").passages] == [[], []]
