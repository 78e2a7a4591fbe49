"""Regroup the blocks of plain text into exercises, and recognize a file of exercises.

An exercise is a list of labeled units to put in order, perhaps with instructions, multiple-choice
options and an answer. Blank lines may fall inside one exercise, or be missing between two.
"""

from collections.abc import Iterator

from sentorder.inputs.answers import is_answer_line
from sentorder.inputs.block_parts import (
    BlockParts,
    count_characters,
    find_unit_starts,
    has_answer_prefix,
    is_instruction,
    pad_lone_labels,
    split_off_answer,
)
from sentorder.inputs.layouts import Layout, Line, is_hard_wrapped
from sentorder.inputs.multiple_choice import (
    OPTIONS_HEADING_PATTERN,
    find_option_lines,
    is_option_line,
)
from sentorder.support.limits import MAX_SENTENCES
from sentorder.text.endings import has_sentence_ending
from sentorder.text.labels import MAX_LABEL_CHARACTERS, is_label_sequence, label_value

# In a file of exercises, at least this share of the text is in numbered or lettered units, and at
# most this many unlabeled blocks come before each list.
MIN_LABELED_SHARE = 0.4
MAX_INSTRUCTION_BLOCKS = 4


def group_into_exercises(blocks: list[list[Line]], layout: Layout) -> list[list[Line]]:
    """Join and split blocks so that each exercise is one block. Other blocks are unchanged."""
    joined_blocks: list[list[Line]] = []
    for run in group_labeled_blocks(blocks, layout):
        block = [line for member in run for line in member]
        previous_block = joined_blocks[-1] if joined_blocks else []
        if len(previous_block) > 1 and continues_exercise(block, previous_block):
            joined_blocks[-1] = previous_block + block
        else:
            joined_blocks.append(block)
    return [exercise for block in joined_blocks for exercise in split_exercises(block)]


def split_exercises(block: list[Line]) -> Iterator[list[Line]]:
    """Split a block wherever a new list of units follows the options of another."""
    while (end := find_option_lines(block).stop) < len(block):
        if has_answer_prefix(block[end]):
            end += 1
        rest = block[end:]
        if not find_unit_starts(rest[: find_option_lines(rest).start]):
            break
        yield block[:end]
        block = rest
    yield block


def continues_exercise(block: list[Line], previous_block: list[Line]) -> bool:
    """Return whether a block holds the options, question or answer of the exercise before it."""
    first_line = block[0].text
    option_lines = find_option_lines(block)
    if option_lines and option_lines.start == 0:
        return True
    # Options may have one line above them, which asks the question.
    if option_lines and option_lines.start == 1 and is_instruction(block[:1]):
        return True
    if OPTIONS_HEADING_PATTERN.fullmatch(first_line):
        return True
    if not find_unit_starts(previous_block) and not find_option_lines(previous_block):
        return False
    if has_answer_prefix(block[0]) and is_answer_line(first_line, closes_exercise=True):
        return True
    is_question = first_line.endswith("?") and is_instruction(block)
    return len(block) == 1 and (is_option_line(first_line) or is_question)


def group_labeled_blocks(blocks: list[list[Line]], layout: Layout) -> Iterator[list[list[Line]]]:
    """Yield each run of blocks that are the labeled units of one list, and other blocks alone."""
    start = 0
    while start < len(blocks):
        labels: list[str] = []
        for block in blocks[start : start + MAX_SENTENCES]:
            label = single_unit_label(block, layout, may_have_intro=not labels)
            starts_new_list = labels and (label in labels or label.isdigit() != labels[0].isdigit())
            if not label or starts_new_list:
                break
            labels.append(label)
        size = len(labels) if len(labels) > 1 and is_label_sequence(labels) else 1
        yield blocks[start : start + size]
        start += size


def single_unit_label(block: list[Line], layout: Layout, may_have_intro: bool) -> str:
    """Return the number or letter of a block that is one labeled unit, or an empty string.

    With `may_have_intro`, the label need not be on the block's first line.
    """
    # This quick test rules out most blocks. The dummy word lets a lone label be recognized.
    if not any(label_value(f"{line.text[:MAX_LABEL_CHARACTERS]} x") for line in block):
        return ""
    lines, _ = split_off_answer(block[: find_option_lines(block).start])
    texts = pad_lone_labels(lines)
    if not texts or find_unit_starts(lines) or is_option_line(texts[0]):
        return ""
    label = label_value(texts[0])
    if not label and may_have_intro:
        label = next(filter(None, map(label_value, texts)), "")
    # With one sentence per line, a number above several lines numbers a document, not a unit.
    is_document = layout == "sentences" and label.isdigit() and len(lines) > 1
    return "" if is_document else label


def is_exercise_file(blocks: list[BlockParts]) -> bool:
    """Return whether a file consists of exercises, so that its unlabeled blocks are instructions.

    Much of its text must be in numbered or lettered units. A plain numbered list is not enough:
    there must also be letter labels, options, an answer or an instruction.
    """
    unlabeled_run = 0
    for parts in blocks:
        if parts.unit_starts:
            unlabeled_run = 0
        elif parts.body:
            unlabeled_run += 1
            if unlabeled_run > MAX_INSTRUCTION_BLOCKS or is_sentence_per_line(parts.body):
                return False
    if unlabeled_run:  # text after the last list cannot be an instruction for it
        return False
    labeled = [parts for parts in blocks if parts.first_label]
    # A plain list is not an exercise, and the prose before it should be ordered too.
    is_exam = any(parts.has_letter_labels or parts.below or parts.answer for parts in labeled)
    intros = (parts.above if parts.unit_starts else parts.body for parts in blocks)
    if not is_exam and not any(map(is_instruction, intros)):
        return False
    labeled_size = sum(count_characters(parts.body) for parts in labeled)
    total_size = sum(count_characters(parts.body) for parts in blocks)
    return total_size > 0 and labeled_size >= MIN_LABELED_SHARE * total_size


def is_sentence_per_line(lines: list[Line]) -> bool:
    """Return whether the lines are a document of three or more sentences, one per line."""
    texts = [line.text for line in lines]
    return len(texts) > 2 and all(map(has_sentence_ending, texts)) and not is_hard_wrapped([texts])
