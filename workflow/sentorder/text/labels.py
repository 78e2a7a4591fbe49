"""Find and strip labels: the list markers and exam labels, such as "1.", "(b)" and "-".

A label is not part of its sentence. Its value is the number or letter in it: "b" in "(b)".
"""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise

ROMAN_ONES = ("", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix")
ROMAN_NUMERALS = [tens + ones for tens in ("", "x") for ones in ROMAN_ONES]  # indexed by value
# Unicode variants of the space, such as the no-break space of a web page.
UNICODE_SPACE_PATTERN = re.compile("[\xa0\u2000-\u200a\u202f]")
MAX_LABEL_CHARACTERS = 40
# A label and the spaces after it. Some text must follow it.
LABEL_PATTERN = re.compile(
    r"""
    # Either a bullet, perhaps with a checkbox: "- ", "- [x] ", "•", "①".
    (?P<bullet>[-*+\u2013\u2014]\s+(?:\[[ x]\]\s+)?|[•◦▪‣·●\uf0b7①-⑳ⓐ-ⓩ]\s*)(?=\S)
    # Or a label with a value. It may follow the number of a question, like "A. " in "Q1. A. ".
    | (?:q?\d{1,3}[.)]\s+(?=\(?[a-z][.)]\s))?
      (?:\*\*)?                                                       # Markdown bold
      (?P<word>(?:step|sentence|statement|paragraph)\s+|[s\#](?=\d))? # "Step ", or "S" in "S1"
      (?:[(\[<\uff08]s?)?                                             # "(", or "<S" in "<S1>"
      (?P<value>\d{1,3}(?:\.\d{1,2})*|[^\W\d_]|[ivx]{2,5})            # "12", "1.2", "b", "iv"
      (?: \.?[)\]>\uff09][.:]?(?:\*\*)?\s*    # then a closing bracket: "1)", "(a).",
        | \s?[.:](?:\*\*)?\s+                 # or a period or colon, and a space: "1. ", "P : ",
        | [、\uff0e\t]\s*                     # or CJK punctuation, or a tab,
        | \s[-\u2013]\s+(?=\D)                # or a dash: "A - We", but not "1 - 2",
        | (?<=\d)[.:](?=[^\W\d])              # or no space after a number: "1.We", but not "3.5",
        | \.(?=(?-i:[A-Z][a-z]))              # or no space before a capitalized word: "A.We",
        | (?(word)\s+(?=(?-i:[A-Z]))|(?!))    # or only a space, if there is a word: "Step 1 We".
      )
      (?=\S)
    """,
    re.VERBOSE | re.IGNORECASE,
)


def find_labels(units: Sequence[str]) -> list[str]:
    """Return each unit's label with the spaces after it, or "" for a unit that has none.

    "A. Smith" and "3. Mai" look like labels too. So labels of one style are accepted only if they
    are bullets, if their values form a sequence, or if every unit has a number in that style.
    """
    matches_by_style: dict[object, dict[int, re.Match[str]]] = defaultdict(dict)
    for index, unit in enumerate(units):
        if match := LABEL_PATTERN.match(unit):
            matches_by_style[label_style(match)][index] = match
    labels = [""] * len(units)
    for style, matches in matches_by_style.items():
        values = [match["value"] for match in matches.values()]
        is_bullet = style == "bullet"
        all_numbered = len(matches) == len(units) and not is_bullet and values[0][0].isdigit()
        if is_bullet or all_numbered or is_label_sequence(values):
            for index, match in matches.items():
                labels[index] = match[0]
    return labels


def strip_labels(units: Sequence[str]) -> list[str]:
    """Return the units without their labels."""
    return [unit[len(label) :] for unit, label in zip(units, find_labels(units), strict=True)]


def normalize_units(units: Sequence[str]) -> list[str]:
    """Return the units as a model receives them: without labels, and with normalized Unicode."""
    return list(map(normalize_unicode, strip_labels(units)))


def normalize_unicode(text: str) -> str:
    """Compose accented characters (NFC), and replace Unicode spaces with ordinary ones."""
    return UNICODE_SPACE_PATTERN.sub(" ", unicodedata.normalize("NFC", text))


def group_by_label(sentences: Sequence[str]) -> list[range]:
    """Group a paragraph's sentences into units, each running from one label up to the next.

    The result has the range of sentence indices of each unit. Ordinary prose may number a few
    points in passing, as in "(1) ... (2) ...". So sentences are grouped only if a label opens the
    paragraph, or if the labels are capital letters. Otherwise each sentence is its own unit.
    """
    labels = find_labels(sentences)
    starts = [index for index, label in enumerate(labels) if label]
    is_list = len(starts) > 1 and (starts[0] == 0 or labels[starts[0]].isupper())
    if not is_list:
        return [range(index, index + 1) for index in range(len(sentences))]
    boundaries = [*range(starts[0]), *starts, len(sentences)]
    return [range(start, end) for start, end in pairwise(boundaries)]


def label_value(text: str) -> str:
    """Return the number or letter of the label that a text seems to start with, or ""."""
    match = LABEL_PATTERN.match(text)
    if not match:
        return ""
    return match["value"] or ""  # a bullet has no value


def label_style(label: re.Match[str]) -> object:
    """Return a key that the labels of one list share.

    It is "bullet", or else the pair (has a word such as "Step", has a numeric value).
    """
    if label["bullet"]:
        return "bullet"
    return bool(label["word"]), label["value"][0].isdigit()


def is_label_sequence(values: list[str]) -> bool:
    """Return whether the values, in any order, could number the items of one list.

    They must be consecutive numbers, letters or Roman numerals, unless one of them is "1" or all
    are dotted, like "2.1". A single value is never a sequence, and two must start as a list does.
    """
    values = [value.lower() for value in values]
    # Exam questions often label their sentences P, Q, R and S, so "p" can start a list too.
    if len(values) < 3 and min(values) not in ("0", "1", "2", "a", "b", "p", "i"):
        return False  # they are probably initials, as in "E. coli" and "D. melanogaster"
    if len(values) > 1 and ("1" in values or all("." in value for value in values)):
        return True  # a list may skip a number, number every item 1, or count 2.1, 2.2
    as_numbers = [int(value) for value in values if value.isdecimal()]
    as_letters = [ord(value) for value in values if len(value) == 1]
    as_roman = [ROMAN_NUMERALS.index(value) for value in values if value in ROMAN_NUMERALS]
    for numbers in (as_numbers, as_letters, as_roman):
        if len(numbers) == len(values):
            span = max(numbers) - min(numbers) + 1
            if span > 1 and span == len(set(numbers)):
                return True
    return False


def label_ranks(units: Sequence[str]) -> list[int] | None:
    """Return the 0-based rank of each unit's label: [1, 0, 2] for "(b)", "(a)" and "(c)".

    Return None unless every unit has a different label, and the labels form a sequence.
    """
    values = [value for value in map(label_value, units) if value]
    are_roman = all(value.lower() in ROMAN_NUMERALS for value in values)
    sort_keys = [label_sort_key(value, are_roman) for value in values]
    if len(units) < 2 or len(set(sort_keys)) < len(units) or not is_label_sequence(values):
        return None
    sorted_keys = sorted(sort_keys)
    return [sorted_keys.index(key) for key in sort_keys]


def label_sort_key(value: str, is_roman: bool) -> tuple[int, ...]:
    """Return a key that sorts labels as they count: "2.9" before "2.10", and "iv" before "v".

    Numbers come before letters.
    """
    if is_roman:
        return (0, ROMAN_NUMERALS.index(value.lower()))
    if value[0].isdecimal():
        return (0, *map(int, value.split(".")))
    return (1, *map(ord, value))


def is_label(text: str) -> bool:
    """Return whether a text is a label and nothing else, such as "(b)"."""
    if len(text) > MAX_LABEL_CHARACTERS:
        return False
    match = LABEL_PATTERN.match(f"{text} x")  # the pattern needs some text after the label
    return match is not None and match.end() > len(text)
