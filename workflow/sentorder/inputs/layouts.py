"""The lines and blocks of plain text, and which of three layouts they are in."""

import re
from collections.abc import Iterator
from itertools import groupby, islice, pairwise
from typing import Literal, NamedTuple

from sentorder.inputs.answers import is_answer_line
from sentorder.text.endings import is_finished
from sentorder.text.labels import is_label, labels_of
from sentorder.text.markers import marker_in
from sentorder.text.prose import INNER_STOP, sentences_of

Layout = Literal["sentences", "paragraphs", "lines"]
LAYOUTS = {
    "sentences": "a sentence a line, with blank lines between documents",
    "paragraphs": "prose, with blank lines between documents",
    "lines": "prose, a document a line",
}
LINE = re.compile(r"\ufeff?([^\r\n]*)(?:\r\n?|\n|\Z)")
# What `sentorder order --confidence` writes above a document.
REMARK = re.compile(r"# (confidence (\d\.\d+|unknown: .*)|next best \d\.\d+:[ \d]+)")
GOES_ON = re.compile(r"(\w-|\b(an?|the|of|to|by|for|from|and|or))$")
# A splitter finds an end inside a few lines even of text that is already split.
PROSE_SHARE = 0.2
WRAPPED_SHARE, WIDEST_WRAP = 0.3, 200
LINES_SAMPLED, CHARACTERS_SAMPLED = 500, 2000
STOP = re.compile(r"\w{3}[.?!](?!\w)")
LINES_WITH_A_MARKER = 10  # the first few documents may have one sentence each
TITLE_WORDS = 12
TITLE_CHARACTERS = 100


class Line(NamedTuple):
    number: int  # from 1
    start: int  # of `text`, which has no outer spaces
    text: str

    @property
    def end(self) -> int:
        return self.start + len(self.text)


class Guess(NamedTuple):
    layout: Layout
    is_sure: bool = True  # if not, its lines may be the units


def blocks(text: str) -> Iterator[list[Line]]:
    lines = (
        Line(number, found.end(1) - len(found[1].lstrip()), found[1].strip())
        for number, found in enumerate(LINE.finditer(text), 1)
    )
    kept = (line for line in lines if not REMARK.fullmatch(line.text))
    return (list(block) for is_filled, block in groupby(kept, lambda n: bool(n.text)) if is_filled)


def guess_layout(text: str, language: str = "en") -> Guess:
    opening = islice(blocks(text[: LINES_SAMPLED * CHARACTERS_SAMPLED]), LINES_SAMPLED)
    found = [[line.text for line in block[:LINES_SAMPLED]] for block in opening]
    if any(marker_in(line) for block in found[:2] for line in block[:LINES_WITH_A_MARKER]):
        return Guess("lines")
    if is_wrapped(found):
        return Guess("paragraphs")
    lone, runs = [b[0] for b in found if len(b) == 1], [b for b in found if len(b) > 1]
    if sum(has_several(line, language) for line in lone) > max(len(runs) - 1, len(lone) // 20):
        return Guess("paragraphs")
    # A line with a label is one unit, whatever it holds.
    lines = ["" if label else line for b in runs for line, label in zip(b, labels_of(b))]  # noqa: B905
    if not is_prose(lines, 0.5, language):
        return Guess("sentences")
    return Guess("lines" if len(runs) == 1 else "paragraphs", is_sure=False)


def is_wrapped(found: list[list[str]]) -> bool:
    """Say whether many lines stop short in a sentence."""
    breaks = [
        (end, start, block[0][0].islower() or bool(label))
        for block in found
        for (end, start), label in zip(pairwise(block), labels_of(block)[1:], strict=True)
    ][:LINES_SAMPLED]
    short = [each for each in breaks if not is_finished(each[0])]
    # A small letter tells only in text that has capitals.
    sure = sum(bool(GOES_ON.search(e)) or (s[0].islower() and not free) for e, s, free in short)
    likely = sum(len(end) < WIDEST_WRAP and bool(INNER_STOP.search(end)) for end, *_ in short)
    return sure > WRAPPED_SHARE * len(breaks) or sure + likely > 2 * WRAPPED_SHARE * len(breaks)


def looks_like_title(line: str) -> bool:
    is_short = len(line) <= TITLE_CHARACTERS and len(line.split()) <= TITLE_WORDS
    goes_on = line[-1] == "," or GOES_ON.search(line) or is_label(line)
    is_own_line = not (goes_on or line[0].islower() or is_answer_line(line))
    return is_short and is_own_line and not is_finished(line) and not STOP.search(line)


def has_several(text: str, language: str) -> bool:
    return len(sentences_of(text[:CHARACTERS_SAMPLED], language)) > 1


def is_prose(texts: list[str], share: float = PROSE_SHARE, language: str = "en") -> bool:
    several = [has_several(text, language) for text in texts[:LINES_SAMPLED]]
    return sum(several) > share * len(several)
