"""Plain text, in three layouts."""

import re
from collections.abc import Iterator
from itertools import groupby, islice, pairwise
from typing import Literal

from sentorder.corpora.labels import is_label, unlabelled
from sentorder.corpora.own.prose import EOS, sentences_of, stripped
from sentorder.limits import check_length

__all__ = ["stripped"]

Layout = Literal["sentences", "paragraphs", "lines"]
LAYOUTS = {
    "sentences": "a sentence a line, with blank lines between documents",
    "paragraphs": "prose, with blank lines between documents",
    "lines": "prose, a document a line",
}
# What `sentorder order --confidence` writes above a document.
REMARK = re.compile(r"# (confidence (\d\.\d+|unknown: .*)|next best \d\.\d+:[ \d]+)")
# A splitter finds an end inside a few lines even of text that is already split.
PROSE_SHARE = 0.2
WRAPPED_SHARE = 0.3
LINES_SAMPLED, CHARACTERS_SAMPLED = 500, 2000


def documents(
    text: str, layout: Layout, language: str = "en", name: object = "The text"
) -> Iterator[tuple[int, list[str]]]:
    """Yield the number of each document's first line, and its sentences."""
    if layout != "lines":
        check_blocks(text, name)
    for start, lines in blocks(text):
        if layout == "sentences":
            yield start, with_labels_joined(lines)
            continue
        for number, prose in enumerate(lines if layout == "lines" else ["\n".join(lines)], start):
            yield number, sentences_of(prose, language, f"{name}, line {number}")


def with_labels_joined(lines: list[str]) -> list[str]:
    """A label that was copied onto a line of its own belongs to the next."""
    joined: list[str] = []
    for line in lines:
        is_waiting = joined and len(joined[-1]) < len(line) and is_label(joined[-1])
        joined.append(f"{joined.pop()} {line}" if is_waiting else line)
    return joined


def check_blocks(text: str, name: object) -> None:
    edges = [0, *(gap.end() for gap in re.finditer(r"\n\s*\n", text)), len(text)]
    start, end = max(pairwise(edges), key=lambda block: block[1] - block[0])
    line = text.count("\n", 0, start) + 1
    check_length(end - start, f"{name}, line {line}")


def blocks(text: str) -> Iterator[tuple[int, list[str]]]:
    lines = enumerate((line[0].strip() for line in re.finditer("^.*", text, re.MULTILINE)), 1)
    kept = (line for line in lines if not REMARK.fullmatch(line[1]))
    for filled, group in groupby(kept, key=lambda line: bool(line[1])):
        if filled:
            numbers, texts = zip(*group, strict=True)
            yield numbers[0], list(texts)


def guess_layout(text: str, language: str = "en") -> Layout:
    opening = islice(blocks(text[: LINES_SAMPLED * CHARACTERS_SAMPLED]), LINES_SAMPLED)
    found = [unlabelled(lines[:LINES_SAMPLED]) for _, lines in opening]
    if not found:
        return "sentences"
    sample = list(islice((line for lines in found for line in lines), LINES_SAMPLED))
    if EOS.search(sample[0]):
        return "lines"
    breaks = list(islice((pair for lines in found for pair in pairwise(lines)), LINES_SAMPLED))
    # In text with capitals, a line that stops short of one was wrapped.
    wraps = sum(end[-1] not in ".?!" and start[0].islower() for end, start in breaks)
    if wraps > WRAPPED_SHARE * len(breaks) and sample[0][0].isupper():
        return "paragraphs"
    if not is_prose(sample, language=language):
        return "sentences"
    return "lines" if len(found) == 1 else "paragraphs"


def is_prose(texts: list[str], share: float = PROSE_SHARE, language: str = "en") -> bool:
    sample = (text[:CHARACTERS_SAMPLED] for text in texts[:LINES_SAMPLED])
    several = [len(sentences_of(text, language)) > 1 for text in sample]
    return sum(several) > share * len(several)
