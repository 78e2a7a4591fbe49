"""List markers and exam labels, such as "1.", "(b)" and "-". They are no part of a sentence."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise

ONES = ("", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix")
ROMAN = [tens + ones for tens in ("", "x") for ones in ONES]
OTHER_SPACE = re.compile("[\xa0\u2000-\u200a\u202f]")  # such as the no-break space of a web page
LONGEST_LABEL = 40
LABEL = re.compile(
    r"""(?P<bullet>[-*+\u2013\u2014]\s+(?:\[[ x]\]\s+)?|[•◦▪‣·●\uf0b7①-⑳ⓐ-ⓩ]\s*)(?=\S)
    | (?:q?\d{1,3}[.)]\s+(?=\(?[a-z][.)]\s))?  # the number of a question, before its first label
      (?:\*\*)? (?P<word>(?:step|sentence|statement|paragraph)\s+|[s\#](?=\d))?
      (?:[(\[<\uff08]s?)?
      (?P<value>\d{1,3}(?:\.\d{1,2})*|[^\W\d_]|[ivx]{2,5})
      (?: \.?[)\]>\uff09][.:]?(?:\*\*)?\s* | \s?[.:](?:\*\*)?\s+ | [、\uff0e\t]\s*
        | \s[-\u2013]\s+(?=\D)
        | (?<=\d)[.:](?=[^\W\d]) | \.(?=(?-i:[A-Z][a-z])) | (?(word)\s+(?=(?-i:[A-Z]))|(?!)) )
      (?=\S)""",
    re.VERBOSE | re.IGNORECASE,
)


def labels_of(units: Sequence[str]) -> list[str]:
    """Return each unit's label, with the space after it, or an empty string.

    "A. Smith" and "3. Mai" look like labels too. So those of one kind count only if they make a
    run, or if every unit has a number.
    """
    found = [LABEL.match(unit) for unit in units]
    kinds = defaultdict(list)
    for number, label in enumerate(found):
        if label:
            kinds[kind_of(label)].append(number)
    labels = [""] * len(units)
    for kind, members in kinds.items():
        matches = [label for number in members if (label := found[number])]
        values = [label["value"] for label in matches]
        is_numbered = len(members) == len(units) and kind != "bullet" and values[0][0].isdigit()
        if kind == "bullet" or is_numbered or counts_up(values):
            for number, label in zip(members, matches, strict=True):
                labels[number] = label[0]
    return labels


def unlabelled(units: Sequence[str]) -> list[str]:
    return [unit[len(label) :] for unit, label in zip(units, labels_of(units), strict=True)]


def as_read(units: Sequence[str]) -> list[str]:
    """Return what a model reads of each unit: no label, and one spelling of accents and spaces."""
    return list(map(normalized, unlabelled(units)))


def normalized(text: str) -> str:
    return OTHER_SPACE.sub(" ", unicodedata.normalize("NFC", text))


def labelled_groups(sentences: Sequence[str]) -> list[range]:
    """Group the sentences of a paragraph into units, each from one label up to the next.

    Ordinary prose may count a few points in passing, as in "(1) ... (2) ...". So sentences are
    grouped only if a label opens the paragraph, or if the labels are capital letters.
    """
    labels = labels_of(sentences)
    starts = [index for index, label in enumerate(labels) if label]
    is_list = len(starts) > 1 and (starts[0] == 0 or labels[starts[0]].isupper())
    if not is_list:
        return [range(index, index + 1) for index in range(len(sentences))]
    edges = [*range(starts[0]), *starts, len(sentences)]
    return [range(start, end) for start, end in pairwise(edges)]


def label_value(text: str) -> str:
    """Return the number or letter that opens a text as a label would, or an empty string."""
    found = LABEL.match(text)
    return (found["value"] or "") if found else ""


def kind_of(label: re.Match[str]) -> object:
    if label["bullet"]:
        return "bullet"
    return bool(label["word"]), label["value"][0].isdigit()


def counts_up(values: list[str]) -> bool:
    """Say whether numbers, letters or Roman numerals make a run, in any order."""
    values = [value.lower() for value in values]
    if len(values) < 3 and min(values) not in ("0", "1", "2", "a", "b", "p", "i"):
        return False  # E. coli and D. melanogaster
    if len(values) > 1 and ("1" in values or all("." in value for value in values)):
        return True  # a list may skip a number, or give 1 to every item
    readings = [
        [int(v) for v in values if v.isdecimal()],
        [ord(v) for v in values if len(v) == 1],
        [ROMAN.index(v) for v in values if v in ROMAN],
    ]
    return any(len(r) == len(values) and max(r) - min(r) + 1 == len(set(r)) > 1 for r in readings)


def label_indices(units: Sequence[str]) -> list[int] | None:
    """Return the rank of each unit's label, if all have one and they make a run."""
    values = list(map(label_value, units))
    known = [value.zfill(3) for value in values if value]
    if (
        len(units) < 2
        or len(set(known)) < len(units)
        or not counts_up([value for value in values if value])
    ):
        return None
    return list(map(sorted(known).index, known))


def is_label(text: str) -> bool:
    label = LABEL.match(f"{text} x") if len(text) <= LONGEST_LABEL else None
    return label is not None and label.end() > len(text)
