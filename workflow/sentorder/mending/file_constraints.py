"""Work out the constraints on each passage of a file, from flags, markup or a row's fields."""

import json
import reprlib
from contextlib import suppress
from typing import Any

from sentorder.corpora.documents import Document
from sentorder.inputs.passages import FileContents, Passage
from sentorder.mending.constraints import Constraints
from sentorder.support.errors import InputError
from sentorder.text.indices import as_index, is_missing

CONSTRAINT_FIELDS = ("first", "last", "before", "keep")


def passage_constraints(contents: FileContents, from_flags: Constraints) -> list[Constraints]:
    """Return the constraints on each passage of a file.

    Without flags, they come from a draft's markup, or else from the fields of each row. Flags apply
    to every passage and replace those of the markup, but cannot be combined with a row's own.
    """
    passages = contents.passages
    if not from_flags.named:
        return list(map(end_constraints if contents.is_draft else row_constraints, passages))
    targets = passages
    if contents.is_draft:
        targets = [passage for passage in passages if len(passage.sentences) > 1]
    if contents.page and len(targets) != 1:
        raise InputError(
            f"{contents.file} has {len(targets)} passages with units to move, but constraints "
            "number the units of a single passage. Give that passage alone."
        )
    for passage in targets:
        if row_constraints(passage).named:
            raise InputError(f"{passage.place} has constraints of its own. Drop the flags.")
        from_flags.check(len(passage.sentences), passage.place, base=1)
    return [from_flags if len(passage.sentences) > 1 else Constraints() for passage in passages]


def end_constraints(passage: Passage | Document) -> Constraints:
    """Return constraints that pin the first and last units, where the passage marks them fixed."""
    first = 0 if passage.first_stays else None
    last = len(passage.sentences) - 1 if passage.last_stays else None
    return Constraints(first, last)


def row_constraints(document: Passage) -> Constraints:
    """Return the constraints in a row's fields, as indices into `document.sentences`.

    The fields count from 0 and include the row's empty items, which `sentences` leaves out.
    """
    # A document with one row per sentence has no fields of its own.
    row = {} if document.columns else document.row
    fields = {
        name: parse_field(name, row[name], document.place)
        for name in CONSTRAINT_FIELDS
        if not is_missing(row.get(name))
    }
    try:
        constraints = Constraints(**fields)
    except InputError as error:
        raise InputError(f"{document.place}: {error}") from error
    slots = document.slots or list(range(len(document.sentences)))
    constraints.check(max(slots, default=-1) + 1, document.place)
    if empty_units := set(constraints.named) - set(slots):
        raise InputError(f"{document.place}: unit {min(empty_units)} is empty. Name another.")
    return constraints.renumbered(slots.index)


def parse_field(name: str, cell: Any, place: str) -> Any:
    """Return the value of a constraint's field: a list for `before` and `keep`, or else an index.

    In CSV, a list is text in the syntax of JSON or Python.
    """
    value = cell
    if name in ("before", "keep"):
        if isinstance(cell, str):
            with suppress(ValueError, RecursionError):
                value = json.loads(cell.replace("(", "[").replace(")", "]").replace("'", '"'))
        is_valid = isinstance(value, list)
        expected = "a list of indices"
    else:
        is_valid = as_index(value) is not None
        expected = "an index"
    if not is_valid:
        raise InputError(
            f"{place}: `{name}` is {reprlib.repr(cell)}, but must be {expected}, counted from 0. "
            "Correct it, or rename the field if it is not a constraint on the order."
        )
    return value
