"""Read passages whose units are whole Markdown blocks: a section's paragraphs or a list's items.

A section is a run of top-level blocks between headings, horizontal rules and fixed blocks. A fixed
block is one that must not move, such as HTML, front matter or a paragraph with unknown markup.
"""

import re
from collections.abc import Iterator
from itertools import groupby, pairwise

from markdown_it.tree import SyntaxTreeNode

from sentorder.inputs.file import UserFile
from sentorder.inputs.markdown.captions import CAPTION_LABEL_PATTERN, is_caption_text
from sentorder.inputs.markdown.inline import has_words, tokens_to_text
from sentorder.inputs.markdown.page import Page, first_inline, line_range
from sentorder.inputs.passages import LocatedUnit, Passage, Span, make_passage
from sentorder.text.endings import has_sentence_ending

# A list item's bullet or number, with the spaces around it: "- ", " 10. " or "2) ".
LIST_MARKER_PATTERN = re.compile(r" *(?:[-+*]|\d+[.)])[ \t]{0,4}")
# The "[ ] " or "[x] " of a task list.
CHECK_BOX_PATTERN = re.compile(r"\[[ xX]\] +")
# An HTML or MDX comment that may be a directive for the next block: <!-- prettier-ignore -->.
# Comments with the word "on", "enable", "end" or "stop" are excluded, because they close an earlier
# directive, as <!-- markdownlint-enable --> does.
DIRECTIVE_COMMENT_PATTERN = re.compile(r"(?is)\s*(<!--|\{/\*)(?!.*\b(on|enable|end|stop)\b)")
MAX_INFORMAL_HEADING_WORDS = 6


def paragraph_passages(page: Page, file: UserFile) -> Iterator[Passage]:
    """Yield a passage for each section that has a paragraph of prose."""
    # Informal headings are recognized by their lack of punctuation. That works only on a page
    # where some paragraph does end in punctuation.
    has_sentences = any(
        has_sentence_ending(tokens_to_text(inline.children or ()))
        for inline in page.iter_paragraphs()
    )

    def ends_section(block: SyntaxTreeNode) -> bool:
        if is_caption(page, block):
            return False
        is_heading = block.type == "heading" or (has_sentences and is_informal_heading(block))
        return is_heading or block.type == "hr" or page.is_fixed(block)

    for is_boundary, blocks in groupby(page.blocks, ends_section):
        if not is_boundary:
            passage = section_passage(page, file, list(blocks))
            if passage:
                yield passage


def section_passage(page: Page, file: UserFile, section: list[SyntaxTreeNode]) -> Passage | None:
    """Return a section's paragraphs as a passage, or None if it has no paragraph of prose.

    Each unit is a paragraph with the blocks that belong to it: see `starts_unit`. The first and
    last units are marked if they must stay in place.
    """
    unit_starts = [index for index in range(len(section)) if starts_unit(page, section, index)]
    if not unit_starts:
        return None
    units = []
    for start, end in pairwise([*unit_starts, len(section)]):
        span = lines_span(page, line_range(section[start]).start, line_range(section[end - 1]).stop)
        units.append((block_text(section[start]), span))
    passage = make_passage(file, "paragraphs", units)
    previous_block, _ = page.neighbors[section[0]]
    if previous_block and unit_starts[0] == 0:
        passage.first_stays = must_keep_first_paragraph(page, passage.sentences, previous_block)
    _, next_block = page.neighbors[section[-1]]
    if next_block:
        passage.last_stays = must_keep_last_paragraph(page, section[-1], next_block)
    return passage


def must_keep_first_paragraph(page: Page, texts: list[str], previous_block: SyntaxTreeNode) -> bool:
    """Return whether a section's first paragraph must stay directly after `previous_block`.

    That block must be fixed. It must also be a directive comment, or else the paragraph must
    continue a sentence: it starts in lowercase, and not all the section's paragraphs (`texts`) do.
    """
    if not page.is_fixed(previous_block):
        return False
    if DIRECTIVE_COMMENT_PATTERN.match(page.lines[line_range(previous_block).start]):
        return True
    is_lowercase = [text[0].islower() for text in texts]
    return is_lowercase[0] and not all(is_lowercase)


def must_keep_last_paragraph(
    page: Page, last_block: SyntaxTreeNode, next_block: SyntaxTreeNode
) -> bool:
    """Return whether a section's last unit must stay directly before `next_block`.

    It must in two cases. Either `last_block` is a caption or an unfinished sentence, and
    `next_block` is fixed. Or `last_block` is a figure, and `next_block` is an informal heading.
    """
    if is_prose_block(last_block):
        if not page.is_fixed(next_block):
            return False
        return not has_sentence_ending(block_text(last_block)) or is_caption(page, last_block)
    # What looks like a heading under a figure may be a caption with no label.
    return is_figure(last_block) and is_informal_heading(next_block)


def starts_unit(page: Page, section: list[SyntaxTreeNode], index: int) -> bool:
    """Return whether a block of a section starts a new unit.

    Code, tables, images, captions, quotations and lists belong to the paragraph before them. So
    does a paragraph that continues after one of those in lowercase, or has no blank line above it.
    """
    block = section[index]
    if not is_prose_block(block) or is_caption(page, block):
        return False
    if index == 0:
        return True
    continues_sentence = block_text(block)[0].islower() and not is_prose_block(section[index - 1])
    line_above = page.lines[line_range(block)[0] - 1]
    return not continues_sentence and not line_above.strip()


def is_caption(page: Page, block: SyntaxTreeNode) -> bool:
    """Return whether a top-level block is the caption of the block before or after it."""
    if block.type not in ("paragraph", "html_block"):
        return False
    previous_block, next_block = page.neighbors[block]
    follows_figure = can_have_caption(page, previous_block, block)
    if not follows_figure and not can_have_caption(page, next_block, block):
        return False
    lines = line_range(block)
    source = "\n".join(page.lines[lines.start : lines.stop]).strip()
    return is_caption_text(source, follows_figure)


def can_have_caption(page: Page, block: SyntaxTreeNode | None, caption: SyntaxTreeNode) -> bool:
    """Return whether `block` is something that the adjacent block `caption` could describe.

    That is a figure, or a fixed block, which may be an image in unknown markup. For a fixed block,
    `caption` must start with a label such as "Figure 2." and must not be fixed itself.
    """
    if not block:
        return False
    if page.is_fixed(block):
        has_label = CAPTION_LABEL_PATTERN.match(page.lines[line_range(caption).start])
        return bool(has_label) and not page.is_fixed(caption)
    return is_figure(block)


def item_passages(page: Page, file: UserFile) -> Iterator[Passage]:
    """Yield a passage for each run of consecutive movable items in a top-level list.

    A fixed item ends a run. A run is skipped if any of its items has no text on the line of its
    bullet or number. Nested lists move with their parent item.
    """
    for block in page.blocks:
        if not block.type.endswith("_list"):
            continue
        for is_fixed, items in groupby(block.children, page.is_fixed):
            if is_fixed:
                continue
            units = [item_unit(page, item) for item in items]
            # Reordering swaps the text that follows each marker on its line, so every item must
            # have text there.
            if all(page.lines[span.line - 1][span.indent :].strip() for _, span in units):
                yield make_passage(file, "items", units)


def item_unit(page: Page, item: SyntaxTreeNode) -> LocatedUnit:
    """Return a list item's text without its check box, and its span without its marker."""
    lines = line_range(item)
    marker = LIST_MARKER_PATTERN.match(page.lines[lines.start])
    span = lines_span(page, lines.start, lines.stop, marker.end() if marker else 0)
    text = block_text(item)
    if check_box := CHECK_BOX_PATTERN.match(text):
        text = text[check_box.end() :]
    return text, span


def lines_span(page: Page, first: int, stop: int, column: int = 0) -> Span:
    """Return the span from `column` of line `first` through the last non-blank line before `stop`.

    `first` and `stop` count from 0.
    """
    numbers = reversed(range(first, min(stop, len(page.lines))))
    last = next((number for number in numbers if page.lines[number].strip()), first)
    start = page.line_starts[first] + column
    end = page.line_starts[last] + len(page.lines[last])
    return Span(start, end, first + 1, column)


def is_prose_block(block: SyntaxTreeNode) -> bool:
    """Return whether a block is a paragraph with words, and not just an image or a formula."""
    inline = first_inline(block) if block.type == "paragraph" else None
    return bool(inline and has_words(inline))


def is_figure(block: SyntaxTreeNode) -> bool:
    """Return whether a block is a table, fenced code, or a paragraph with no words."""
    if block.type == "paragraph":
        return not is_prose_block(block)
    return block.type in ("table", "fence")


def is_informal_heading(block: SyntaxTreeNode) -> bool:
    """Return whether a block is a short paragraph that serves as a heading, as "**Topics**" does.

    It has at most `MAX_INFORMAL_HEADING_WORDS` words, does not start in lowercase, and has no
    period, comma, colon, question mark or exclamation mark. It need not be bold.
    """
    if not is_prose_block(block):
        return False
    text = block_text(block)
    is_short = len(text.split()) <= MAX_INFORMAL_HEADING_WORDS
    return is_short and not re.search(r"[.?!:,。]", text) and not text[0].islower()


def block_text(block: SyntaxTreeNode) -> str:
    """Return a block's first paragraph without markup, else its raw content, else an ellipsis."""
    inline = first_inline(block)
    text = tokens_to_text(inline.children or ()) if inline else ""
    if text:
        return text
    raw_content = " ".join(token.content for token in block.to_tokens())
    return " ".join(raw_content.split()) or "…"
