"""Whatever a page holds, ordering it moves plain prose and nothing else."""

import os
import re
import tarfile
from collections import Counter
from itertools import count

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from reversal import contents_of, reversed_orders, reversed_text
from sentorder.inputs.editing import reordered

UNITS = ("sentences", "paragraphs", "items")
# Each S becomes a sentence of its own, and each W a word that no dialect has.
PLAIN = ["S S S", "S\nS S", "S", "> S S", "- S S\n- S", "1. S\n2. S S\n3. S", "S *S S* S"]
FIXED = [
    *("# S S", "```W++\nS S\n\nS\n```", "~~~\nS S\n~~~", "| S S |\n|---|\n| S S |", "---"),
    *("<W>\n\nS S\n\nS\n\n</W>", '<W a="b">\nS S\n</W>', "<W />", "<!-- S S\n\nS S -->"),
    *("{% W %}\n\nS S\n\nS\n\n{% endW %}", "{{< W >}}\n\nS S\n\n{{< /W >}}", "{{ W }} S S"),
    *(":::W\n\nS S\n\nS\n\n:::", "/// W\n\nS S\n\n///", "\\begin{W}\n\nS S\n\nS\n\n\\end{W}"),
    *("{: .W }\nS S", "S S\n{#W}", "W\n: S S", "@W\nS S", "%% W\n\nS S\n\n%%", "$$\nS S\n$$"),
    *("[W]\n\nS S\n\n[/W]", "#+begin_W\n\nS S\n\n#+end_W", "[^W]: S S", "^^^ W\n\nS S\n\n^^^"),
    "<!-- sentorder off -->\n\nS S\n\nS\n\n<!-- sentorder on -->",
]


@st.composite
def pages(draw):
    """Return a page, and its blocks that must come back as they are."""
    numbers, blocks, fixed = count(), [], []
    for shape in draw(st.lists(st.sampled_from(PLAIN) | st.sampled_from(FIXED), max_size=12)):
        word = draw(st.from_regex(r"z[a-z]{2,7}", fullmatch=True))
        block = re.sub(r"\bS\b", lambda _: f"We saw {next(numbers)} boats.", shape)
        blocks.append(block.replace("W", word))
        fixed += blocks[-1:] * (shape in FIXED)
    line_end = draw(st.sampled_from(["\n", "\r\n"]))
    text = "\n\n".join(["# Boats", *blocks]) + draw(st.sampled_from(["", "\n"]))
    return text.replace("\n", line_end), [block.replace("\n", line_end) for block in fixed]


def blocks_of(text):
    """By a parser with none of our plugins. Only prose may differ in its order of words."""
    tokens = MarkdownIt().enable("table").parse(text)
    is_prose = [False, *(token.type == "paragraph_open" for token in tokens)]
    return [
        (token.type, token.level, "" if prose else " ".join(token.content.split()))
        for token, prose in zip(tokens, is_prose, strict=False)
    ]


def assert_only_spans_moved(text, units):
    """Build what must come out from the spans alone, and return the characters that moved."""
    contents = contents_of(text, units)
    new, moved = reordered(contents, orders := reversed_orders(contents)), 0
    done = at = 0
    for passage, order in zip(contents.passages, orders, strict=True):
        spans = passage.spans
        before = text[done : spans[0].start]
        assert new.startswith(before, at)
        at, done = at + len(before), spans[-1].end
        if new.startswith(old := text[spans[0].start : done], at):
            at += len(old)
            continue
        for slot, unit, following in zip(spans, order, [*spans[1:], None], strict=True):
            written = re.escape(text[spans[unit].start : spans[unit].end])
            if slot.indent != spans[unit].indent:  # as from item 9 to item 10
                written = re.sub(r"\n(\\ )+", r"\n +", written)
            gap = text[slot.end : following.start] if following else ""
            at = re.compile(written + re.escape(gap)).match(new, at).end()
        moved += len(old)
    assert new[at:] == text[done:]
    compared = list if units == "sentences" else Counter
    assert compared(blocks_of(new)) == compared(blocks_of(text))
    return moved


@settings(max_examples=150)
@given(pages(), st.sampled_from(UNITS))
def test_generated_pages(page, units):
    text, fixed = page
    assert_only_spans_moved(text, units)
    new = reversed_text(text, units)
    assert all(block in new for block in fixed)
    if units == "sentences":
        assert [new.index(block) for block in fixed] == [text.index(block) for block in fixed]


@given(pages())
def test_plain_prose_moves_whatever_stands_before_it(page):
    text = f"{page[0]}\n\n# End\n\nIt rose. It fell.\n"
    assert reversed_text(text, "sentences").endswith("It fell. It rose.\n")


@pytest.mark.parametrize(
    "name",
    [
        "guides-sample/astro",
        "guides-sample/ec2",
        "textbooks-sample/history",
        "textbooks-sample/sociology",
    ],
)
def test_pages_of_real_books(name, shared):
    """Every page takes minutes."""
    moved = size = 0
    with tarfile.open(shared / f"corpora/{name}.tar.gz") as archive:
        members = [m for m in archive if m.name.endswith((".md", ".mdx")) and m.size]
        for member in members[:: 1 if os.environ.get("SENTORDER_FULL_TEST") else 12]:
            text = archive.extractfile(member).read().decode("utf-8-sig")
            moved += max(assert_only_spans_moved(text, units) for units in UNITS)
            size += len(text)
    assert moved > size / 5
