"""The documents in the rows of a table, or in the values of JSON."""

import re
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
    passages = []
    for number, (place, row) in enumerate(rows, 1):
        if not (source := text_column(row, column, place)):
            numbered = {int(m[1]): row[c] for c in row if (m := NUMBERED_COLUMN.fullmatch(c))}
            units = texts([numbered[n] or "" for n in sorted(numbered)], place)
        elif source == "sentence" or are_placed:
            units = checked([row[source] or ""], place)
        else:
            units = cell_units(row[source], source, place, file.reading.language)
        slots = [slot for slot, unit in enumerate(units) if unit]
        sentences = [units[slot] for slot in slots]
        passages.append(Passage(str(number), place, sentences, row=row, slots=slots))
    if passages and has_a_sentence_a_row(passages, column, ids_repeat):
        return joined(passages, column)
    named = zip(passages, ids_of([row for _, row in rows], column), strict=True)
    return [replace(passage, id=name or passage.id) for passage, name in named]


def text_column(row: dict[str, Any], column: str | None, place: str) -> str | None:
    """Return the column that holds the text, or None if each sentence has its own."""
    if not column and sum(bool(NUMBERED_COLUMN.fullmatch(name)) for name in row) > 1:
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
    return [
        replace(
            group[0],
            id=name,
            sentences=[sentence for member in in_order(group) for sentence in member.sentences],
            slots=None,
            columns={key: [member.row.get(key) for member in group] for key in group[0].row},
        )
        for (name, _), group in groups.items()
    ]


def in_order(members: list[Passage]) -> list[Passage]:
    if "position" not in members[0].row:
        return members
    placed: dict[float, Passage] = {}
    for member in members:
        written = str(member.row.get("position")).strip()
        if not re.fullmatch(r"-?\d+(\.\d*)?", written) or float(written) in placed:
            raise InputError(
                f"{member.place}: `position` is '{written}'. Give each sentence its own number."
            )
        placed[float(written)] = member
    return [placed[position] for position in sorted(placed)]
