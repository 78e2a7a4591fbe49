"""List markers and exam labels, such as "1.", "(b)" and "-". They are no part of a sentence."""

import re
from collections import defaultdict
from collections.abc import Sequence

ONES = ("", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix")
ROMAN = [tens + ones for tens in ("", "x") for ones in ONES]
VALUE = r"\d{1,3}(?:\.\d{1,2})*|[a-z]|[ivx]{2,5}"
LABEL = re.compile(
    rf"""(?P<bullet>[-*+\u2013\u2014]\s+(?:\[[ x]\]\s+)?|[•◦▪‣·●]\s*|[①-⑳ⓐ-ⓩ]\s*)(?=\S)
    | (?P<word>(?:step|sentence|statement|paragraph)\s+|[s\#](?=\d))?
      (?P<open>[(\[<]s?)? (?P<value>{VALUE})
      (?P<close>\.?[)\]>][.:]?\s*|[.:]\s+|(?<=\d)[.:](?=[^\W\d])|\t\s*|(?<=\d)\s[-\u2013]\s+(?=\D))
      (?=\S)""",
    re.VERBOSE | re.IGNORECASE,
)


def labels_of(units: Sequence[str]) -> list[str]:
    """Return each unit's label, with the space after it, or an empty string.

    "A. Smith" and "1990." look like labels too. So a kind of label counts only if every unit has
    one, or if two or more of that kind count up.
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
        if kind == "bullet" or len(members) == len(units) or counts_up(values):
            for number, label in zip(members, matches, strict=True):
                labels[number] = label[0]
    return labels


def unlabelled(units: Sequence[str]) -> list[str]:
    return [unit[len(label) :] for unit, label in zip(units, labels_of(units), strict=True)]


def kind_of(label: re.Match[str]) -> object:
    if label["bullet"]:
        return "bullet"
    return bool(label["word"]), label["value"][0].isdigit()


def counts_up(values: list[str]) -> bool:
    """Say whether the values are numbers, or a run of letters or of Roman numerals in any order."""
    values = [value.lower() for value in values]
    if len(values) < 2:
        return False
    if values[0][0].isdigit():
        return True
    readings = [
        [ord(v) for v in values if len(v) == 1],
        [ROMAN.index(v) for v in values if v in ROMAN],
    ]
    return any(len(r) == len(values) and max(r) - min(r) + 1 == len(set(r)) > 1 for r in readings)
