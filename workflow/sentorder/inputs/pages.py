"""Page breaks in text that was exported or copied from a PDF."""

import logging
import re
from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

from sentorder.inputs.layouts import Line, blocks, looks_like_title
from sentorder.support.errors import InputError
from sentorder.text.endings import is_finished
from sentorder.text.prose import NARROWEST_WRAP

PAGE_NUMBER = re.compile(
    r"(?i)[-\u2013\u2014\[ ]*(?:(?:page|p\.) ?)?\d{1,4}(?: ?(?:of|/) ?\d{1,4})?[-\u2013\u2014\] ]*"
)
NUMBER_AT_AN_EDGE = re.compile(r"^\W?(\d{1,4}|[ivx]+)(\s|$)|\s\d{1,4}$")
MARGIN_WORDS = 3

log = logging.getLogger(__name__)


class Gap(NamedTuple):
    """What lies between two lines of the body of a text."""

    before: Line
    margin: list[Line]  # page numbers, headers and footers
    after: Line
    has_form_feed: bool

    @property
    def stops_short(self) -> bool:
        return not is_finished(self.before.text) and not self.before.text.endswith(":")

    @property
    def goes_on(self) -> bool:
        return self.after.text[0].islower()

    def refusal(self, name: object) -> InputError:
        escape = "" if self.has_form_feed else " If it is none, pass --layout paragraphs."
        return InputError(
            f"{name}, line {self.after.number}: a sentence seems to cross a page break. Remove "
            f"the break, with its page number, header and footnotes.{escape}"
        )


def without_page_breaks(
    found: list[list[Line]], text: str, name: object, is_guess: bool
) -> list[list[Line]]:
    """Join the halves of each sentence that crosses a page, and leave out what lay between them.

    Only a form feed or the word "page" leaves no doubt of a break. What may be one is refused if
    the layout `is_guess`, since it could cut a sentence in two or put a header inside it.
    """
    openings = {block[0] for block in found}
    dropped: set[Line] = set()
    for gap in gaps(found, text):
        numbers = [line for line in gap.margin if PAGE_NUMBER.fullmatch(line.text)]
        is_sure = gap.has_form_feed or any("page" in line.text.lower() for line in numbers)
        if not is_sure:
            is_cut_off = numbers and len(gap.before.text) >= NARROWEST_WRAP
            is_numbered = any(NUMBER_AT_AN_EDGE.search(line.text) for line in gap.margin)
            if is_guess and gap.stops_short and ((gap.goes_on and is_numbered) or is_cut_off):
                raise gap.refusal(name)
            continue
        may_be_footer = may_be_margin(gap.before) and len(gap.before.text) < NARROWEST_WRAP
        if gap.stops_short and gap.goes_on and not may_be_footer:
            dropped.update(gap.margin)
            openings.discard(gap.after)
        elif gap.stops_short or gap.goes_on:
            raise gap.refusal(name)
        else:
            dropped.update(numbers)
            if any(line in openings for line in (*gap.margin, gap.after)):
                openings.add(next(line for line in (*gap.margin, gap.after) if line not in numbers))
    if dropped:
        first = min(dropped)
        log.info(
            "In %s, %d lines are page numbers or headers, such as '%s' on line %d.",
            *(name, len(dropped), first.text, first.number),
        )
    joined: list[list[Line]] = []
    for line in chain.from_iterable(found):
        if line not in dropped:
            if line in openings or not joined:
                joined.append([])
            joined[-1].append(line)
    return joined


def refuse_page_breaks(text: str, name: object) -> None:
    """Refuse a sentence that crosses a form feed, in a kind of file where it cannot be joined."""
    if "\f" in text:
        for gap in gaps(list(blocks(text)), text):
            if gap.has_form_feed and gap.stops_short and gap.goes_on:
                raise gap.refusal(name)


def gaps(found: list[list[Line]], text: str) -> Iterator[Gap]:
    """Yield each two neighbouring lines of the body that have a margin or a form feed between."""
    if text.islower():  # a small letter then says nothing of where a sentence begins
        return
    before: Line | None = None
    margin: list[Line] = []
    for block in found:
        is_apart = len(block) <= 2 and all(map(may_be_margin, block))
        for line in block:
            if is_apart or PAGE_NUMBER.fullmatch(line.text):
                margin.append(line)
                continue
            if before:
                has_form_feed = "\f" in text[before.end : line.start]
                if has_form_feed or margin:
                    yield Gap(before, margin, line, has_form_feed)
            before = line
            margin = []


def may_be_margin(line: Line) -> bool:
    is_brief = len(line.text.split()) <= MARGIN_WORDS and not is_finished(line.text)
    return is_brief or bool(PAGE_NUMBER.fullmatch(line.text)) or looks_like_title(line.text)
