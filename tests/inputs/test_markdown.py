"""Reorder and insert units in Markdown without disturbing its markup."""

import pytest

from reversal import contents_of, reversed_text
from sentorder.inputs.inserting import insert_unit
from sentorder.inputs.markdown.page import Page

# The kind of unit, a text, and that text with everything that can move reversed.
CASES = [
    ("sentences", "> [!NOTE]\n> A cat sat. It ate.\n", "> [!NOTE]\n> It ate. A cat sat.\n"),
    ("sentences", "::: tip\nA cat sat. It ate.\n:::\n", "::: tip\nA cat sat. It ate.\n:::\n"),
    ("paragraphs", "+++\na = 1\n+++\n\nA.\n\nB.\n", "+++\na = 1\n+++\n\nB.\n\nA.\n"),
    ("paragraphs", "A.\n\nB.\n\n[^1]: A b c.\n", "B.\n\nA.\n\n[^1]: A b c.\n"),
    ("paragraphs", "A.\n\n<div>\n\nB.\n\nC.\n\n</div>", "A.\n\n<div>\n\nB.\n\nC.\n\n</div>"),
    ("sentences", "A cat sat. It ate.\n\xa0", "It ate. A cat sat.\n\xa0"),
    ("sentences", "A cat sat. It ate.\n\n\xa0", "It ate. A cat sat.\n\n\xa0"),
    ("sentences", "Use $a! B$ now. It is $c. D$ too.", "It is $c. D$ too. Use $a! B$ now."),
    ("items", "1. A\n2. B\n3.\n", "1. A\n2. B\n3.\n"),
    (
        "sentences",
        "# One. Two.\n\nA cat sat.  It was\nfat.\n",
        "# One. Two.\n\nIt was\nfat.  A cat sat.\n",
    ),
    ("sentences", "> A cat\n> sat. It ate.\n", "> It ate. A cat\n> sat.\n"),
    ("sentences", "- [x] A cat sat. It ate.\n", "- [x] It ate. A cat sat.\n"),
    ("sentences", "*A cat sat. It ate.* We left.", "We left. *A cat sat. It ate.*"),
    ("sentences", "Type `a. B` now. See [It. Is](u).", "See [It. Is](u). Type `a. B` now."),
    ("sentences", "It fell. # Marks count. We left.", "We left. It fell. # Marks count."),
    (
        "paragraphs",
        "---\na: b\n---\nOne.\n\n```\nx\n\ny\n```\n\nTwo.\n\n![A cat](u)\n\n"
        "# H\n\n| a |\n|-|\n\nThree.\n\n\nFour.",
        "---\na: b\n---\nTwo.\n\n![A cat](u)\n\nOne.\n\n```\nx\n\ny\n```\n\n"
        "# H\n\n| a |\n|-|\n\nFour.\n\n\nThree.",
    ),
    (
        "paragraphs",
        "One:\n\n$$x$$\n\nwhere x is.\n\nTwo:\n- a\n- b\n",
        "Two:\n- a\n- b\n\nOne:\n\n$$x$$\n\nwhere x is.\n",
    ),
    (
        "items",
        "9. A\n   - a\n   - b\n10. B\n\n    ```\n    x\n    ```\n\nText.\n\n* C\n* D",
        "9. B\n\n   ```\n   x\n   ```\n10. A\n    - a\n    - b\n\nText.\n\n* D\n* C",
    ),
]


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize(("units", "text", "expected"), CASES)
def test_units_move_and_nothing_else_does(units, text, expected, line_end):
    assert reversed_text(text.replace("\n", line_end), units) == expected.replace("\n", line_end)


def test_a_move_that_would_break_the_markup_is_not_made(caplog):
    text = "A.\n\nB.\n\n# H\n\nOne.\n\nTwo.\n\n```\nnever closed"
    assert reversed_text(text, "paragraphs") == text.replace("A.\n\nB.", "B.\n\nA.")
    assert "a.md, line 7: left as it is" in caplog.text


def test_a_sentence_that_leads_into_code_stays_last_and_units_know_their_lines():
    (passage,) = contents_of("# H\n\nIt *is*\nso. Run this:\n```\n```", "sentences").passages
    assert passage.lines == [3, 4]
    assert passage.sentences == ["It is so.", "Run this:"]
    assert passage.last_stays
    assert not passage.first_stays


@pytest.mark.parametrize(
    ("off", "on"),
    [
        ("<!-- sentorder off -->", "<!-- sentorder on -->"),
        ("<!--SentOrder: OFF-->", "<!--sentorder: on-->"),
        ("{/* sentorder off */}", "{/* sentorder on */}"),
    ],
)
def test_text_between_off_and_on_comments_is_not_read(off, on):
    text = f"A cat sat. It ate.\n\n{off}\n\nWe met. We left.\n\n{on}\n\nIt rose. It fell.\n"
    assert [p.sentences[0] for p in contents_of(text).passages] == ["A cat sat.", "It rose."]
    assert len(contents_of(text.replace(on, "")).passages) == 1
    assert len(contents_of(text.replace(off, f"```\n{off}\n```")).passages) == 3


@pytest.mark.parametrize(
    ("units", "text", "position", "expected"),
    [
        ("sentences", "A cat sat. It ate.\n", 1, "A cat sat. New. It ate.\n"),
        ("paragraphs", "# H\r\n\r\nOne.\r\n", 0, "# H\r\n\r\nNew.\r\n\r\nOne.\r\n"),
        ("items", "8. A\n   - a\n9. B\n", 0, "8. New.\n9. A\n   - a\n10. B\n"),
        ("items", "- [x] A\n", 0, "- [ ] New.\n- [x] A\n"),
        ("items", "1. A\n\n1. B", 1, "1. A\n\n1. New.\n\n1. B"),
    ],
)
def test_an_inserted_unit_is_formatted_like_its_neighbors(units, text, position, expected):
    contents = contents_of(text, units)
    assert insert_unit(contents, [(contents.passages[0], position)], "New.") == expected


@pytest.mark.parametrize("suffix", [" ^beans-log", "\n^a1", " #garden #to/do", " #garden ^a1"])
@pytest.mark.parametrize("gap", [" ", "\n"])
def test_tags_and_a_block_id_stay_at_the_end_of_their_paragraph(suffix, gap):
    assert reversed_text(f"We dug.{gap}We sowed.{suffix}\n") == f"We sowed.{gap}We dug.{suffix}\n"
    (passage,) = contents_of(f"We dug.{gap}We sowed.{suffix}\n").passages
    assert passage.sentences == ["We dug.", "We sowed."]


TABLE = "| a |\n|-|\n| 1 |"
PICTURE = "![A jar](jar.png)"


@pytest.mark.parametrize(
    "figure",
    [
        f"{TABLE}\n\nTable: The harvest.",
        f"{TABLE}\n\n: The harvest. {{#tbl-harvest}}",
        f"**Table 2.** The harvest.\n\n{TABLE}",
        f"{TABLE}\n\nSource: our own count.",
        f"{TABLE}\n\nNote: Weights are rounded.",
        f"{PICTURE}\n\nSupplementary Figure 1. A jar.",
        f"{TABLE}\n\n^harvest",
        f"{PICTURE}\n\n*A jar of beans*",
        f"{PICTURE}\n\nFig. 3 - A jar. It is full.",
        f"{PICTURE}\n\n<figcaption>A jar.</figcaption>",
    ],
    ids=range(10),
)
def test_a_caption_moves_with_its_table_or_picture(figure):
    text = f"We dug.\n\n{figure}\n\nWe picked."
    assert reversed_text(text, "paragraphs") == f"We picked.\n\nWe dug.\n\n{figure}"


@pytest.mark.parametrize(
    ("figure", "expected_above"),
    [
        ("![[jar.png]]\n\nFig. 2: A jar.", "C.\n\nB.\n\nA."),
        # A caption above its picture belongs to the paragraph before it, which then stays too.
        ("Fig. 2: A jar.\n\n<img src=a>", "B.\n\nA.\n\nC."),
    ],
)
def test_a_caption_stays_with_a_picture_that_is_fixed(figure, expected_above):
    text = f"A.\n\nB.\n\nC.\n\n{figure}\n\nD.\n\nE."
    assert reversed_text(text, "paragraphs") == f"{expected_above}\n\n{figure}\n\nE.\n\nD."


def test_prose_that_mentions_a_table_is_not_a_caption():
    (passage,) = contents_of(f"We dug.\n\n{TABLE}\n\nTable 2.1 shows it.", "paragraphs").passages
    assert passage.sentences == ["We dug.", "Table 2.1 shows it."]


def test_the_label_of_a_caption_stays_at_its_start():
    assert reversed_text("Table 2. We dug. We sowed.") == "Table 2. We sowed. We dug."


@pytest.mark.parametrize("prefix", ["", "> ", "- "])
def test_finding_moves_that_break_the_markup_takes_linear_time(monkeypatch, prefix):
    # Once reversed, the two asterisks would enclose an emphasis.
    harmful = "We sowed beans*. We dug *deep."
    harmless = "We met. We left."
    parsed_lengths = []
    original_init = Page.__init__

    def recording_init(page, text, *arguments):
        parsed_lengths.append(len(text))
        original_init(page, text, *arguments)

    monkeypatch.setattr(Page, "__init__", recording_init)

    def characters_parsed(count):
        parsed_lengths.clear()
        gap = f"\n{prefix.strip('- ')}\n"
        text = gap.join([prefix + harmful, prefix + harmless] * count)
        assert reversed_text(text) == text.replace(harmless, "We left. We met.")
        return sum(parsed_lengths)

    assert characters_parsed(100) < 11 * characters_parsed(10)
