"""Handle page breaks in text that was exported or copied from a PDF.

Margin lines are the page numbers, headers and footers. All other lines are the body.
"""

import logging
import re
from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

from sentorder.inputs.layouts import Line, looks_like_title, split_blocks
from sentorder.support.errors import InputError
from sentorder.text.endings import has_sentence_ending
from sentorder.text.prose import MIN_WRAP_WIDTH

# A line that is only a page number: "7", "- 7 -", "[7]", "p. 7", "7/12" or "Page 7 of 12".
PAGE_NUMBER_PATTERN = re.compile(
    r"(?i)[-\u2013\u2014\[ ]*(?:(?:page|p\.) ?)?\d{1,4}(?: ?(?:of|/) ?\d{1,4})?[-\u2013\u2014\] ]*"
)
# A number at either end of a line: "7 Annual Report", "vii" or "Annual Report 7".
EDGE_NUMBER_PATTERN = re.compile(r"^\W?(\d{1,4}|[ivx]+)(\s|$)|\s\d{1,4}$")
MAX_MARGIN_WORDS = 3  # unless the line looks like a title

log = logging.getLogger(__name__)


class PageGap(NamedTuple):
    """A possible page break: two consecutive body lines, and what lies between them."""

    before: Line
    margin: list[Line]
    after: Line
    has_form_feed: bool

    @property
    def ends_mid_sentence(self) -> bool:
        """Whether the line before the gap ends in the middle of a sentence."""
        return not has_sentence_ending(self.before.text) and not self.before.text.endswith(":")

    @property
    def resumes_mid_sentence(self) -> bool:
        """Whether the line after the gap starts with a lowercase letter."""
        return self.after.text[0].islower()

    def make_error(self, name: object) -> InputError:
        """Return the error for a sentence that crosses this gap in the file called `name`."""
        hint = "" if self.has_form_feed else " If it is not a page break, pass --layout paragraphs."
        return InputError(
            f"{name}, line {self.after.number}: a sentence seems to cross a page break. Remove "
            f"the break, with its page number, header and footnotes.{hint}"
        )


def remove_page_breaks(
    blocks: list[list[Line]], text: str, name: object, layout_is_guess: bool
) -> list[list[Line]]:
    """Return the blocks without page numbers, rejoining each sentence that crosses a page break.

    Headers and footers are dropped only inside such a sentence. Only a form feed or the word "page"
    makes a break certain, and a certain break is refused if it is unclear how the sentence
    continues. A likely break is refused if the layout is a guess, and is otherwise ignored.
    """
    block_starts = {block[0] for block in blocks}
    dropped_lines: set[Line] = set()
    for gap in find_page_gaps(blocks, text):
        page_numbers = [line for line in gap.margin if PAGE_NUMBER_PATTERN.fullmatch(line.text)]
        is_certain = gap.has_form_feed or any("page" in line.text.lower() for line in page_numbers)
        if not is_certain:
            if layout_is_guess and is_likely_page_break(gap, bool(page_numbers)):
                raise gap.make_error(name)
            continue
        may_be_footer = may_be_margin(gap.before) and len(gap.before.text) < MIN_WRAP_WIDTH
        if gap.ends_mid_sentence and gap.resumes_mid_sentence and not may_be_footer:
            dropped_lines.update(gap.margin)
            block_starts.discard(gap.after)
        elif gap.ends_mid_sentence or gap.resumes_mid_sentence:
            raise gap.make_error(name)
        else:
            # Between sentences, drop only the page numbers: another line may be a real heading.
            dropped_lines.update(page_numbers)
            following_lines = (*gap.margin, gap.after)
            if any(line in block_starts for line in following_lines):
                block_starts.add(next(line for line in following_lines if line not in page_numbers))
    if dropped_lines:
        example = min(dropped_lines)
        log.info(
            "In %s, %d lines are page numbers or headers, such as '%s' on line %d.",
            name,
            len(dropped_lines),
            example.text,
            example.number,
        )
    new_blocks: list[list[Line]] = []
    for line in chain.from_iterable(blocks):
        if line not in dropped_lines:
            if line in block_starts or not new_blocks:
                new_blocks.append([])
            new_blocks[-1].append(line)
    return new_blocks


def is_likely_page_break(gap: PageGap, has_page_number: bool) -> bool:
    """Return whether a sentence seems to be interrupted by a margin line with a number."""
    if not gap.ends_mid_sentence:
        return False
    if has_page_number and len(gap.before.text) >= MIN_WRAP_WIDTH:
        return True
    has_edge_number = any(EDGE_NUMBER_PATTERN.search(line.text) for line in gap.margin)
    return gap.resumes_mid_sentence and has_edge_number


def refuse_page_breaks(text: str, name: object) -> None:
    """Refuse a sentence that crosses a form feed, for layouts in which it cannot be rejoined."""
    if "\f" in text:
        for gap in find_page_gaps(list(split_blocks(text)), text):
            if gap.has_form_feed and gap.ends_mid_sentence and gap.resumes_mid_sentence:
                raise gap.make_error(name)


def find_page_gaps(blocks: list[list[Line]], text: str) -> Iterator[PageGap]:
    """Yield each pair of consecutive body lines with margin lines or a form feed between them.

    Yield nothing if the whole text is in lowercase.
    """
    if text.islower():  # a lowercase letter then says nothing about where a sentence begins
        return
    previous_line: Line | None = None
    margin: list[Line] = []
    for block in blocks:
        is_margin_block = len(block) <= 2 and all(map(may_be_margin, block))
        for line in block:
            if is_margin_block or PAGE_NUMBER_PATTERN.fullmatch(line.text):
                margin.append(line)
                continue
            if previous_line:
                has_form_feed = "\f" in text[previous_line.end : line.start]
                if has_form_feed or margin:
                    yield PageGap(previous_line, margin, line, has_form_feed)
            previous_line = line
            margin = []


def may_be_margin(line: Line) -> bool:
    """Return whether a line could be a page number, a header or a footer."""
    is_brief = len(line.text.split()) <= MAX_MARGIN_WORDS and not has_sentence_ending(line.text)
    return is_brief or bool(PAGE_NUMBER_PATTERN.fullmatch(line.text)) or looks_like_title(line.text)
