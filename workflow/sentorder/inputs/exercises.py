"""Labelled units in plain text, with the instructions above them and the options below.

A labelled block is one unit, however many lines or sentences it has.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise

from sentorder.inputs.answers import ANSWER_OPENING, is_answer_line, order_in
from sentorder.inputs.layouts import Layout, Line, is_wrapped
from sentorder.inputs.options import OPTIONS_HEADING, chosen_order, labels_listed, options_start
from sentorder.text.labels import counts_up, is_label, label_value, labels_of
from sentorder.text.sentences import is_finished

QUESTION = re.compile(r"(?i)\b(order|sequence|(re)?arrange(ment)?|options?)\b")
# A file is a set of exercises if this share of it is labelled, and little stands above each list.
LABELLED_SHARE = 0.4
INSTRUCTION_BLOCKS = 4
LEAD_LINES = 3


@dataclass
class Parts:
    """A block's lines. Only those of `body` can move."""

    above: list[Line]
    body: list[Line]
    below: list[Line] = field(default_factory=list)
    answer: str = ""
    starts: list[int] = field(default_factory=list)  # of the labelled units in `body`

    @property
    def units(self) -> list[list[Line]]:
        return [self.body[start:end] for start, end in pairwise([*self.starts, len(self.body)])]

    @property
    def first_label(self) -> str:
        """Return the number or letter of the first unit. It is empty for a bullet."""
        return label_value(f"{self.body[0].text} x") if self.starts else ""

    @property
    def has_letters(self) -> bool:
        return self.first_label.isalpha()


def parts_of(block: list[Line], layout: Layout, by_labels: bool = True) -> Parts:
    """Divide a block into its units, the text around them, and its answer."""
    first_option = options_start(block)
    if first_option < 2:
        first_option = len(block)
    body, answer = without_answer(block[:first_option])
    below = block[first_option:]
    for index, line in enumerate(below):
        if ANSWER_OPENING.match(line.text) and not OPTIONS_HEADING.fullmatch(line.text):
            below = below[:index]
            answer = chosen_order(line.text, below)
            break
    starts = label_lines(body) if by_labels else []
    if not starts:
        return Parts([], body, below, answer)
    end = len(body)
    while end - 1 > starts[-1] and asks_for_the_order(body[end - 1], body[end - 2]):
        end -= 1
    first = starts[0]
    own_starts = [start - first for start in starts]
    parts = Parts(body[:first], body[first:end], body[end:] + below, answer, own_starts)
    return Parts([], body, below, answer) if is_list_in_passing(parts, layout) else parts


def is_list_in_passing(parts: Parts, layout: Layout) -> bool:
    """Say whether the labels mark a few points inside a longer document, and not all its units."""
    if parts.below or parts.answer or parts.first_label.isupper():
        return False
    if layout != "sentences":
        return length_of(parts.above) > length_of(parts.body)
    *others, last = map(len, parts.units)
    sentences_above = sum(is_finished(line.text) for line in parts.above)
    has_long_lead = len(parts.above) > LEAD_LINES or sentences_above > 1
    # Lines under the last label may be its own, if the other units run on too or it stops short.
    runs_on = max(others) > 1 or not is_finished(parts.units[-1][0].text)
    return has_long_lead or last > max(others) + runs_on


def label_lines(lines: list[Line]) -> list[int]:
    """Return the lines that open labelled units, if there are two or more."""
    texts = [line.text for line in lines]
    # A label that was copied onto a line of its own belongs to the next.
    labels = labels_of([f"{text} x" if is_label(text) else text for text in texts])
    starts = [index for index, label in enumerate(labels) if label]
    return starts if len(starts) > 1 else []


def asks_for_the_order(line: Line, previous: Line) -> bool:
    is_request = line.text.endswith(("?", ":")) or re.match("Choose|Select|Pick", line.text)
    return bool(is_request and QUESTION.search(line.text) and is_finished(previous.text))


def without_answer(block: list[Line]) -> tuple[list[Line], str]:
    """An exercise may end in a line such as "Answer: BCA", and an explanation under it."""
    starts = label_lines(block)
    for index, line in enumerate(block):
        closes_exercise = bool(starts) and index > starts[-1] and may_answer(line, len(starts))
        if (closes_exercise or line is block[-1]) and is_answer_line(line.text, closes_exercise):
            return block[:index], line.text
    return block, ""


def may_answer(line: Line, units: int) -> bool:
    """Say whether a line announces an answer, or holds an order of just so many units."""
    return bool(ANSWER_OPENING.match(line.text)) or len(order_in(line.text) or ()) == units > 2


def joined(blocks: list[list[Line]], layout: Layout) -> list[list[Line]]:
    """Join the blocks of each exercise that has blank lines between its units or its options."""
    whole: list[list[Line]] = []
    for run in labelled_runs(blocks, layout):
        block = [line for each in run for line in each]
        if whole and len(whole[-1]) > 1 and closes(block, whole[-1]):
            whole[-1] = whole[-1] + block
        else:
            whole.append(block)
    return whole


def closes(block: list[Line], previous: list[Line]) -> bool:
    """Say whether a block holds the options or the answer of the exercise before it."""
    first = block[0].text
    # Options may have one line above them, which asks the question.
    if options_start(block) < min(len(block), 2) or OPTIONS_HEADING.fullmatch(first):
        return True
    if not label_lines(previous) and options_start(previous) == len(previous):
        return False
    is_option = len(block) == 1 and labels_listed(first) > 2
    is_question = len(block) == 1 and asks_for_the_order(block[0], previous[-1])
    is_answer = ANSWER_OPENING.match(first) and is_answer_line(first, closes_exercise=True)
    return bool(is_option or is_answer or (is_question and first.endswith("?")))


def labelled_runs(blocks: list[list[Line]], layout: Layout) -> Iterator[list[list[Line]]]:
    """Yield each run of blocks that are the labelled units of one list, and each other alone."""
    start = 0
    while start < len(blocks):
        values: list[str] = []
        for block in blocks[start : start + 200]:
            value = sole_label(block, layout, may_have_a_lead=not values)
            is_another_list = values and (value in values or value.isdigit() != values[0].isdigit())
            if not value or is_another_list:
                break
            values.append(value)
        size = len(values) if len(values) > 1 and counts_up(values) else 1
        yield blocks[start : start + size]
        start += size


def sole_label(block: list[Line], layout: Layout, may_have_a_lead: bool) -> str:
    """Return the label of a block that is one labelled unit, or an empty string."""
    lines, _ = without_answer(block[: options_start(block)])
    texts = [f"{line.text} x" if is_label(line.text) else line.text for line in lines]
    if not texts or label_lines(lines):
        return ""
    value = label_value(texts[0])
    if not value and may_have_a_lead:
        value = next(filter(None, map(label_value, texts)), "")
    # With a sentence on each line, a number above several lines is that of a document.
    is_document = layout == "sentences" and value.isdigit() and len(lines) > 1
    return "" if is_document else value


def are_exercises(found: list[Parts]) -> bool:
    """Say whether the unlabelled blocks of a file are only instructions for its labelled ones."""
    waiting = 0
    for parts in found:
        if parts.starts:
            waiting = 0
        elif parts.body:
            waiting += 1
            texts = [line.text for line in parts.body]
            is_a_document = len(texts) > 2 and all(map(is_finished, texts))
            if waiting > INSTRUCTION_BLOCKS or (is_a_document and not is_wrapped([texts])):
                return False
    # Bullets are no exercise, and the prose around them is worth ordering too.
    labelled = [parts for parts in found if parts.first_label]
    return not waiting and size_of(labelled) >= LABELLED_SHARE * size_of(found) > 0


def size_of(found: list[Parts]) -> int:
    return sum(length_of(parts.body) for parts in found)


def length_of(lines: list[Line]) -> int:
    return sum(len(line.text) for line in lines)
