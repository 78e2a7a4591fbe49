"""Split plain text into lines and blocks, and guess which of the three layouts it has.

A block is a run of non-blank lines.
"""

import re
from collections.abc import Iterator
from itertools import groupby, islice, pairwise
from typing import Literal, NamedTuple

from sentorder.inputs.answers import is_answer_line
from sentorder.text.endings import has_sentence_ending
from sentorder.text.labels import find_labels, is_label
from sentorder.text.markers import find_marker
from sentorder.text.prose import INNER_SENTENCE_END_PATTERN, split_prose

Layout = Literal["sentences", "paragraphs", "lines"]
LAYOUT_DESCRIPTIONS = {
    "sentences": "a sentence a line, with blank lines between documents",
    "paragraphs": "prose, with blank lines between documents",
    "lines": "prose, a document a line",
}
# One line with any line ending. The group is its text, without a byte-order mark.
LINE_PATTERN = re.compile(r"\ufeff?([^\r\n]*)(?:\r\n?|\n|\Z)")
# What `sentorder order` writes above a document: "# confidence 0.93" or "# next best 0.04: 2 1 3".
CONFIDENCE_COMMENT_PATTERN = re.compile(
    r"# (confidence (\d\.\d+|unknown: .*)|next best \d\.\d+:[ \d]+)"
)
# A line ending that must continue: a hyphenated word, an article, a preposition or a conjunction.
CONTINUING_END_PATTERN = re.compile(r"(\w-|\b(an?|the|of|to|by|for|from|and|or))$")
# The end of a sentence anywhere in a line. Requiring three characters skips "Dr." and "1.".
SENTENCE_END_PATTERN = re.compile(r"\w{3}[.?!](?!\w)")

# Texts are prose if more than this share of them have several sentences. It is above zero because
# the splitter finds a boundary inside a few lines even of text that is already split.
MIN_PROSE_SHARE = 0.2
# The stricter share for a choice between two readings, where most texts must be prose.
MAJORITY_PROSE_SHARE = 0.5
# Text is hard-wrapped if more than this share of its line breaks are clearly in mid-sentence.
MIN_WRAPPED_SHARE = 0.3
MAX_WRAP_WIDTH = 200
MAX_SAMPLED_LINES = 500
MAX_SAMPLED_CHARACTERS = 2000  # of each line
# Several lines are searched for a marker, since the first documents may have one sentence each.
MAX_MARKER_SEARCH_LINES = 10
MAX_TITLE_LINE_WORDS = 12
MAX_TITLE_LINE_CHARACTERS = 100


class Line(NamedTuple):
    """One line of a text, without its leading and trailing whitespace."""

    number: int  # from 1
    start: int  # the offset of `text` in the whole text
    text: str

    @property
    def end(self) -> int:
        return self.start + len(self.text)


class LayoutGuess(NamedTuple):
    """A guessed layout."""

    layout: Layout
    is_certain: bool = True  # if not, each line could also be one unit


def split_blocks(text: str) -> Iterator[list[Line]]:
    """Yield each run of non-blank lines, skipping the comments that `sentorder order` writes."""
    lines = (
        Line(number, match.end(1) - len(match[1].lstrip()), match[1].strip())
        for number, match in enumerate(LINE_PATTERN.finditer(text), 1)
    )
    uncommented = (line for line in lines if not CONFIDENCE_COMMENT_PATTERN.fullmatch(line.text))
    for has_text, block in groupby(uncommented, lambda line: bool(line.text)):
        if has_text:
            yield list(block)


def guess_layout(text: str, language: str = "en") -> LayoutGuess:
    """Guess the layout of plain text from its first blocks."""
    sample = text[: MAX_SAMPLED_LINES * MAX_SAMPLED_CHARACTERS]
    blocks = []
    for block in islice(split_blocks(sample), MAX_SAMPLED_LINES):
        blocks.append([line.text for line in block[:MAX_SAMPLED_LINES]])
    if any(find_marker(line) for lines in blocks[:2] for line in lines[:MAX_MARKER_SEARCH_LINES]):
        return LayoutGuess("lines")
    if is_hard_wrapped(blocks):
        return LayoutGuess("paragraphs")
    lone_lines = [lines[0] for lines in blocks if len(lines) == 1]
    multiline_blocks = [lines for lines in blocks if len(lines) > 1]
    # A lone line with several sentences is an unwrapped paragraph. They decide the layout if they
    # are as common as blocks of several lines, and over 5% of the lone lines.
    paragraph_count = sum(has_several_sentences(line, language) for line in lone_lines)
    if paragraph_count > max(len(multiline_blocks) - 1, len(lone_lines) // 20):
        return LayoutGuess("paragraphs")
    texts = []
    for lines in multiline_blocks:
        for line, label in zip(lines, find_labels(lines), strict=True):
            texts.append("" if label else line)  # a labeled line is one unit, whatever it holds
    if not is_multi_sentence_prose(texts, MAJORITY_PROSE_SHARE, language):
        return LayoutGuess("sentences")
    return LayoutGuess("lines" if len(multiline_blocks) == 1 else "paragraphs", is_certain=False)


def is_hard_wrapped(blocks: list[list[str]]) -> bool:
    """Return whether many lines of the blocks end in the middle of a sentence."""
    line_breaks = []
    for block in blocks:
        is_lowercase_text = block[0][0].islower()
        for (line, next_line), label in zip(pairwise(block), find_labels(block)[1:], strict=True):
            # A lowercase start shows a continued sentence only in text that uses capitals, and
            # only if it is not a label such as "b)".
            continues = next_line[0].islower() and not is_lowercase_text and not label
            line_breaks.append((line, continues))
    line_breaks = line_breaks[:MAX_SAMPLED_LINES]
    certain_count = 0
    likely_count = 0
    for line, continues in line_breaks:
        if has_sentence_ending(line):
            continue
        if continues or CONTINUING_END_PATTERN.search(line):
            certain_count += 1
        if len(line) < MAX_WRAP_WIDTH and INNER_SENTENCE_END_PATTERN.search(line):
            likely_count += 1
    threshold = MIN_WRAPPED_SHARE * len(line_breaks)
    return certain_count > threshold or certain_count + likely_count > 2 * threshold


def looks_like_title(line: str) -> bool:
    """Return whether a line is short, stands on its own, and has no end of a sentence in it.

    A line does not stand on its own if it starts in lowercase, ends in a comma or a word such as
    "the", or is a label or an answer.
    """
    if len(line) > MAX_TITLE_LINE_CHARACTERS or len(line.split()) > MAX_TITLE_LINE_WORDS:
        return False
    continues = line[-1] == "," or CONTINUING_END_PATTERN.search(line) or is_label(line)
    if continues or line[0].islower() or is_answer_line(line):
        return False
    return not has_sentence_ending(line) and not SENTENCE_END_PATTERN.search(line)


def has_several_sentences(text: str, language: str) -> bool:
    """Return whether the start of a text splits into more than one sentence."""
    return len(split_prose(text[:MAX_SAMPLED_CHARACTERS], language)) > 1


def is_multi_sentence_prose(
    texts: list[str], share: float = MIN_PROSE_SHARE, language: str = "en"
) -> bool:
    """Return whether more than `share` of the first texts have several sentences each."""
    sample = texts[:MAX_SAMPLED_LINES]
    return sum(has_several_sentences(text, language) for text in sample) > share * len(sample)
