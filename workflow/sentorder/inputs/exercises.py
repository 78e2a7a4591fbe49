"""Labelled units in plain text, with the instructions above them and the options below.

A labelled block is one unit, however many lines or sentences it has.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise

from sentorder.inputs.answers import ANSWER_OPENING, is_answer_line, order_in
from sentorder.inputs.layouts import Layout, Line, is_wrapped
from sentorder.inputs.options import OPTIONS_HEADING, chosen_order, lists_labels, options_in
from sentorder.support.limits import MAX_SENTENCES
from sentorder.text.endings import is_finished
from sentorder.text.labels import LONGEST_LABEL, counts_up, is_label, label_value, labels_of

INSTRUCTION = re.compile(
    r"""(?i)\b(re)?arrange\b
    | \b(put|place|choose|select|pick|find|sort|write)\b .* \b(order|sequence|answer|option)\b
    | \b(right|correct|proper|best|logical)\ (order|sequence|arrangement)\b
    | \b(order|sequence)\b .* \?$ | ^(re)?order\ the(se)?\ (following|sentences|steps|parts)""",
    re.VERBOSE,
)
FOOTNOTE = re.compile(r"\*+ ?\w[\w ]*:")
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


def questions_in(block: list[Line]) -> Iterator[list[Line]]:
    """Split a block in which a new list of units follows the options of another."""
    while (end := options_in(block).stop) < len(block):
        end += is_announced_answer(block[end])
        rest = block[end:]
        if not label_lines(rest[: options_in(rest).start]):
            break
        yield block[:end]
        block = rest
    yield block


def parts_of(block: list[Line], layout: Layout, by_labels: bool = True) -> Parts:
    """Divide a block into its units, the text around them, and its answer."""
    options = options_in(block)
    if options and options.start > 1:
        body = block[: options.start]
        below = block[options.start :]
        answer = next(filter(is_announced_answer, block[options.stop :]), None)
        below = [line for line in below if line is not answer]
        whole = Parts([], body, below, chosen_order(answer.text, below) if answer else "")
    else:
        body, written = without_answer(block)
        whole = Parts([], body, [], written)
    starts = label_lines(body) if by_labels else []
    if not starts:
        return whole
    end = len(body)
    while end - 1 > starts[-1] and stands_below(body[end - 1], body[end - 2]):
        end -= 1
    first = starts[0]
    own_starts = [start - first for start in starts]
    parts = Parts(body[:first], body[first:end], body[end:] + whole.below, whole.answer, own_starts)
    return whole if is_list_in_passing(parts, layout) else parts


def is_announced_answer(line: Line) -> bool:
    return bool(ANSWER_OPENING.match(line.text)) and not OPTIONS_HEADING.fullmatch(line.text)


def is_list_in_passing(parts: Parts, layout: Layout) -> bool:
    """Say whether the labels mark a few points inside a longer document, and not all its units."""
    if parts.below or parts.answer or is_instruction(parts.above):
        return False
    if layout != "sentences":
        return not parts.has_letters and length_of(parts.above) > length_of(parts.body)
    *others, last = map(len, parts.units)
    may_be_initials = len(parts.starts) == 2 and parts.body[0].text[1:2] == "."
    if parts.first_label.isupper():
        return may_be_initials and len(parts.body) > 2
    sentences_above = sum(is_finished(line.text) for line in parts.above)
    has_long_lead = len(parts.above) > LEAD_LINES or sentences_above > 1
    # Lines under the last label may be its own, if the other units run on too or it stops short.
    runs_on = max(others) > 1 or not is_finished(parts.units[-1][0].text)
    return has_long_lead or last > max(others) + runs_on


def is_instruction(lines: list[Line]) -> bool:
    """Say whether a few lines ask for an order."""
    return any(INSTRUCTION.search(line.text[:300]) for line in lines[:LEAD_LINES])


def label_lines(lines: list[Line]) -> list[int]:
    """Return the lines that open labelled units, if there are two or more."""
    texts = texts_with_labels(lines)
    starts = [index for index, label in enumerate(labels_of(texts)) if label]
    # Among numbers or letters, a bullet is a point within a unit.
    counted = [index for index in starts if label_value(texts[index])]
    return next((each for each in (counted, starts) if len(each) > 1), [])


def texts_with_labels(lines: list[Line]) -> list[str]:
    """Return each line's text, with a word after a label that stands alone, so that it is found."""
    return [f"{line.text} x" if is_label(line.text) else line.text for line in lines]


def stands_below(line: Line, previous: Line) -> bool:
    """Say whether a line under the last unit is a question or a footnote, and not its end."""
    return is_finished(previous.text) and (
        is_instruction([line]) or bool(FOOTNOTE.match(line.text))
    )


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
    return [question for block in whole for question in questions_in(block)]


def closes(block: list[Line], previous: list[Line]) -> bool:
    """Say whether a block holds the options or the answer of the exercise before it."""
    first = block[0].text
    options = options_in(block)
    # Options may have one line above them, which asks the question.
    has_options = options and (not options.start or is_instruction(block[:1])) and options.start < 2
    if has_options or OPTIONS_HEADING.fullmatch(first):
        return True
    if not label_lines(previous) and not options_in(previous):
        return False
    if is_announced_answer(block[0]) and is_answer_line(first, closes_exercise=True):
        return True
    is_question = first.endswith("?") and is_instruction(block)
    return len(block) == 1 and (lists_labels(first) or is_question)


def labelled_runs(blocks: list[list[Line]], layout: Layout) -> Iterator[list[list[Line]]]:
    """Yield each run of blocks that are the labelled units of one list, and each other alone."""
    start = 0
    while start < len(blocks):
        values: list[str] = []
        for block in blocks[start : start + MAX_SENTENCES]:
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
    if not any(label_value(f"{line.text[:LONGEST_LABEL]} x") for line in block):
        return ""
    lines, _ = without_answer(block[: options_in(block).start])
    texts = texts_with_labels(lines)
    if not texts or label_lines(lines) or lists_labels(texts[0]):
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
    labelled = [parts for parts in found if parts.first_label]
    # A plain list is no exercise, and the prose before it is worth ordering too.
    is_exam = any(parts.has_letters or parts.below or parts.answer for parts in labelled)
    leads = (parts.above if parts.starts else parts.body for parts in found)
    is_asked = is_exam or any(map(is_instruction, leads))
    return is_asked and not waiting and size_of(labelled) >= LABELLED_SHARE * size_of(found) > 0


def size_of(found: list[Parts]) -> int:
    return sum(length_of(parts.body) for parts in found)


def length_of(lines: list[Line]) -> int:
    return sum(len(line.text) for line in lines)
