"""The passages of plain text: its blocks or lines, less their titles and answers."""

import re
from collections.abc import Iterator
from itertools import pairwise

from sentorder.inputs.answers import is_answer_line
from sentorder.inputs.file import UserFile
from sentorder.inputs.layouts import GOES_ON, Layout, Line, blocks
from sentorder.inputs.passages import Passage, Span
from sentorder.support.limits import check_length
from sentorder.text.labels import is_label, labels_of
from sentorder.text.prose import EOS, sentences_of
from sentorder.text.sentences import LINE_END, is_finished

MARKED_TITLE = re.compile(r"(?i)#{1,6} |title: ")
UNDERLINE = re.compile(r"([=~*_-])\1{2,}")
STOP = re.compile(r"\w{3}[.?!](?!\w)")
TITLE_WORDS, TITLE_CHARACTERS = 12, 100
EOS_OR_SPACE = re.compile(rf"(?i:{EOS.pattern})|[\s\ufeff]")


def plain_passages(file: UserFile, layout: Layout) -> list[Passage]:
    """Titles are looked for only where the layout was left open."""
    text = file.decoded.text
    if layout != "lines":
        check_blocks(file.text, file)
    found = list(blocks(text))
    titles = [0] * len(found) if file.reading.layout else title_lengths(found, layout)
    passages: list[Passage] = []
    heading: list[str] = []
    for block, title in zip(found, titles, strict=True):
        body, answer = (block[title:], "") if layout == "lines" else without_answer(block[title:])
        heading += [line.text for line in block[:title]] + [""] * (title == len(block))
        for lines in ([line] for line in body) if layout == "lines" else filter(None, [body]):
            place = f"{file}, line {lines[0].number}"
            units = line_units(lines) if layout == "sentences" else prose_units(file, lines, place)
            sentences, spans = map(list, zip(*units, strict=True)) if units else ([], [])
            passages.append(Passage(str(len(passages) + 1), place, sentences, spans))
            passages[-1].heading, heading = heading, []
        if answer and passages:
            passages[-1].row, passages[-1].answer = {"answer": answer}, "answer"
    return passages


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


def looks_like_title(line: str) -> bool:
    is_short = len(line) <= TITLE_CHARACTERS and len(line.split()) <= TITLE_WORDS
    goes_on = line[-1] == "," or GOES_ON.search(line) or is_label(line)
    is_own_line = not (goes_on or line[0].islower() or is_answer_line(line))
    return is_short and is_own_line and not is_finished(line) and not STOP.search(line)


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


def without_answer(block: list[Line]) -> tuple[list[Line], str]:
    """An exercise may end in a line such as "Answer: BCA", and an explanation under it."""
    labels = labels_of([line.text for line in block])
    for index, line in enumerate(block):
        closes_exercise = index > 1 and all(labels[1:index]) and not any(labels[index:])
        if (closes_exercise or line is block[-1]) and is_answer_line(line.text, closes_exercise):
            return block[:index], line.text
    return block, ""


def line_units(lines: list[Line]) -> list[tuple[str, Span]]:
    """A label that was copied onto a line of its own belongs to the next."""
    units: list[tuple[str, Span]] = []
    for line in lines:
        if units and len(units[-1][0]) < len(line.text) and is_label(units[-1][0]):
            label, span = units.pop()
            units.append((f"{label} {line.text}", span._replace(end=line.end)))
        else:
            units.append((line.text, Span(line.start, line.end, line.number)))
    return units


def prose_units(file: UserFile, lines: list[Line], place: str) -> list[tuple[str, Span]]:
    sentences = sentences_of("\n".join(line.text for line in lines), file.reading.language, place)
    spans = located(sentences, file.decoded.text, lines[0])
    return list(zip(sentences, spans, strict=True))


def located(sentences: list[str], text: str, first: Line) -> Iterator[Span]:
    """Find sentences in their source, where lines may part them, with or without a hyphen."""
    line, start, end = first.number, first.start, first.start
    for sentence in sentences:
        while gap := EOS_OR_SPACE.match(text, end):
            end = gap.end()
        line, start = line + len(LINE_END.findall(text, start, end)), end
        pieces = [sentence] if text.startswith(sentence, start) else "".join(sentence.split())
        for piece in pieces:
            end = text.index(piece, end) + len(piece)
        yield Span(start, end, line)
