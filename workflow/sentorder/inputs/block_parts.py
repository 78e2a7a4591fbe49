"""Divide one block of plain text into labeled units, the text around them, and an answer.

A labeled unit runs from a label such as "(A)" or "2." to the next, however many lines or sentences
it has. Instructions stay above the units, and multiple-choice options stay below them.
"""

import re
from dataclasses import dataclass, field
from itertools import pairwise

from sentorder.inputs.answers import ANSWER_PREFIX_PATTERN, find_order, is_answer_line
from sentorder.inputs.layouts import Layout, Line
from sentorder.inputs.multiple_choice import (
    OPTIONS_HEADING_PATTERN,
    find_option_lines,
    resolve_choice,
)
from sentorder.text.endings import has_sentence_ending
from sentorder.text.labels import find_labels, is_label, label_value

INSTRUCTION_PATTERN = re.compile(
    r"""(?i)
    # "Rearrange the parts."
    \b(re)?arrange\b
    # "Put them in order."
    | \b(put|place|choose|select|pick|find|sort|write)\b .* \b(order|sequence|answer|option)\b
    # "The proper sequence should be"
    | \b(right|correct|proper|best|logical)\ (order|sequence|arrangement)\b
    # "Which order is right?"
    | \b(order|sequence)\b .* \?$
    # "Order these steps."
    | ^(re)?order\ the(se)?\ (following|sentences|steps|parts)""",
    re.VERBOSE,
)
# A vocabulary note under an exercise, such as "* mayor: the head of a town".
FOOTNOTE_PATTERN = re.compile(r"\*+ ?\w[\w ]*:")
MAX_INTRO_LINES = 3  # above an exercise's first unit


@dataclass
class BlockParts:
    """The lines of a block, grouped by their role. Only those in `body` can move."""

    above: list[Line]
    body: list[Line]
    below: list[Line] = field(default_factory=list)
    answer: str = ""  # the text that gives the gold order
    # The index in `body` of each labeled unit's first line. It is empty if there are no labels.
    unit_starts: list[int] = field(default_factory=list)

    @property
    def units(self) -> list[list[Line]]:
        """The lines of each labeled unit."""
        edges = [*self.unit_starts, len(self.body)]
        return [self.body[start:end] for start, end in pairwise(edges)]

    @property
    def first_label(self) -> str:
        """The number or letter of the first unit. It is empty for a bullet or for no label."""
        # A label is recognized only before a word, and this one may be alone on its line.
        return label_value(f"{self.body[0].text} x") if self.unit_starts else ""

    @property
    def has_letter_labels(self) -> bool:
        """Whether the units are labeled with letters, rather than numbers or bullets."""
        return self.first_label.isalpha()


def divide_block(block: list[Line], layout: Layout, by_labels: bool = True) -> BlockParts:
    """Divide a block into its units, the text around them, and its answer.

    Without `by_labels`, only the options and the answer are separated from the body. The same holds
    if the block has no labeled units, or only an incidental list: see `is_incidental_list`.
    """
    undivided = split_off_options_and_answer(block)
    body = undivided.body
    starts = find_unit_starts(body) if by_labels else []
    if not starts:
        return undivided
    first = starts[0]
    end = len(body)
    while end - 1 > starts[-1] and is_footer_line(body[end - 1], body[end - 2]):
        end -= 1
    parts = BlockParts(
        above=body[:first],
        body=body[first:end],
        below=body[end:] + undivided.below,
        answer=undivided.answer,
        unit_starts=[start - first for start in starts],
    )
    return undivided if is_incidental_list(parts, layout) else parts


def split_off_options_and_answer(block: list[Line]) -> BlockParts:
    """Separate a block's multiple-choice options and its answer from the lines above them.

    The options go in `below`. An answer such as "Answer: (b)" is replaced by that option's text.
    """
    option_lines = find_option_lines(block)
    # Options need at least two lines above them to order.
    if not option_lines or option_lines.start < 2:
        body, answer = split_off_answer(block)
        return BlockParts([], body, [], answer)
    answer_line = next(filter(has_answer_prefix, block[option_lines.stop :]), None)
    below = [line for line in block[option_lines.start :] if line is not answer_line]
    answer = resolve_choice(answer_line.text, below) if answer_line else ""
    return BlockParts([], block[: option_lines.start], below, answer)


def split_off_answer(block: list[Line]) -> tuple[list[Line], str]:
    """Return the lines above an answer such as "Answer: BCA", and that answer or an empty string.

    The answer is the block's last line, or follows the labeled units. In that case any lines
    under it are an explanation, and are dropped.
    """
    starts = find_unit_starts(block)
    for index, line in enumerate(block):
        follows_units = bool(starts) and index > starts[-1]
        closes_exercise = follows_units and may_be_answer(line, len(starts))
        if (closes_exercise or line is block[-1]) and is_answer_line(line.text, closes_exercise):
            return block[:index], line.text
    return block, ""


def may_be_answer(line: Line, unit_count: int) -> bool:
    """Return whether a line starts as an answer does, or orders all of three or more units."""
    if ANSWER_PREFIX_PATTERN.match(line.text):
        return True
    return unit_count > 2 and len(find_order(line.text) or ()) == unit_count


def has_answer_prefix(line: Line) -> bool:
    """Return whether a line starts like "Answer:", and is not a heading like "Answer choices:"."""
    if not ANSWER_PREFIX_PATTERN.match(line.text):
        return False
    return not OPTIONS_HEADING_PATTERN.fullmatch(line.text)


def is_incidental_list(parts: BlockParts, layout: Layout) -> bool:
    """Return whether the labels mark only a few points in a longer document, not all its units."""
    if parts.below or parts.answer or is_instruction(parts.above):
        return False
    if layout != "sentences":
        if parts.has_letter_labels:
            return False
        return count_characters(parts.above) > count_characters(parts.body)
    if parts.first_label.isupper():
        # Two lines may start with initials, such as "A. Smith" and "B. Jones".
        may_be_initials = len(parts.unit_starts) == 2 and parts.body[0].text[1:2] == "."
        return may_be_initials and len(parts.body) > 2
    sentences_above = sum(has_sentence_ending(line.text) for line in parts.above)
    if len(parts.above) > MAX_INTRO_LINES or sentences_above > 1:
        return True
    *other_units, last_unit = parts.units
    max_lines = max(map(len, other_units))
    # One more line may belong to the last unit, if other units span lines too, or if its first
    # line ends in mid-sentence. Any further lines are the rest of the document.
    if max_lines > 1 or not has_sentence_ending(last_unit[0].text):
        max_lines += 1
    return len(last_unit) > max_lines


def is_instruction(lines: list[Line]) -> bool:
    """Return whether one of the first few lines asks the reader for an order."""
    return any(INSTRUCTION_PATTERN.search(line.text[:300]) for line in lines[:MAX_INTRO_LINES])


def find_unit_starts(lines: list[Line]) -> list[int]:
    """Return the indices of the lines that start labeled units, or [] if there are under two."""
    texts = pad_lone_labels(lines)
    starts = [index for index, label in enumerate(find_labels(texts)) if label]
    # Among numbers or letters, a bullet marks a point within a unit.
    starts_without_bullets = [index for index in starts if label_value(texts[index])]
    if len(starts_without_bullets) > 1:
        return starts_without_bullets
    return starts if len(starts) > 1 else []


def pad_lone_labels(lines: list[Line]) -> list[str]:
    """Return each line's text, adding a dummy word after a lone label so that it is recognized."""
    return [f"{line.text} x" if is_label(line.text) else line.text for line in lines]


def is_footer_line(line: Line, previous_line: Line) -> bool:
    """Return whether a line under the last unit is a question or a footnote, not part of it."""
    if not has_sentence_ending(previous_line.text):
        return False
    return is_instruction([line]) or bool(FOOTNOTE_PATTERN.match(line.text))


def count_characters(lines: list[Line]) -> int:
    """Return the total length of the lines, without line breaks and surrounding whitespace."""
    return sum(len(line.text) for line in lines)
