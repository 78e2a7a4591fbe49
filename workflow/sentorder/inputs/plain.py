"""Read the passages of plain text: its blocks or lines, without titles, options and answers."""

import re
from collections.abc import Iterator
from itertools import pairwise

from sentorder.inputs.answers import is_answer_line
from sentorder.inputs.block_parts import BlockParts, divide_block
from sentorder.inputs.exercises import group_into_exercises, is_exercise_file, split_exercises
from sentorder.inputs.file import UserFile
from sentorder.inputs.layouts import Layout, Line, looks_like_title, split_blocks
from sentorder.inputs.page_breaks import refuse_page_breaks, remove_page_breaks
from sentorder.inputs.passages import LocatedUnit, Passage, Span
from sentorder.support.limits import check_text_length
from sentorder.text.endings import has_sentence_ending
from sentorder.text.labels import find_labels, is_label
from sentorder.text.markers import MARKER_PATTERN
from sentorder.text.prose import split_prose, unwrap_lines
from sentorder.text.sentences import LINE_END_PATTERN

# A line that is marked as a title: "## Garden", "Title: Garden" or "== Garden ==".
MARKED_TITLE_PATTERN = re.compile(r"(?i)#{1,6} |title: |(==+) .* \1$")
# One character three or more times, such as "=====" under a title.
UNDERLINE_PATTERN = re.compile(r"([=~*_-])\1{2,}")
# What may lie between two sentences: a marker such as <eos>, whitespace, or a byte-order mark.
MARKER_OR_SPACE_PATTERN = re.compile(rf"(?i){MARKER_PATTERN.pattern}|[\s\ufeff]")
# In prose, a title is shorter than this fraction of the line under it.
MAX_TITLE_WIDTH_RATIO = 0.6


def read_plain_passages(file: UserFile, layout: Layout) -> list[Passage]:
    """Return a passage for each document of a plain text file, with ids that count from 1."""
    blocks = divide_file(file, layout)
    # The instructions of an exercise stay above it, as a title does.
    has_instructions = not file.read_options.layout and is_exercise_file(blocks)
    passages: list[Passage] = []
    heading: list[str] = []
    for parts in blocks:
        heading += [line.text for line in parts.above]
        if parts.body and (parts.unit_starts or not has_instructions):
            place = f"{file}, line {parts.body[0].number}"
            units = split_units(parts, layout, file, place)
            passage = Passage(
                id=str(len(passages) + 1),
                place=place,
                sentences=[text for text, _ in units],
                spans=[span for _, span in units],
                heading=heading,
                footer=[line.text for line in parts.below],
                is_labeled=bool(parts.unit_starts),
            )
            passages.append(passage)
            heading = []
        elif parts.above or parts.body:
            # The whole block joins the next passage's heading, with the blank line after it.
            heading += [line.text for line in (*parts.body, *parts.below)]
            heading.append("")
        if parts.answer and passages:
            passages[-1].row = {"answer": parts.answer}
            passages[-1].answer = "answer"
    return passages


def divide_file(file: UserFile, layout: Layout) -> list[BlockParts]:
    """Return the parts of each document of a file: its title, body, options and answer.

    Page breaks are removed or refused first. If `--layout` was given, no line is taken for a title.
    """
    text = file.decoded.text
    layout_is_guess = not file.read_options.layout
    if layout != "lines":
        check_longest_block(file.text, file)
    blocks = list(split_blocks(text))
    if layout == "paragraphs":
        blocks = remove_page_breaks(blocks, text, file, layout_is_guess)
    else:
        refuse_page_breaks(text, file)
    if layout == "lines":
        title_lengths = count_title_lines(blocks, layout) if layout_is_guess else [0] * len(blocks)
        return divide_into_lines(blocks, title_lengths)
    if not layout_is_guess:
        exercises = (exercise for block in blocks for exercise in split_exercises(block))
        by_labels = layout == "paragraphs"
        return [divide_block(exercise, layout, by_labels) for exercise in exercises]
    blocks = group_into_exercises(blocks, layout)
    documents = []
    for block, title_length in zip(blocks, count_title_lines(blocks, layout), strict=True):
        parts = divide_block(block[title_length:], layout)
        parts.above = block[:title_length] + parts.above
        documents.append(parts)
    return documents


def divide_into_lines(blocks: list[list[Line]], title_lengths: list[int]) -> list[BlockParts]:
    """Make each line a document, and put each block's title above the first of them."""
    documents = []
    for block, title_length in zip(blocks, title_lengths, strict=True):
        body = block[title_length:]
        documents.append(BlockParts(block[:title_length], body[:1]))
        documents += [BlockParts([], [line]) for line in body[1:]]
    return documents


def check_longest_block(text: str, name: object) -> None:
    """Refuse a text whose longest run of non-blank lines exceeds the limit for a document."""
    blank_lines = re.finditer(r"\n\s*\n", text)
    edges = [0, *(gap.end() for gap in blank_lines), len(text)]
    start, end = max(pairwise(edges), key=lambda block: block[1] - block[0])
    line = text.count("\n", 0, start) + 1
    check_text_length(end - start, f"{name}, line {line}")


def count_title_lines(blocks: list[list[Line]], layout: Layout) -> list[int]:
    """Return how many leading lines of each block are its title.

    A marked title, such as "# Garden", always counts. With one sentence per line, an unmarked title
    could be a sentence that lacks its final punctuation. It then counts only if most documents have
    such a title, or if all other lines are complete.
    """
    block_texts = [[line.text for line in block] for block in blocks]
    marked_lengths = [count_marked_title_lines(lines) for lines in block_texts]
    has_likely_title = [
        looks_like_title(lines[0]) and first_line_stands_out(lines, next_lines, layout)
        for lines, next_lines in pairwise([*block_texts, []])
    ]
    lengths = [
        max(marked_length, int(is_likely))
        for marked_length, is_likely in zip(marked_lengths, has_likely_title, strict=True)
    ]
    titles_are_usual = 2 * sum(has_likely_title) > sum(len(lines) > 1 for lines in block_texts)
    if titles_are_usual or layout != "sentences":
        return lengths
    bodies = (lines[length:] for lines, length in zip(block_texts, lengths, strict=True))
    return lengths if all(map(are_complete_lines, bodies)) else marked_lengths


def count_marked_title_lines(block: list[str]) -> int:
    """Return 2 if a block starts with an underlined title, 1 for one like "# Title", else 0."""
    if len(block) > 1 and UNDERLINE_PATTERN.fullmatch(block[1]):
        return 2
    return 1 if MARKED_TITLE_PATTERN.match(block[0]) else 0


def first_line_stands_out(block: list[str], next_block: list[str], layout: Layout) -> bool:
    """Return whether a block's first line differs from the text under it as a title would."""
    title, *body = block
    if not body:
        # With one sentence per line, only a block of two or more lines is a document to title.
        if layout == "sentences" and len(next_block) < 2:
            return False
        return any(map(has_sentence_ending, next_block))
    if find_labels(block)[0]:
        return False
    if layout != "sentences":
        return not body[0][0].islower() and len(title) < MAX_TITLE_WIDTH_RATIO * len(body[0])
    if len(body) < 2:
        return False
    if are_complete_lines(body):
        return True
    return is_title_or_upper_case(title) and not any(map(is_title_or_upper_case, body))


def is_title_or_upper_case(line: str) -> bool:
    """Return whether a line is several words in Title Case, or is in UPPER CASE."""
    return (" " in line and line == line.title()) or line.isupper()


def are_complete_lines(lines: list[str]) -> bool:
    """Return whether every line has a label, ends a sentence, or gives the answer."""
    pairs = zip(lines, find_labels(lines), strict=True)
    return all(label or has_sentence_ending(line) or is_answer_line(line) for line, label in pairs)


def split_units(parts: BlockParts, layout: Layout, file: UserFile, place: str) -> list[LocatedUnit]:
    """Split a document's body into units: at labels if it has them, else by line or by sentence."""
    if parts.unit_starts:
        return [join_unit_lines(lines, file.read_options.language) for lines in parts.units]
    if layout == "sentences":
        return line_units(parts.body)
    return prose_units(file, parts.body, place)


def join_unit_lines(lines: list[Line], language: str) -> LocatedUnit:
    """Join hard-wrapped lines into one unit."""
    text = unwrap_lines([line.text for line in lines], language)
    return text, Span(lines[0].start, lines[-1].end, lines[0].number)


def line_units(lines: list[Line]) -> list[LocatedUnit]:
    """Make each line a unit, except that a lone label joins the next line if that is longer."""
    units: list[LocatedUnit] = []
    for line in lines:
        if units and len(units[-1][0]) < len(line.text) and is_label(units[-1][0]):
            label, span = units.pop()
            units.append((f"{label} {line.text}", span._replace(end=line.end)))
        else:
            units.append((line.text, Span(line.start, line.end, line.number)))
    return units


def prose_units(file: UserFile, lines: list[Line], place: str) -> list[LocatedUnit]:
    """Split lines of prose into sentences, and locate each in the file."""
    prose = "\n".join(line.text for line in lines)
    sentences = split_prose(prose, file.read_options.language, place)
    spans = locate_sentences(sentences, file.decoded.text, lines)
    return list(zip(sentences, spans, strict=True))


def locate_sentences(sentences: list[str], source: str, lines: list[Line]) -> Iterator[Span]:
    """Yield each sentence's span in `source`, where line breaks and hyphens may interrupt it."""
    offset = lines[0].start
    pieces = [lines[0].text]
    for previous, line in pairwise(lines):
        # Blank out any page number or header between two lines. It is not part of a sentence.
        pieces.append(re.sub(r"\S", " ", source[previous.end : line.start]))
        pieces.append(line.text)
    text = "".join(pieces)
    line_number = lines[0].number
    start = end = 0
    for sentence in sentences:
        first_word = sentence.split(maxsplit=1)[0]
        while not text.startswith(first_word, end):
            gap = MARKER_OR_SPACE_PATTERN.match(text, end)
            if not gap:
                break
            end = gap.end()
        line_number += len(LINE_END_PATTERN.findall(text, start, end))
        start = end
        if text.startswith(sentence, start):
            end = start + len(sentence)
        else:
            # The sentence was unwrapped, so find its visible characters one at a time.
            for character in "".join(sentence.split()):
                end = text.index(character, end) + 1
        yield Span(offset + start, offset + end, line_number)
