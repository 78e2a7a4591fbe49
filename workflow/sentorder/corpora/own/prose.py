"""The units of a piece of prose: its list items or lines if it has them, and their sentences."""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise

from sentorder.corpora.labels import labels_of
from sentorder.corpora.sentences import segment
from sentorder.limits import check_length

EOS = re.compile("<eos>", re.IGNORECASE)
FINISHED = re.compile(r"[.?!…。:][\W\d]*$")
UNFINISHED = re.compile(r"([,;\xad-]|\b(an?|the|of|in|on|at|to|by|for|with|from|and|or))$")
NARROWEST_WRAP = 40


def sentences_of(prose: str, language: str = "en", place: str = "A document") -> list[str]:
    check_length(len(prose), place)
    if EOS.search(prose):
        return stripped(EOS.split(" ".join(stripped(prose.splitlines()))))
    units = []
    for paragraph in re.split(r"\n\s*\n", prose):
        for label, lines in items(stripped(paragraph.splitlines())):
            first, *others = stripped(segment(unwrapped(lines, language), language))
            units += [label + first, *others]
    return units


def stripped(texts: Iterable[str]) -> list[str]:
    return [text for text in map(str.strip, texts) if text]


def items(lines: list[str]) -> Iterator[tuple[str, list[str]]]:
    """Yield the label and the lines of each run that no sentence can leave."""
    labels, is_list = labels_of(lines), has_a_unit_a_line(lines)
    if sum(map(bool, labels)) == 1 and not labels[0]:  # a dash that began a line by chance
        labels = [""] * len(lines)
    starts = [i for i, label in enumerate(labels) if label or is_list or not i]
    for start, end in pairwise([*starts, len(lines)]):
        yield labels[start], [lines[start][len(labels[start]) :], *lines[start + 1 : end]]


def has_a_unit_a_line(lines: list[str]) -> bool:
    """Tell steps that end in no stop from prose that was wrapped."""
    if len(lines) < 2 or any(map(UNFINISHED.search, lines)):
        return False
    if any(line[0].islower() for line in lines):
        return lines[0][0].islower() and not re.search(r"[.?!](\s|$)", " ".join(lines))
    return not FINISHED.search(lines[-1][-40:]) or max(map(len, lines[:-1])) < NARROWEST_WRAP


def unwrapped(lines: list[str], language: str) -> str:
    def join(broken: re.Match[str]) -> str:
        head, hyphen, tail = broken.groups()
        if tail in ("and", "or", "und", "oder"):  # pre- and post-war
            return f"{head}{hyphen} {tail}"
        is_kept = hyphen != "\xad" and is_compound(head, tail, text, language)
        return head + hyphen * is_kept + tail

    text = "\n".join(lines)
    return re.sub(r"\b(\w+)([-\u2010\xad])\n(\w+)", join, text).replace("\n", " ")


def is_compound(head: str, tail: str, text: str, language: str) -> bool:
    """Say whether a hyphen at the end of a line is the word's own."""
    if not (head + tail).isalpha() or not tail.islower() or f"{head}-{tail}" in text:
        return True
    if language != "en":
        return False
    from textblob.en import lexicon

    words = (f"{head}-{tail}", head + tail, head, tail)
    hyphenated, joined, *halves = (word.lower() in lexicon for word in words)
    return hyphenated or (all(halves) and not joined)
