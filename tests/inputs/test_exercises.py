"""Labelled blocks, options, page breaks and sentence markers in plain text."""

import textwrap
from pathlib import Path

import pytest

from reversal import contents_of, reversed_text
from sentorder import InputError, split
from sentorder.inputs.gold import gold_indices

CASES = Path(__file__).parents[1] / "cases"
BLOCKS = [
    "The kiln was lit at dusk and fed with beech. Two potters kept watch over it in turns.",
    "Clay came from a pit behind the village. It was left out in the frost for a whole winter.",
    "The door was opened after three days of cooling. Most of the jugs had come through whole.",
]
LEAD = "A village pottery worked to the rhythm of the seasons. Nothing could be hurried there."
STEPS = ["It was mended.", "A flood took the bridge.", "All went round.", "The mayor crossed."]


def units_in(text, name="a.txt"):
    return [passage.sentences for passage in contents_of(text, name=name).passages]


def case(name):
    return (CASES / name).read_text()


def test_the_parts_of_an_exam_question_are_three_units_under_its_opening():
    text = case("wrapped_blocks/a.txt")
    (units,) = units_in(text)
    assert [unit[:8] for unit in units] == ["(A) Each", "(B) Sate", "(C) The "]
    assert reversed_text(text, name="a.txt").startswith(text[: text.index("(A)")] + "(C)")


@pytest.mark.parametrize("name", ["a.txt", "a.md"])
@pytest.mark.parametrize("width", [40, 62, 500])
@pytest.mark.parametrize("gap", ["\n", "\n\n", "\r\n"])
@pytest.mark.parametrize("labels", [["(A)", "(B)", "(C)"], ["P:", "Q:", "R:"], ["a)", "b)", "c)"]])
def test_a_labelled_block_is_one_unit_however_it_is_wrapped(labels, gap, width, name):
    units = [f"{label} {block}" for label, block in zip(labels, BLOCKS, strict=True)]
    lead, *wrapped = (textwrap.fill(text, width) for text in (LEAD, *units))
    text = gap.join([lead, *wrapped])
    assert units_in(text, name) == [units]
    assert reversed_text(text, name=name) == gap.join([lead, *wrapped[::-1]])


@pytest.mark.parametrize("gap", ["\n", "\n\n"])
def test_so_is_a_numbered_step_with_a_hanging_indent(gap):
    units = [f"{number}. {block}" for number, block in enumerate(BLOCKS, 1)]
    text = gap.join(textwrap.fill(unit, 50, subsequent_indent="   ") for unit in units)
    assert units_in(text) == [units]


def test_labels_inside_a_paragraph():
    units = [f"({label}) {block}" for label, block in zip("ABC", BLOCKS, strict=True)]
    assert split(" ".join(units)) == units
    assert units_in(f"# Pots\n\n| a |\n|-|\n\n{' '.join(units)}", "a.md") == [units]
    points = "We show two things. (1) It works. It is fast. (2) It is small. That is all."
    assert len(split(points)) == 5


def test_numbered_documents_of_a_sentence_a_line_stay_apart():
    text = "1. We met.\nWe ate.\nWe left.\n\n2. It rose.\nIt shone.\nIt set.\n"
    assert list(map(len, units_in(text))) == [3, 3]


@pytest.mark.parametrize(
    ("above", "below"), [(STEPS, []), ([], STEPS), (STEPS[:1], ["Wait 10 minutes."])]
)
def test_a_list_inside_a_document_of_a_sentence_a_line_takes_nothing_from_it(above, below):
    lines = [*above, "1. Dig the clay.", "2. Light the kiln.", *below]
    assert units_in("\n".join(lines)) == [lines]


def test_prose_around_a_list_is_still_ordered():
    text = f"{LEAD}\n\n- Dig the clay.\n- Light the kiln.\n\n{BLOCKS[0]}\n"
    assert list(map(len, units_in(text))) == [2, 2, 2]
    text = f"{LEAD}\n\n1. {BLOCKS[0]}\n2. {BLOCKS[1]}\n"
    assert list(map(len, units_in(text))) == [2, 2]


def test_the_options_of_the_case_are_no_units(sentorder, reverser):
    lines = case("exam_options/a.txt").splitlines()
    assert sentorder("order", CASES / "exam_options/a.txt").splitlines() == lines[3::-1] + lines[4:]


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
        ("PQRS", "Which order is right?\n(a) PQRS\n(b) QRPS\nAnswer: (b) QRPS"),
    ],
    ids=range(6),
)
def test_options_are_no_units_and_an_answer_may_pick_one(labels, options, gap, name):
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
def test_ordinary_lines_are_no_options_labels_or_markup(lines):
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
    assert (
        sentorder("order", "a.md") == "## One\n\n2. We left.\n1. We met.\n\n- (a) 1-2\n- (b) 2-1\n"
    )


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
def test_a_sentence_that_crosses_a_page_is_one(page_break, line_end):
    text = case("page_break/a.txt")
    before, after = text[: text.index("\n\n")], text[text.index("could") :]
    broken = (before + page_break + after).replace("\n", line_end)
    assert units_in(broken) == [split(f"{before} {after}")]
    moved = reversed_text(broken, name="a.txt")
    assert moved.startswith("The totals") and sorted(moved) == sorted(broken)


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
def test_a_page_break_that_cannot_be_told_from_the_text_is_refused(name, page_break):
    text = case("page_break/a.txt")
    broken = text[: text.index("\n\n")] + page_break + text[text.index("could") :]
    with pytest.raises(InputError, match=r"line \d: a sentence seems to cross a page break"):
        units_in(broken, name)


def test_a_command_between_the_halves_of_a_sentence_is_no_page_break():
    text = f"{LEAD} To build it, run\n\n  make all\n\nand wait. {BLOCKS[0]}"
    assert len(units_in(text)) == 3


def test_a_page_break_between_paragraphs_only_loses_its_number():
    text = f"{BLOCKS[0]}\n\n7\n\n\f{BLOCKS[1]}\n\f"
    assert units_in(text) == [split(BLOCKS[0]), split(BLOCKS[1])]


@pytest.mark.parametrize(
    "marker", ["<q>", " <q> ", "<n>", " <N> ", " <eos> ", " </s> <s> ", " [SEP] "]
)
def test_a_marker_ends_a_unit_and_is_dropped(marker):
    text = case("sentence_markers/a.txt")
    lines = [line.split("<q>") for line in text.splitlines()]
    assert units_in(text.replace("<q>", marker)) == lines
    backwards = "".join(marker.join(units[::-1]) + "\n" for units in lines)
    assert reversed_text(text.replace("<q>", marker), name="a.txt") == backwards


@pytest.mark.parametrize(
    "text", ["Run it <n> times.", "He said <q>go home</q> to me.", "Use a <q> tag."]
)
def test_a_placeholder_or_a_tag_is_no_marker(text):
    assert split(f"{text} It ends.") == [text, "It ends."]


@pytest.mark.parametrize("name", ["a.asc", "a.txt", "a"])
def test_asciidoc_is_refused_under_any_name(name):
    with pytest.raises(InputError, match="is AsciiDoc source"):
        units_in(case("asciidoc_prose/a.asc"), name)


def test_so_is_asciidoc_with_only_a_title_to_show_it():
    with pytest.raises(InputError, match="is AsciiDoc source"):
        units_in("= Guide\nAnn Lee\n\nFeed it daily.\nThrow half away.\n")


def test_a_title_above_a_document_a_line_gains_no_blank_line():
    text = "Garden\n======\nwe dug . <eos> we sowed .\nit grew . <eos> we ate .\n"
    first, second = contents_of(text, name="a.txt").passages
    assert (first.heading, second.heading) == (["Garden", "======"], [])


def test_options_under_text_that_stays_on_top_are_printed_too(sentorder, reverser):
    example = ["An example", "We met.", "We left.", "(a) 1-2", "(b) 2-1"]
    units = [f"({label}) {block}" for label, block in zip("ABC", BLOCKS, strict=True)]
    text = "\n".join([*example, "", *units])
    assert set(sentorder("order", stdin=text.encode()).splitlines()) >= {*example, *units}
