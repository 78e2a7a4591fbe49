"""On generated and on real Markdown pages, reordering moves plain prose and nothing else."""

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
from sentorder.inputs.editing import reorder_text

UNITS = ("sentences", "paragraphs", "items")
# Block templates. Each S becomes a unique sentence, and each W a name that no dialect defines.
PROSE_BLOCKS = ["S S S", "S\nS S", "S", "> S S", "- S S\n- S", "1. S\n2. S S\n3. S", "S *S S* S"]
FIXED_BLOCKS = [
    "# S S",
    "```W++\nS S\n\nS\n```",
    "~~~\nS S\n~~~",
    "| S S |\n|---|\n| S S |",
    "---",
    "<W>\n\nS S\n\nS\n\n</W>",
    '<W a="b">\nS S\n</W>',
    "<W />",
    "<!-- S S\n\nS S -->",
    "{% W %}\n\nS S\n\nS\n\n{% endW %}",
    "{{< W >}}\n\nS S\n\n{{< /W >}}",
    "{{ W }} S S",
    ":::W\n\nS S\n\nS\n\n:::",
    "/// W\n\nS S\n\n///",
    "\\begin{W}\n\nS S\n\nS\n\n\\end{W}",
    "{: .W }\nS S",
    "S S\n{#W}",
    "W\n: S S",
    "@W\nS S",
    "%% W\n\nS S\n\n%%",
    "$$\nS S\n$$",
    "[W]\n\nS S\n\n[/W]",
    "#+begin_W\n\nS S\n\n#+end_W",
    "[^W]: S S",
    "^^^ W\n\nS S\n\n^^^",
    "<!-- sentorder off -->\n\nS S\n\nS\n\n<!-- sentorder on -->",
]


# For each kind of unit: a last section, and the same section reversed.
ENDINGS = {
    "sentences": ("It rose. It fell.\n", "It fell. It rose.\n"),
    "paragraphs": ("It rose.\n\nIt fell.\n", "It fell.\n\nIt rose.\n"),
    "items": ("* It rose.\n* It fell.\n", "* It fell.\n* It rose.\n"),
}


@st.composite
def pages(draw):
    """Return a page, and those of its blocks that must not change."""
    numbers = count()
    blocks = []
    fixed_blocks = []
    templates = st.sampled_from(PROSE_BLOCKS) | st.sampled_from(FIXED_BLOCKS)
    for template in draw(st.lists(templates, max_size=12)):
        word = draw(st.from_regex(r"z[a-z]{2,7}", fullmatch=True))
        block = re.sub(r"\bS\b", lambda _: f"We saw {next(numbers)} boats.", template)
        block = block.replace("W", word)
        blocks.append(block)
        if template in FIXED_BLOCKS:
            fixed_blocks.append(block)
    line_end = draw(st.sampled_from(["\n", "\r\n"]))
    text = "\n\n".join(["# Boats", *blocks]) + draw(st.sampled_from(["", "\n"]))
    return text.replace("\n", line_end), [block.replace("\n", line_end) for block in fixed_blocks]


def block_structure(text):
    """Return the block tokens from a parser without our plugins, omitting the text of prose."""
    tokens = MarkdownIt().enable("table").parse(text)
    follows_paragraph_open = [False, *(token.type == "paragraph_open" for token in tokens)]
    return [
        (token.type, token.level, "" if is_prose else " ".join(token.content.split()))
        for token, is_prose in zip(tokens, follows_paragraph_open, strict=False)
    ]


def assert_spans_permuted(text, spans, order, output, position):
    """Check that `output` has the reordered spans at `position`, and return where they end."""
    for target, unit, next_span in zip(spans, order, [*spans[1:], None], strict=True):
        source = spans[unit]
        unit_pattern = re.escape(text[source.start : source.end])
        if target.indent != source.indent:  # as from item 9 to item 10
            # Accept any indent in place of the escaped spaces after each newline.
            unit_pattern = re.sub(r"\n(\\ )+", r"\n +", unit_pattern)
        gap = text[target.end : next_span.start] if next_span else ""
        match = re.compile(unit_pattern + re.escape(gap)).match(output, position)
        assert match
        position = match.end()
    return position


def assert_only_spans_moved(text, units):
    """Check the reversed text against the spans alone, and return how many characters moved."""
    contents = contents_of(text, units)
    orders = reversed_orders(contents)
    output = reorder_text(contents, orders)
    moved_characters = 0
    input_position = 0
    output_position = 0
    for passage, order in zip(contents.passages, orders, strict=True):
        spans = passage.spans
        text_before = text[input_position : spans[0].start]
        assert output.startswith(text_before, output_position)
        output_position += len(text_before)
        input_position = spans[-1].end
        original = text[spans[0].start : spans[-1].end]
        if output.startswith(original, output_position):
            output_position += len(original)
        else:
            output_position = assert_spans_permuted(text, spans, order, output, output_position)
            moved_characters += len(original)
    assert output[output_position:] == text[input_position:]
    if units == "sentences":
        assert block_structure(output) == block_structure(text)
    else:
        assert Counter(block_structure(output)) == Counter(block_structure(text))
    return moved_characters


@settings(max_examples=150)
@given(pages(), st.sampled_from(UNITS))
def test_only_the_prose_of_a_generated_page_moves(page, units):
    text, fixed_blocks = page
    moved_characters = assert_only_spans_moved(text, units)
    can_move = any(passage.can_move for passage in contents_of(text, units).passages)
    assert (moved_characters > 0) == can_move
    output = reversed_text(text, units)
    assert all(block in output for block in fixed_blocks)
    if units == "sentences":
        assert list(map(output.index, fixed_blocks)) == list(map(text.index, fixed_blocks))


@pytest.mark.parametrize("units", UNITS)
@given(page=pages())
def test_plain_prose_moves_whatever_markup_comes_before_it(units, page):
    text, _ = page
    ending, reversed_ending = ENDINGS[units]
    assert reversed_text(f"{text}\n\n# End\n\n{ending}", units).endswith(reversed_ending)


@pytest.mark.parametrize(
    "name",
    [
        "guides-sample/astro",
        "guides-sample/ec2",
        "textbooks-sample/history",
        "textbooks-sample/sociology",
    ],
)
def test_only_the_prose_of_real_pages_moves(name, shared):
    # Checking every page takes minutes.
    step = 1 if os.environ.get("SENTORDER_FULL_TEST") else 12
    moved_by_units = Counter()
    most_moved = 0
    size = 0
    with tarfile.open(shared / f"corpora/{name}.tar.gz") as archive:
        members = [m for m in archive if m.name.endswith((".md", ".mdx")) and m.size]
        for member in members[::step]:
            text = archive.extractfile(member).read().decode("utf-8-sig")
            moved = {units: assert_only_spans_moved(text, units) for units in UNITS}
            moved_by_units.update(moved)
            most_moved += max(moved.values())
            size += len(text)
    assert most_moved > size / 5
    assert moved_by_units["sentences"] > 0
    assert moved_by_units["paragraphs"] > 0
    if name.startswith("guides"):  # the sampled pages of a textbook may have no list
        assert moved_by_units["items"] > 0
