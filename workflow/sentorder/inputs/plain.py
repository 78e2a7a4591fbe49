"""The passages of plain text: its blocks or lines, less their titles, options and answers."""

import re
from collections.abc import Iterator
from itertools import pairwise

from sentorder.inputs.answers import is_answer_line
from sentorder.inputs.exercises import Parts, are_exercises, joined, parts_of, questions_in
from sentorder.inputs.file import UserFile
from sentorder.inputs.layouts import Layout, Line, blocks, looks_like_title
from sentorder.inputs.pages import refuse_page_breaks, without_page_breaks
from sentorder.inputs.passages import Passage, Span
from sentorder.support.limits import check_length
from sentorder.text.endings import is_finished
from sentorder.text.labels import is_label, labels_of
from sentorder.text.markers import ANY_MARKER
from sentorder.text.prose import sentences_of, unwrapped
from sentorder.text.sentences import LINE_END

MARKED_TITLE = re.compile(r"(?i)#{1,6} |title: |(==+) .* \1$")
UNDERLINE = re.compile(r"([=~*_-])\1{2,}")
MARKER_OR_SPACE = re.compile(rf"(?i){ANY_MARKER.pattern}|[\s\ufeff]")

Unit = tuple[str, Span]


def plain_passages(file: UserFile, layout: Layout) -> list[Passage]:
    passages: list[Passage] = []
    heading: list[str] = []
    found = divided(file, layout)
    # The instructions of an exercise stay above it, as a title does.
    has_instructions = not file.reading.layout and are_exercises(found)
    for parts in found:
        heading += [line.text for line in parts.above]
        if parts.body and (parts.starts or not has_instructions):
            place = f"{file}, line {parts.body[0].number}"
            units = units_of(parts, layout, file, place)
            sentences = [text for text, _ in units]
            spans = [span for _, span in units]
            passage = Passage(str(len(passages) + 1), place, sentences, spans, heading=heading)
            passage.footer = [line.text for line in parts.below]
            passage.is_labelled = bool(parts.starts)
            passages.append(passage)
            heading = []
        elif parts.above or parts.body:
            heading += [line.text for line in (*parts.body, *parts.below)]
            heading.append("")
        if parts.answer and passages:
            passages[-1].row = {"answer": parts.answer}
            passages[-1].answer = "answer"
    return passages


def divided(file: UserFile, layout: Layout) -> list[Parts]:
    """Return the parts of each block. With a layout given, no line is a title."""
    text = file.decoded.text
    if layout != "lines":
        check_blocks(file.text, file)
    found = list(blocks(text))
    if layout == "paragraphs":
        found = without_page_breaks(found, text, file, is_guess=not file.reading.layout)
    else:
        refuse_page_breaks(text, file)
    if layout == "lines":
        titles = [0] * len(found) if file.reading.layout else title_lengths(found, layout)
        documents = []
        for block, title in zip(found, titles, strict=True):
            first, *others = [[line] for line in block[title:]] or [[]]
            documents.append(Parts(block[:title], first))
            documents += [Parts([], body) for body in others]
        return documents
    if file.reading.layout:
        questions = (question for block in found for question in questions_in(block))
        return [parts_of(each, layout, by_labels=layout == "paragraphs") for each in questions]
    found = joined(found, layout)
    divisions = []
    for block, title in zip(found, title_lengths(found, layout), strict=True):
        parts = parts_of(block[title:], layout)
        parts.above = block[:title] + parts.above
        divisions.append(parts)
    return divisions


def units_of(parts: Parts, layout: Layout, file: UserFile, place: str) -> list[Unit]:
    if parts.starts:
        return [labelled_unit(lines, file.reading.language) for lines in parts.units]
    if layout == "sentences":
        return line_units(parts.body)
    return prose_units(file, parts.body, place)


def check_blocks(text: str, name: object) -> None:
    edges = [0, *(gap.end() for gap in re.finditer(r"\n\s*\n", text)), len(text)]
    start, end = max(pairwise(edges), key=lambda block: block[1] - block[0])
    line = text.count("\n", 0, start) + 1
    check_length(end - start, f"{name}, line {line}")


def title_lengths(found: list[list[Line]], layout: Layout) -> list[int]:
    """Return how many lines of each block are its title.

    A sentence may lack its stop too. So a line that only looks like a title is one if most
    documents have one, or if no other line lacks a stop.
    """
    texts = [[line.text for line in block] for block in found]
    marked = list(map(marked_title, texts))
    likely = [
        looks_like_title(block[0]) and stands_apart(block, following, layout)
        for block, following in pairwise([*texts, []])
    ]
    bodies = (b[max(m, n) :] for b, m, n in zip(texts, marked, likely, strict=True))
    is_usual = 2 * sum(likely) > sum(len(block) > 1 for block in texts)
    if is_usual or layout != "sentences" or all(map(are_whole, bodies)):
        return [max(lengths) for lengths in zip(marked, map(int, likely), strict=True)]
    return marked


def marked_title(block: list[str]) -> int:
    if len(block) > 1 and UNDERLINE.fullmatch(block[1]):
        return 2
    return int(bool(MARKED_TITLE.match(block[0])))


def stands_apart(block: list[str], following: list[str], layout: Layout) -> bool:
    """Say whether a block's first line is unlike those under it."""
    title, *body = block
    if not body:
        is_alone = layout == "sentences" and len(following) < 2
        return bool(following) and not is_alone and any(map(is_finished, following))
    if labels_of(block)[0]:
        return False
    if layout != "sentences":
        return not body[0][0].islower() and len(title) < 0.6 * len(body[0])
    is_in_capitals = [(" " in line and line == line.title()) or line.isupper() for line in block]
    return len(body) > 1 and (are_whole(body) or is_in_capitals[0] > any(is_in_capitals[1:]))


def are_whole(lines: list[str]) -> bool:
    pairs = zip(lines, labels_of(lines), strict=True)
    return all(label or is_finished(line) or is_answer_line(line) for line, label in pairs)


def labelled_unit(lines: list[Line], language: str) -> Unit:
    text = unwrapped([line.text for line in lines], language)
    return text, Span(lines[0].start, lines[-1].end, lines[0].number)


def line_units(lines: list[Line]) -> list[Unit]:
    """A label that was copied onto a line of its own belongs to the next."""
    units: list[Unit] = []
    for line in lines:
        if units and len(units[-1][0]) < len(line.text) and is_label(units[-1][0]):
            label, span = units.pop()
            units.append((f"{label} {line.text}", span._replace(end=line.end)))
        else:
            units.append((line.text, Span(line.start, line.end, line.number)))
    return units


def prose_units(file: UserFile, lines: list[Line], place: str) -> list[Unit]:
    sentences = sentences_of("\n".join(line.text for line in lines), file.reading.language, place)
    spans = located(sentences, file.decoded.text, lines)
    return list(zip(sentences, spans, strict=True))


def located(sentences: list[str], source: str, lines: list[Line]) -> Iterator[Span]:
    """Find sentences in their source, where lines may part them, with or without a hyphen."""
    offset = lines[0].start
    pieces = [lines[0].text]
    for previous, line in pairwise(lines):
        # A page's number and header may lie between two lines, and are no part of a sentence.
        pieces.append(re.sub(r"\S", " ", source[previous.end : line.start]))
        pieces.append(line.text)
    text = "".join(pieces)
    number = lines[0].number
    start = end = 0
    for sentence in sentences:
        first_word = sentence.split(maxsplit=1)[0]
        while not text.startswith(first_word, end) and (gap := MARKER_OR_SPACE.match(text, end)):
            end = gap.end()
        number += len(LINE_END.findall(text, start, end))
        start = end
        pieces = [sentence] if text.startswith(sentence, start) else list("".join(sentence.split()))
        for piece in pieces:
            end = text.index(piece, end) + len(piece)
        yield Span(offset + start, offset + end, number)
