import random
from collections import Counter

import pytest
from markdown_it import MarkdownIt

from sentorder.corpora.drafts.inserting import with_unit
from sentorder.corpora.drafts.reading import read_draft

KINDS = ("sentences", "paragraphs", "items")


def reversed_text(text, kind):
    draft = read_draft(text, kind, "a.md")
    new, refused = draft.rewritten([range(len(p.units))[::-1] for p in draft.passages])
    assert not refused
    return new


CASES = [
    ("sentences", "> [!NOTE]\n> A cat sat. It ate.\n", "> [!NOTE]\n> It ate. A cat sat.\n"),
    ("sentences", "::: tip\nA cat sat. It ate.\n:::\n", "::: tip\nA cat sat. It ate.\n:::\n"),
    ("paragraphs", "+++\na = 1\n+++\n\nA.\n\nB.\n", "+++\na = 1\n+++\n\nB.\n\nA.\n"),
    ("paragraphs", "A.\n\nB.\n\n[^1]: A b c.\n", "B.\n\nA.\n\n[^1]: A b c.\n"),
    ("paragraphs", "A.\n\n<div>\n\nB.\n\nC.\n\n</div>", "A.\n\n<div>\n\nC.\n\nB.\n\n</div>"),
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
@pytest.mark.parametrize(("kind", "text", "expected"), CASES)
def test_units_move_and_nothing_else_does(kind, text, expected, line_end):
    assert reversed_text(text.replace("\n", line_end), kind) == expected.replace("\n", line_end)


def test_a_move_that_would_break_the_markup_is_not_made():
    draft = read_draft("A.\n\nB.\n\n# H\n\nOne.\n\nTwo.\n\n```\nnever closed", "paragraphs", "a.md")
    text, refused = draft.rewritten([[1, 0], [1, 0]])
    assert text == draft.text.replace("A.\n\nB.", "B.\n\nA.") and refused == draft.passages[1:]


def test_a_sentence_that_leads_into_code_is_marked_and_lines_are_counted():
    (passage,) = read_draft("# H\n\nIt *is*\nso. Run this:\n```\n```", "sentences", "a").passages
    assert [(unit.line, unit.text) for unit in passage.units] == [
        (3, "It is so."),
        (4, "Run this:"),
    ]
    assert passage.leads_on and not passage.is_continued


@pytest.mark.parametrize(
    ("kind", "text", "position", "expected"),
    [
        ("sentences", "A cat sat. It ate.\n", 1, "A cat sat. New. It ate.\n"),
        ("paragraphs", "# H\r\n\r\nOne.\r\n", 0, "# H\r\n\r\nNew.\r\n\r\nOne.\r\n"),
        ("items", "8. A\n   - a\n9. B\n", 0, "8. New.\n9. A\n   - a\n10. B\n"),
        ("items", "- [x] A\n", 0, "- [ ] New.\n- [x] A\n"),
        ("items", "1. A\n\n1. B", 1, "1. A\n\n1. New.\n\n1. B"),
    ],
)
def test_a_new_unit_is_written_like_the_others(kind, text, position, expected):
    draft = read_draft(text, kind, "a.md")
    assert with_unit(draft, draft.passages[0], position, "New.") == expected


def kept_by_any_move(text):
    tokens = MarkdownIt().parse(text)
    headings = [tokens[i + 1].content for i, t in enumerate(tokens) if t.type == "heading_open"]
    code = Counter(token.content for token in tokens if token.type == "fence")
    return headings, code, Counter("".join(text.split()))


@pytest.mark.parametrize("kind", KINDS)
def test_real_markdown_comes_back_whole_and_survives_a_shuffle(kind, shared):
    rng, changed, refused = random.Random(0), 0, 0
    for path in sorted((shared / "corpora/cp-algorithms").rglob("*.md")):
        draft = read_draft(text := path.read_bytes().decode(), kind, path)
        orders = [list(range(len(passage.units))) for passage in draft.passages]
        assert draft.rewritten(orders) == (text, [])
        shuffled, left = draft.rewritten([rng.sample(order, len(order)) for order in orders])
        assert kept_by_any_move(shuffled) == kept_by_any_move(text), path
        changed, refused = changed + (shuffled != text), refused + bool(left)
    assert changed > 100 and refused < 0.15 * changed
