"""Read labeled units, instructions and multiple-choice options in plain text."""

import textwrap
from pathlib import Path

import pytest

from reversal import contents_of, reversed_text
from sentorder import split
from sentorder.inputs.gold import gold_indices

CASES = Path(__file__).parents[1] / "cases"
PARAGRAPHS = [
    "The kiln was lit at dusk and fed with beech. Two potters kept watch over it in turns.",
    "Clay came from a pit behind the village. It was left out in the frost for a whole winter.",
    "The door was opened after three days of cooling. Most of the jugs had come through whole.",
]
INTRO = "A village pottery worked to the rhythm of the seasons. Nothing could be hurried there."
STEPS = ["It was mended.", "A flood took the bridge.", "All went round.", "The mayor crossed."]


def units_in(text, name="a.txt"):
    return [passage.sentences for passage in contents_of(text, name=name).passages]


def read_case(name):
    return (CASES / name).read_text()


def test_an_exam_question_has_three_units_and_its_opening_stays_on_top():
    text = read_case("wrapped_blocks/a.txt")
    (units,) = units_in(text)
    assert [unit[:8] for unit in units] == ["(A) Each", "(B) Sate", "(C) The "]
    assert reversed_text(text, name="a.txt").startswith(text[: text.index("(A)")] + "(C)")


@pytest.mark.parametrize("name", ["a.txt", "a.md"])
@pytest.mark.parametrize("width", [40, 62, 500])
@pytest.mark.parametrize("gap", ["\n", "\n\n", "\r\n"])
@pytest.mark.parametrize("labels", [["(A)", "(B)", "(C)"], ["P:", "Q:", "R:"], ["a)", "b)", "c)"]])
def test_a_labeled_block_is_one_unit_however_it_is_wrapped(labels, gap, width, name):
    units = [f"{label} {text}" for label, text in zip(labels, PARAGRAPHS, strict=True)]
    intro, *wrapped = (textwrap.fill(text, width) for text in (INTRO, *units))
    text = gap.join([intro, *wrapped])
    assert units_in(text, name) == [units]
    assert reversed_text(text, name=name) == gap.join([intro, *wrapped[::-1]])


@pytest.mark.parametrize("gap", ["\n", "\n\n"])
def test_a_numbered_step_with_a_hanging_indent_is_one_unit(gap):
    units = [f"{number}. {text}" for number, text in enumerate(PARAGRAPHS, 1)]
    text = gap.join(textwrap.fill(unit, 50, subsequent_indent="   ") for unit in units)
    (passage,) = contents_of(text, name="a.txt").passages
    assert passage.sentences == units
    assert passage.is_labeled


def test_letter_labels_inside_a_paragraph_group_its_sentences():
    units = [f"({label}) {text}" for label, text in zip("ABC", PARAGRAPHS, strict=True)]
    assert split(" ".join(units)) == units
    assert units_in(f"# Pots\n\n| a |\n|-|\n\n{' '.join(units)}", "a.md") == [units]


def test_numbered_points_in_the_middle_of_a_paragraph_do_not_group_sentences():
    points = "We show two things. (1) It works. It is fast. (2) It is small. That is all."
    assert len(split(points)) == 5


def test_numbered_documents_with_one_sentence_per_line_are_not_joined():
    text = "1. We met.\nWe ate.\nWe left.\n\n2. It rose.\nIt shone.\nIt set.\n"
    assert list(map(len, units_in(text))) == [3, 3]


@pytest.mark.parametrize(
    ("above", "below"), [(STEPS, []), ([], STEPS), (STEPS[:1], ["Wait 10 minutes."])]
)
def test_a_short_list_inside_a_document_is_read_line_by_line(above, below):
    lines = [*above, "1. Dig the clay.", "2. Light the kiln.", *below]
    assert units_in("\n".join(lines)) == [lines]


def test_prose_around_a_list_is_still_ordered():
    text = f"{INTRO}\n\n- Dig the clay.\n- Light the kiln.\n\n{PARAGRAPHS[0]}\n"
    assert list(map(len, units_in(text))) == [2, 2, 2]
    text = f"{INTRO}\n\n1. {PARAGRAPHS[0]}\n2. {PARAGRAPHS[1]}\n"
    assert list(map(len, units_in(text))) == [2, 2]


def test_order_leaves_multiple_choice_options_below_the_units(sentorder, reverser):
    lines = read_case("exam_options/a.txt").splitlines()
    units = lines[:4]
    options = lines[4:]
    assert sentorder("order", CASES / "exam_options/a.txt").splitlines() == units[::-1] + options


@pytest.mark.parametrize("name", ["a.txt", "a.md"])
@pytest.mark.parametrize("gap", ["\n", "\n\n"])
@pytest.mark.parametrize(
    ("labels", "options"),
    [
        ("1234", "(a) 1234\n(b) 2314\n(c) 2143\n(d) None of these\nAnswer: (b)"),
        ("1234", "Options:\nA. 1, 2, 3, 4\nB. 2, 3, 1, 4\nAns. B"),
        ("ABCD", "1) ABCD  2) BCAD  3) BADC  4) DCBA\nCorrect answer: Option 2"),
        ("ABCD", "① (A)-(B)-(C)-(D)\n② (B)-(C)-(A)-(D)\nAnswer: ②"),
        ("ABCD", "(a) No change\n(b) BCAD\n(c) CBAD\nAnswer: b"),
        ("ABCD", "(a) BCAD\n(b) ABCD\n(c) CBAD\nAnswer: (a)"),
        ("ABCD", "(a) ABCD\n(b) CBAD\n(c) BCAD\nAnswer: (c)"),
        ("PQRS", "Which order is right?\n(a) PQRS\n(b) QRPS\nAnswer: (b) QRPS"),
    ],
    ids=range(8),
)
def test_options_are_not_units_and_the_answer_picks_the_gold_order(labels, options, gap, name):
    units = [f"{label}. {step}" for label, step in zip(labels, STEPS, strict=True)]
    question = "\n".join(units) + gap + options
    first, second = contents_of(f"{question}\n\n{question}\n", name=name).passages
    assert first.sentences == second.sentences == units
    assert gold_indices(first) == gold_indices(second) == [1, 2, 0, 3]


@pytest.mark.parametrize(
    "lines",
    [
        ["1. It opened.", "2. It shut.", "3. 2013"],
        [*STEPS[:2], "10, 9, 8, 7, 6, 5.", *STEPS[2:]],
        [
            *STEPS[:2],
            "6-4, 3-6, 7-5.",
            "10:30 a.m.",
            "11:45 a.m.",
            "Answer: even numbers.",
            STEPS[2],
        ],
        ["A. Smith built it.", STEPS[0], "B. Jones sold it.", STEPS[1]],
        ["We add it up.", "The total is 3 + 4.", "= 7 apples in all."],
    ],
    ids=range(5),
)
def test_ordinary_lines_are_not_mistaken_for_options_labels_or_markup(lines):
    assert units_in("\n".join([*STEPS[:2], "", *lines, "", *STEPS])) == [STEPS[:2], lines, STEPS]


def test_questions_with_no_blank_line_between_are_both_read():
    units = [f"{label}. {step}" for label, step in zip("ABCD", STEPS, strict=True)]
    question = "\n".join([*units, "(a) BCAD", "(b) ABCD", "Answer: (a)"])
    assert units_in(f"{question}\n{question}") == [units, units]


@pytest.mark.parametrize(
    "below", ["The proper sequence should be", "Write your answer in the box.", "* mayor: a chief"]
)
def test_instructions_and_footnotes_stay_above_and_below(sentorder, reverser, below):
    above = ["Read the parts below.", "Put them in order."]
    units = [f"{number}. {step}" for number, step in enumerate(STEPS, 1)]
    output = sentorder("order", stdin="\n".join([*above, *units, below]).encode())
    assert output.splitlines() == [*above, *units[::-1], below]


def test_an_exam_in_markdown_is_printed_whole(sentorder, reverser):
    Path("a.md").write_text("## One\n\n1. We met.\n2. We left.\n\n- (a) 1-2\n- (b) 2-1\n")
    output = sentorder("order", "a.md")
    assert output == "## One\n\n2. We left.\n1. We met.\n\n- (a) 1-2\n- (b) 2-1\n"


def test_an_unlabeled_example_stays_on_top_with_its_options(sentorder, reverser):
    example = ["An example", "We met.", "We left.", "(a) 1-2", "(b) 2-1"]
    units = [f"({label}) {text}" for label, text in zip("ABC", PARAGRAPHS, strict=True)]
    text = "\n".join([*example, "", *units])
    output = sentorder("order", stdin=text.encode())
    assert output.splitlines() == [*example, "", *units[::-1]]
