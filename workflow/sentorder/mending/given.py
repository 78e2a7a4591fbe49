"""The constraints that a user's file gives: by its markup, or in a row's fields."""

from typing import Any

from sentorder.corpora.documents import Document
from sentorder.inputs.passages import Contents, Passage
from sentorder.mending.constraints import Constraints
from sentorder.support.errors import InputError

FIELDS = ("first", "last", "before", "keep")


def constraints_of(contents: Contents, flagged: Constraints) -> list[Constraints]:
    """Flags hold for every document, and stand in for what its fields or its markup would fix."""
    passages = contents.passages
    if not flagged.named:
        return list(map(fixed_ends if contents.is_draft else from_row, passages))
    counted = [p for p in passages if len(p.sentences) > 1 or not contents.is_draft]
    if contents.shape and len(counted) != 1:
        raise InputError(
            f"{contents.file} has {len(counted)} passages with units to move, and constraints "
            "count the units of one. Give that passage alone."
        )
    for passage in counted:
        if from_row(passage).named:
            raise InputError(f"{passage.place} has constraints of its own. Drop the flags.")
        flagged.check(len(passage.sentences), passage.place, base=1)
    return [flagged if len(passage.sentences) > 1 else Constraints() for passage in passages]


def fixed_ends(passage: Passage | Document) -> Constraints:
    last = len(passage.sentences) - 1
    return Constraints(0 if passage.first_stays else None, last if passage.last_stays else None)


def from_row(document: Passage) -> Constraints:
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
