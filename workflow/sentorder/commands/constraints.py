"""Constraints from flags, which count from 1, and from a row's fields, which count from 0."""

import re
from itertools import pairwise
from typing import Any

from sentorder.commands.passages import Passages
from sentorder.corpora.own.reading import OwnDocument
from sentorder.errors import InputError
from sentorder.mending.constraints import Constraints

FIELDS = ("first", "last", "before", "keep")


def from_flags(
    first: int | None, last: int | None, before: list[str], keep: list[str]
) -> Constraints:
    pairs = [numbers(pair, "--before") for pair in before]
    if any(len(pair) != 2 for pair in pairs):
        raise InputError("--before takes two numbers, as in --before 4,1. Repeat it for more.")
    kept, *others = [numbers(run, "--keep") for run in keep] or [[]]
    pairs += [list(pair) for run in others for pair in pairwise(run)]
    return Constraints(first, last, pairs, kept).renumbered(lambda number: number - 1)


def numbers(written: str, flag: str) -> list[int]:
    if not re.fullmatch(r"\d{1,9}([,:<\s]+\d{1,9})*", written.strip()):
        raise InputError(f"{flag} takes numbers with commas between, not '{written}'. Write 4,1.")
    return list(map(int, re.findall(r"\d+", written)))


def constraints_of(passages: Passages, flagged: Constraints) -> list[Constraints]:
    """Flags hold for every document, and stand in for what its fields or its markup would fix."""
    if not flagged.named:
        return passages.fixed_ends() if passages.draft else list(map(from_row, passages.documents))
    if passages.draft and len(passages.documents) != 1:
        raise InputError(
            f"{passages.file} has {len(passages.documents)} passages of {passages.draft.kind}, and "
            "constraints count the units of one. Give that passage alone."
        )
    for document in passages.documents:
        if from_row(document).named:
            raise InputError(f"{document.place} has constraints of its own. Drop the flags.")
        flagged.check(len(document.sentences), document.place, base=1)
    return [flagged] * len(passages.documents)


def from_row(document: OwnDocument) -> Constraints:
    # A field of that name that holds something else, such as a first name, is someone's own.
    row = {} if document.columns else document.row
    fields = {name: row[name] for name in FIELDS if is_constraint(name, row.get(name))}
    try:
        given = Constraints(**fields)
    except InputError as error:
        raise InputError(f"{document.place}: {error}") from error
    slots = document.slots or list(range(len(document.sentences)))
    given.check(max(slots, default=-1) + 1, document.place)
    if empty := set(given.named) - set(slots):
        raise InputError(f"{document.place}: unit {min(empty)} is empty. Name another.")
    return given.renumbered(slots.index)


def is_constraint(name: str, value: Any) -> bool:
    return holds_numbers(value) and isinstance(value, list) == (name in ("before", "keep"))


def holds_numbers(value: Any) -> bool:
    if isinstance(value, list):
        return any(map(holds_numbers, value))
    return isinstance(value, int) and not isinstance(value, bool)
