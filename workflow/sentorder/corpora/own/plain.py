"""Plain text, in three layouts."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby, islice, pairwise
from typing import Literal

import sentencex

Layout = Literal["sentences", "paragraphs", "lines"]
LAYOUTS = {
    "sentences": "a sentence a line, with blank lines between documents",
    "paragraphs": "prose, with blank lines between documents",
    "lines": "prose, a document a line",
}
EOS = re.compile("<eos>", re.IGNORECASE)
# A splitter finds an end inside a few lines even of text that is already split.
PROSE_SHARE = 0.2
WRAPPED_SHARE = 0.3
LINES_SAMPLED = 500


def documents(text: str, layout: Layout) -> Iterator[tuple[int, list[str]]]:
    """Yield the number of each document's first line, and its sentences."""
    for number, lines in blocks(text):
        if layout == "sentences":
            yield number, lines
        elif layout == "paragraphs":
            yield number, sentences_of("\n".join(lines))
        else:
            yield from enumerate(map(sentences_of, lines), number)


def blocks(text: str) -> Iterator[tuple[int, list[str]]]:
    lines = enumerate(map(str.strip, text.split("\n")), 1)
    for filled, group in groupby(lines, key=lambda line: bool(line[1])):
        if filled:
            numbers, texts = zip(*group, strict=True)
            yield numbers[0], list(texts)


def sentences_of(prose: str) -> list[str]:
    unwrapped = " ".join(stripped(prose.splitlines()))
    return stripped(
        EOS.split(unwrapped) if EOS.search(prose) else sentencex.segment("en", unwrapped)
    )


def stripped(texts: Iterable[str]) -> list[str]:
    return [text for text in map(str.strip, texts) if text]


def guess_layout(text: str) -> Layout:
    found = [lines for _, lines in islice(blocks(text), LINES_SAMPLED)]
    sample = list(islice((line for lines in found for line in lines), LINES_SAMPLED))
    if EOS.search(sample[0]):
        return "lines"
    breaks = list(islice((pair for lines in found for pair in pairwise(lines)), LINES_SAMPLED))
    # In text with capitals, a line that stops short of one was wrapped.
    wraps = sum(end[-1] not in ".?!" and start[0].islower() for end, start in breaks)
    if wraps > WRAPPED_SHARE * len(breaks) and sample[0][0].isupper():
        return "paragraphs"
    if not is_prose(sample):
        return "sentences"
    return "lines" if len(found) == 1 else "paragraphs"


def is_prose(texts: list[str], share: float = PROSE_SHARE) -> bool:
    several = [len(sentences_of(text)) > 1 for text in texts[:LINES_SAMPLED]]
    return sum(several) > share * len(several)
