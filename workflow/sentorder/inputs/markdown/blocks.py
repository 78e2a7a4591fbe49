"""Read passages whose units are whole Markdown blocks: a section's paragraphs or a list's items.

A section is a run of top-level blocks between headings, rules and fixed blocks.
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
# A comment that may apply to the block after it, such as <!-- prettier-ignore -->. One that ends
# what another began, such as <!-- markdownlint-enable -->, does not.
DIRECTIVE_COMMENT_PATTERN = re.compile(r"(?is)\s*(<!--|\{/\*)(?!.*\b(on|enable|end|stop)\b)")
MAX_INFORMAL_HEADING_WORDS = 6


def paragraph_passages(page: Page, file: UserFile) -> Iterator[Passage]:
    """Yield a passage for each section that has a paragraph of prose."""
    # If no paragraph ends in punctuation, its absence does not mark a heading.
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
    """Return a section's paragraphs as a passage, or None if it has no paragraph of prose."""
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
        passage.first_stays = is_tied_to_previous(page, passage.sentences, previous_block)
    _, next_block = page.neighbors[section[-1]]
    if next_block:
        passage.last_stays = is_tied_to_next(page, section[-1], next_block)
    return passage


def is_tied_to_previous(page: Page, texts: list[str], previous_block: SyntaxTreeNode) -> bool:
    """Return whether the first of a section's paragraphs must stay after a fixed block.

    It must if that block is a comment that applies to it, or if it continues a sentence.
    """
    if not page.is_fixed(previous_block):
        return False
    if DIRECTIVE_COMMENT_PATTERN.match(page.lines[line_range(previous_block).start]):
        return True
    is_lowercase = [text[0].islower() for text in texts]
    return is_lowercase[0] and not all(is_lowercase)


def is_tied_to_next(page: Page, last_block: SyntaxTreeNode, next_block: SyntaxTreeNode) -> bool:
    """Return whether a section's last block must stay before the block that ends the section."""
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
    """Return whether `caption` could belong to `block`.

    A fixed block may be an image in unknown markup, so it can have a caption with a label.
    """
    if not block:
        return False
    if page.is_fixed(block):
        has_label = CAPTION_LABEL_PATTERN.match(page.lines[line_range(caption).start])
        return bool(has_label) and not page.is_fixed(caption)
    return is_figure(block)


def item_passages(page: Page, file: UserFile) -> Iterator[Passage]:
    """Yield a passage for each run of items in a top-level list that are not fixed."""
    for block in page.blocks:
        if not block.type.endswith("_list"):
            continue
        for is_fixed, items in groupby(block.children, page.is_fixed):
            if is_fixed:
                continue
            units = [item_unit(page, item) for item in items]
            # An item with nothing beside its marker has no place for another item's text.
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
    """Return whether a paragraph is a few words with no punctuation, such as "**Topics**"."""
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
