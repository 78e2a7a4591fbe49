"""Split prose into units: its list items or lines if it is a list, and otherwise its sentences."""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise

from sentorder.support.errors import require_text
from sentorder.support.limits import check_text_length
from sentorder.text.labels import find_labels, group_by_label
from sentorder.text.markers import find_marker, split_at_marker
from sentorder.text.sentences import parse_language_code, segment

# A line that ends in final punctuation or a colon, followed only by symbols and digits: `end."[3]`.
PUNCTUATED_LINE_PATTERN = re.compile(r"[.?!…。:][\W\d]*$")
# A line that must continue on the next: it ends in a comma, a hyphen, or a word such as "the".
CONTINUED_LINE_PATTERN = re.compile(r"([,\xad-]|\b(an?|the|of|to|by|for|from|and|or))$")
# The end of a sentence in the middle of a line: "came. The".
INNER_SENTENCE_END_PATTERN = re.compile(r"\w{3}[.?!] +[A-ZÀ-Þ]")
# A word that is hyphenated across two lines. The groups are its head, the hyphen and its tail.
# The tail is not consumed, because it may be the head of the next match: "to-\nken-\nizer".
BROKEN_WORD_PATTERN = re.compile(r"\b(\w+)([-\u2010\xad])\n(?=(\w+))")
SOFT_HYPHEN = "\xad"
MIN_WRAP_WIDTH = 40  # a line with fewer characters was probably ended on purpose


def split(prose: str, language: str = "en") -> list[str]:
    """Split a document into the units that the commands would find in it.

    `prose` is the text of one document. Its units are normally its sentences. If it has a list,
    or one step on each line, then each item or step is one unit, and keeps its label, such as
    "1.". If it has markers such as `<eos>`, it is split at those instead. Hard-wrapped lines are
    joined.

    `language` is a code such as "en" or "de-AT", and selects the rules for splitting sentences.

    `InputError` is raised if `prose` is not a string or is too long, or if the code is malformed.
    """
    require_text(prose, "The prose")
    return split_prose(prose, parse_language_code(language))


def split_prose(prose: str, language: str = "en", place: str = "A document") -> list[str]:
    """Split a document into units, as `split` does, given a two-letter language code.

    `place` names the document in the error that is raised if it is too long.
    """
    check_text_length(len(prose), place)
    if marker := find_marker(prose):
        single_line = " ".join(strip_and_drop_empty(prose.splitlines()))
        return strip_and_drop_empty(split_at_marker(marker, single_line))
    units = []
    for paragraph in re.split(r"\n\s*\n", prose):  # at blank lines
        paragraph_lines = strip_and_drop_empty(paragraph.splitlines())
        blocks = list(split_into_blocks(paragraph_lines))
        is_list = sum(bool(label) for label, _ in blocks) > 1
        for label, lines in blocks:
            text = unwrap_lines(lines, language)
            if label and is_list:
                units.append(label + text)
            else:
                first, *others = strip_and_drop_empty(segment(text, language))
                units.append(label + first)
                units += others
    return [" ".join(units[group.start : group.stop]) for group in group_by_label(units)]


def strip_and_drop_empty(texts: Iterable[str]) -> list[str]:
    """Strip the whitespace around each text, and leave out the texts that are then empty."""
    return [text for text in map(str.strip, texts) if text]


def split_into_blocks(lines: list[str]) -> Iterator[tuple[str, list[str]]]:
    """Yield the label and the lines of each block of a paragraph. No sentence spans two blocks.

    A block starts at each label, or at every line if the paragraph has one unit per line. The
    label, which may be "", is removed from the block's first line.
    """
    labels = find_labels(lines)
    is_unit_per_line = has_one_unit_per_line(lines)
    if sum(map(bool, labels)) == 1 and not labels[0]:
        labels = [""] * len(lines)  # it is only a dash that wrapping put at the start of a line
    starts = [
        index for index, label in enumerate(labels) if index == 0 or label or is_unit_per_line
    ]
    for start, end in pairwise([*starts, len(lines)]):
        label = labels[start]
        first_line = lines[start][len(label) :]
        yield label, [first_line, *lines[start + 1 : end]]


def has_one_unit_per_line(lines: list[str]) -> bool:
    """Return whether the lines are separate steps, perhaps unpunctuated, and not wrapped prose."""
    if len(lines) < 2:
        return False
    starts_lowercase = [line[0].islower() for line in lines]
    has_mixed_case = any(starts_lowercase) and not all(starts_lowercase)
    if has_mixed_case or any(map(CONTINUED_LINE_PATTERN.search, lines)):
        return False
    unpunctuated = [line for line in lines if not PUNCTUATED_LINE_PATTERN.search(line[-40:])]
    if any(map(INNER_SENTENCE_END_PATTERN.search, unpunctuated)):
        return False
    if len(unpunctuated) == len(lines):
        return True
    return not any(starts_lowercase) and all(len(line) < MIN_WRAP_WIDTH for line in unpunctuated)


def unwrap_lines(lines: list[str], language: str) -> str:
    """Join wrapped lines into one, and rejoin the words that were hyphenated at a line's end."""
    text = "\n".join(lines)
    # A word that the text hyphenates within a line also keeps its hyphen at the end of a line.
    compounds = set(re.findall(r"\b\w+-\w+", text)) if "-\n" in text else set()

    def rejoin(broken_word: re.Match[str]) -> str:
        head, hyphen, tail = broken_word.groups()
        if hyphen == SOFT_HYPHEN:
            return head
        if tail in ("and", "or", "und", "oder") and not is_in_lexicon(head + tail, language):
            return f"{head}{hyphen} "  # as in "pre- and post-war"
        if f"{head}-{tail}" in compounds or is_hyphenated_compound(head, tail, language):
            return head + hyphen
        return head

    return BROKEN_WORD_PATTERN.sub(rejoin, text).replace("\n", " ")


def is_hyphenated_compound(head: str, tail: str, language: str) -> bool:
    """Return whether a hyphen at a line's end belongs to the word, as it does in "well-known"."""
    if not (head + tail).isalpha() or not tail.islower():
        return True
    if is_in_lexicon(f"{head}-{tail}", language):
        return True
    both_are_words = (
        min(len(head), len(tail)) > 3
        and is_in_lexicon(head, language)
        and is_in_lexicon(tail, language)
    )
    return both_are_words and not is_in_lexicon(head + tail, language)


def is_in_lexicon(word: str, language: str) -> bool:
    """Return whether a word is in TextBlob's English word list. Other languages give False."""
    if language != "en":
        return False
    from textblob.en import lexicon

    return word.lower() in lexicon
