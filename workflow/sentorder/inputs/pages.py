"""Page breaks in text that was exported or copied from a PDF."""

import re
from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

from sentorder.inputs.layouts import Line, blocks, looks_like_title
from sentorder.support.errors import InputError
from sentorder.text.sentences import is_finished

PAGE_NUMBER = re.compile(
    r"(?i)[-\u2013\u2014\[ ]*(?:(?:page|p\.) ?)?\d{1,4}(?: ?(?:of|/) ?\d{1,4})?[-\u2013\u2014\] ]*"
)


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
        return InputError(
            f"{name}, line {self.after.number}: a sentence seems to cross a page break. Remove "
            "the break, with its page number, header and footnotes."
        )


def without_page_breaks(found: list[list[Line]], text: str, name: object) -> list[list[Line]]:
    """Join the halves of each sentence that crosses a page, and leave out what lay between them.

    A page break is a form feed or a page number. One that cannot be told from the text around it
    is refused, since a guess would cut a sentence in two or put a header inside it.
    """
    openings = {block[0] for block in found}
    dropped: set[Line] = set()
    for gap in gaps(found, text):
        numbers = [line for line in gap.margin if PAGE_NUMBER.fullmatch(line.text)]
        stands_apart = any(line in openings for line in (*gap.margin, gap.after))
        if not gap.has_form_feed and not (numbers and stands_apart):
            continue
        may_be_footer = looks_like_title(gap.before.text) and gap.before not in openings
        if gap.stops_short and gap.goes_on and not may_be_footer:
            dropped.update(gap.margin)
            openings.discard(gap.after)
        elif gap.stops_short != gap.goes_on and not gap.has_form_feed:
            continue
        elif gap.stops_short or gap.goes_on:
            raise gap.refusal(name)
        elif gap.has_form_feed:
            dropped.update(numbers)
            if stands_apart:
                openings.add(next(line for line in (*gap.margin, gap.after) if line not in numbers))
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
    return bool(PAGE_NUMBER.fullmatch(line.text)) or looks_like_title(line.text)
