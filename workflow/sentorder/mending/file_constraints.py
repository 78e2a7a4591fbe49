"""The constraints that a user's file gives: by its markup, or in a row's fields."""

import json
import reprlib
from contextlib import suppress
from typing import Any

from sentorder.corpora.documents import Document
from sentorder.inputs.passages import FileContents, Passage
from sentorder.mending.constraints import Constraints
from sentorder.support.errors import InputError
from sentorder.text.indices import as_index, is_missing

FIELDS = ("first", "last", "before", "keep")


def constraints_of(contents: FileContents, flagged: Constraints) -> list[Constraints]:
    """Flags hold for every document, and stand in for what its fields or its markup would fix."""
    passages = contents.passages
    if not flagged.named:
        return list(map(fixed_ends if contents.is_draft else from_row, passages))
    counted = [p for p in passages if len(p.sentences) > 1 or not contents.is_draft]
    if contents.page and len(counted) != 1:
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
    """Return the constraints in a row's fields, which count its units from 0."""
    row = {} if document.columns else document.row
    fields = {
        name: field_value(name, row[name], document.place)
        for name in FIELDS
        if not is_missing(row.get(name))
    }
    try:
        given = Constraints(**fields)
    except InputError as error:
        raise InputError(f"{document.place}: {error}") from error
    slots = document.slots or list(range(len(document.sentences)))
    given.check(max(slots, default=-1) + 1, document.place)
    if empty := set(given.named) - set(slots):
        raise InputError(f"{document.place}: unit {min(empty)} is empty. Name another.")
    return given.renumbered(slots.index)


def field_value(name: str, cell: Any, place: str) -> Any:
    """Return an index or a list. A cell of CSV holds a list as JSON or Python writes one."""
    takes_a_list = name in ("before", "keep")
    value = cell
    if takes_a_list and isinstance(cell, str):
        with suppress(ValueError, RecursionError):
            value = json.loads(cell.replace("(", "[").replace(")", "]").replace("'", '"'))
    if isinstance(value, list) if takes_a_list else as_index(value) is not None:
        return value
    raise InputError(
        f"{place}: `{name}` is {reprlib.repr(cell)}, and must be "
        f"{'a list of indices' if takes_a_list else 'an index'}, counted from 0. Correct it or, if "
        "the field is no constraint on the order, rename it."
    )
