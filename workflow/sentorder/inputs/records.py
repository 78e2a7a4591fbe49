"""The documents in the rows of a table, or in the values of JSON."""

import logging
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from statistics import fmean
from typing import Any

from sentorder.inputs.cells import cell_units, checked, texts
from sentorder.inputs.columns import (
    NUMBERED_COLUMN,
    TEXT_COLUMNS,
    column_name,
    id_of,
    ids_of,
    is_text_column,
)
from sentorder.inputs.file import UserFile
from sentorder.inputs.layouts import PROSE_SHARE
from sentorder.inputs.passages import Passage
from sentorder.inputs.rows import rows_of
from sentorder.inputs.tables import Row
from sentorder.support.errors import InputError
from sentorder.text.indices import as_number

log = logging.getLogger(__name__)


def text_rows(file: UserFile) -> Iterator[Row]:
    column = file.reading.column
    return rows_of(file, column_name(column).__eq__ if column else is_text_column)


def table_passages(file: UserFile) -> list[Passage]:
    column = file.reading.column and column_name(file.reading.column)
    rows = [
        (place, value if isinstance(value, dict) else {column or "text": value})
        for place, value in text_rows(file)
    ]
    ids = [id_of(row, column) for _, row in rows]
    ids_repeat = len(set(filter(None, ids))) < sum(map(bool, ids))
    # `position` orders the rows of one document. Where each has one row, it is something else.
    are_placed = ids_repeat and "position" in rows[0][1]
    # A row of JSON may lack a key that the others have.
    numbers = sorted({number for _, row in rows for number in numbered_cells(row)})
    passages = [
        replace(passage_of(row, place, file, numbers, are_placed), id=str(count))
        for count, (place, row) in enumerate(rows, 1)
    ]
    if passages and has_a_sentence_a_row(passages, column, ids_repeat):
        return joined(passages, column)
    named = zip(passages, ids_of([row for _, row in rows], column), strict=True)
    return [replace(passage, id=name or passage.id) for passage, name in named]


def passage_of(
    row: dict[str, Any], place: str, file: UserFile, numbers: list[int], is_one_sentence: bool
) -> Passage:
    """Return a row's text. `numbers` are those of the file's columns such as `sentence1`."""
    column = file.reading.column and column_name(file.reading.column)
    missing = {}
    if not (source := text_column(row, column, place)):
        cells = numbered_cells(row)
        units = texts([cells.get(number) or "" for number in numbers], place)
        missing = {slot: numbers[slot] for slot, unit in enumerate(units) if not unit}
    elif source == "sentence" or is_one_sentence:
        units = checked([row[source] or ""], place)
    else:
        units = cell_units(row[source], source, place, file.reading.language)
    slots = [slot for slot, unit in enumerate(units) if unit]
    sentences = [units[slot] for slot in slots]
    return Passage("", place, sentences, row=row, slots=slots, listed=len(units), missing=missing)


def numbered_cells(row: dict[str, Any]) -> dict[int, Any]:
    found = ((NUMBERED_COLUMN.fullmatch(name), cell) for name, cell in row.items())
    return {int(match[1]): cell for match, cell in found if match}


def text_column(row: dict[str, Any], column: str | None, place: str) -> str | None:
    """Return the column that holds the text, or None if each sentence has its own."""
    if not column and len(numbered_cells(row)) > 1:
        return None
    if present := [name for name in ([column] if column else TEXT_COLUMNS) if name in row]:
        # Beside the text, `sentences` may be a count and `sentence` a number.
        return next((name for name in present if not str(row[name]).isdigit()), present[0])
    wanted = f"`{column}`" if column else "`text`, `sentences` or `sentence`"
    found = ", ".join(name[:30] for name in list(row)[:10])
    raise InputError(
        f"{place}: there is no column {wanted}, only: {found}. Name yours with --column."
    )


def has_a_sentence_a_row(rows: list[Passage], column: str | None, ids_repeat: bool) -> bool:
    if text_column(rows[0].row, column, rows[0].place) == "sentence":
        return True
    are_single = fmean(len(row.sentences) > 1 for row in rows) < PROSE_SHARE
    return are_single and (ids_repeat or "position" in rows[0].row)


def joined(rows: list[Passage], column: str | None) -> list[Passage]:
    """Return a document for each id in each split."""
    groups: dict[tuple[str, str], list[Passage]] = defaultdict(list)
    previous = None
    for member in rows:
        if not (name := id_of(member.row, column)):
            raise InputError(
                f"{member.place}: the sentence names no document. Add a `document` column."
            )
        key = name, str(member.row.get("split")).strip().lower()
        if key in groups and key != previous and "position" not in member.row:
            raise InputError(
                f"{member.place}: the row is not next to the others of '{name}'. "
                "Sort the rows, add a `position` column, or change the id."
            )
        groups[previous := key].append(member)
    documents = []
    for (name, _), group in groups.items():
        if not any(member.sentences for member in group):  # such as a spreadsheet's row of totals
            log.warning("Warning: %s: '%s' has no sentence, and is left out.", group[0].place, name)
            continue
        members = in_order(group)
        document = replace(group[0], id=name, slots=None)
        document.sentences = [sentence for member in members for sentence in member.sentences]
        document.missing = {i: i + 1 for i, member in enumerate(members) if not member.sentences}
        document.columns = {key: [member.row.get(key) for member in group] for key in group[0].row}
        documents.append(document)
    return documents


def in_order(members: list[Passage]) -> list[Passage]:
    if "position" not in members[0].row:
        return members
    placed: dict[float, Passage] = {}
    for member in members:
        written = member.row.get("position")
        position = as_number(written)
        if position is None or position in placed:
            raise InputError(
                f"{member.place}: `position` is '{written}'. Give each sentence its own number."
            )
        placed[position] = member
    return [placed[position] for position in sorted(placed)]
