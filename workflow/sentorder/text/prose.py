"""The units of a piece of prose: its labelled items or its lines, and else its sentences."""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise

from sentorder.support.errors import require_text
from sentorder.support.limits import check_length
from sentorder.text.labels import labelled_groups, labels_of
from sentorder.text.markers import marker_in, split_at
from sentorder.text.sentences import known_language, segment

FINISHED = re.compile(r"[.?!…。:][\W\d]*$")
UNFINISHED = re.compile(r"([,\xad-]|\b(an?|the|of|to|by|for|from|and|or))$")
INNER_STOP = re.compile(r"\w{3}[.?!] +[A-ZÀ-Þ]")
NARROWEST_WRAP = 40


def split(prose: str, language: str = "en") -> list[str]:
    """Return the units that the commands find in a document of prose."""
    require_text(prose, "The prose")
    return sentences_of(prose, known_language(language))


def sentences_of(prose: str, language: str = "en", place: str = "A document") -> list[str]:
    check_length(len(prose), place)
    if marker := marker_in(prose):
        return stripped(split_at(marker, " ".join(stripped(prose.splitlines()))))
    units = []
    for paragraph in re.split(r"\n\s*\n", prose):
        runs = list(items(stripped(paragraph.splitlines())))
        is_list = sum(bool(label) for label, _ in runs) > 1
        for label, lines in runs:
            text = unwrapped(lines, language)
            if label and is_list:
                units.append(label + text)
            else:
                first, *others = stripped(segment(text, language))
                units.append(label + first)
                units += others
    return [" ".join(units[group.start : group.stop]) for group in labelled_groups(units)]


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
    is_small = {line[0].islower() for line in lines}
    if len(lines) < 2 or len(is_small) > 1 or any(map(UNFINISHED.search, lines)):
        return False
    open_lines = [line for line in lines if not FINISHED.search(line[-40:])]
    if any(map(INNER_STOP.search, open_lines)):
        return False
    if len(open_lines) == len(lines):
        return True
    return is_small == {False} and all(len(line) < NARROWEST_WRAP for line in open_lines)


def unwrapped(lines: list[str], language: str) -> str:
    text = "\n".join(lines)
    compounds = set(re.findall(r"\b\w+-\w+", text)) if "-\n" in text else set()

    def join(broken: re.Match[str]) -> str:
        head, hyphen, tail = broken.groups()
        if hyphen == "\xad":
            return head
        if tail in ("and", "or", "und", "oder") and not is_word(head + tail, language):
            return f"{head}{hyphen} "  # pre- and post-war
        return head + hyphen * (f"{head}-{tail}" in compounds or is_compound(head, tail, language))

    return re.sub(r"\b(\w+)([-\u2010\xad])\n(?=(\w+))", join, text).replace("\n", " ")


def is_compound(head: str, tail: str, language: str) -> bool:
    """Say whether a hyphen at the end of a line is the word's own."""
    if not (head + tail).isalpha() or not tail.islower() or is_word(f"{head}-{tail}", language):
        return True
    are_words = (
        min(len(head), len(tail)) > 3 and is_word(head, language) and is_word(tail, language)
    )
    return are_words and not is_word(head + tail, language)


def is_word(word: str, language: str) -> bool:
    """Only English has a word list here."""
    if language != "en":
        return False
    from textblob.en import lexicon

    return word.lower() in lexicon
