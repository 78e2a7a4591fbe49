"""Plain text, in three layouts."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby, islice
from statistics import fmean
from typing import Literal

import sentencex

Layout = Literal["sentences", "paragraphs", "lines"]
LAYOUTS = {
    "sentences": "a sentence a line, with blank lines between documents",
    "paragraphs": "prose, with blank lines between documents",
    "lines": "prose, a document a line",
}
EOS = re.compile("<eos>", re.IGNORECASE)
# A sentence ends inside about half the lines of wrapped prose, and inside very few split ones.
PROSE_SHARE = 0.2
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
    if fmean(len(sentences_of(line)) > 1 for line in sample) < PROSE_SHARE:
        return "sentences"
    return "lines" if len(found) == 1 or EOS.search(sample[0]) else "paragraphs"
