"""Turn the rows of a table, or the values of a JSON file, into documents."""

import logging
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from statistics import fmean
from typing import Any

from sentorder.inputs.cells import cell_units, require_sentence_list, require_strings
from sentorder.inputs.columns import (
    SENTENCE_COLUMN_PATTERN,
    TEXT_COLUMNS,
    is_text_column,
    normalize_column_name,
    read_document_id,
    read_document_ids,
)
from sentorder.inputs.csv_rows import Row
from sentorder.inputs.file import UserFile
from sentorder.inputs.layouts import MIN_PROSE_SHARE
from sentorder.inputs.passages import Passage
from sentorder.inputs.rows import read_rows
from sentorder.support.errors import InputError
from sentorder.text.indices import as_number

log = logging.getLogger(__name__)


def requested_text_column(file: UserFile) -> str | None:
    """Return the normalized name that `--column` gives, or None."""
    column = file.read_options.column
    return normalize_column_name(column) if column else None


def read_text_rows(file: UserFile) -> Iterator[Row]:
    """Return the rows of a table. A CSV header must name `--column`, or else a text column."""
    column = requested_text_column(file)
    if column is None:
        return read_rows(file, is_text_column)
    return read_rows(file, lambda name: name == column)


def read_table_passages(file: UserFile) -> list[Passage]:
    """Return a table's documents: one per row, or one per id if each row is one sentence.

    A document with no id gets its position in the table, counting from 1.
    """
    column = requested_text_column(file)
    rows = list(read_text_rows(file))
    records = [
        row.value if isinstance(row.value, dict) else {column or "text": row.value} for row in rows
    ]
    ids = [read_document_id(record, column) for record in records]
    filled_ids = [name for name in ids if name]
    ids_repeat = len(set(filled_ids)) < len(filled_ids)
    # `position` orders the rows of one document. If no id repeats, it means something else.
    rows_have_positions = ids_repeat and "position" in records[0]
    # A JSON object may lack a key that the others have, so collect the numbers from all rows.
    sentence_numbers = sorted({number for record in records for number in sentence_cells(record)})
    passages = []
    for count, (row, record) in enumerate(zip(rows, records, strict=True), 1):
        passage = row_passage(record, row.place, file, sentence_numbers, rows_have_positions)
        passage.id = str(count)
        passage.row_number = row.number
        passages.append(passage)
    if passages and has_sentence_per_row(passages, column, ids_repeat):
        return merge_sentence_rows(passages, column)
    for passage, name in zip(passages, read_document_ids(records, column), strict=True):
        if name:
            passage.id = name
    return passages


def row_passage(
    row: dict[str, Any],
    place: str,
    file: UserFile,
    sentence_numbers: list[int],
    is_one_sentence: bool,
) -> Passage:
    """Return the text of one row as a passage, without its id and row number.

    `sentence_numbers` are the numbers of the file's columns such as `sentence1`. With
    `is_one_sentence`, the row's text is not split.
    """
    column = find_text_column(row, requested_text_column(file), place)
    missing_sentences = {}
    if not column:
        cells = sentence_cells(row)
        units = require_strings([cells.get(number) or "" for number in sentence_numbers], place)
        missing_sentences = {
            slot: sentence_numbers[slot] for slot, unit in enumerate(units) if not unit
        }
    elif column == "sentence" or is_one_sentence:
        units = require_sentence_list([row[column] or ""], place)
    else:
        units = cell_units(row[column], column, place, file.read_options.language)
    slots = [slot for slot, unit in enumerate(units) if unit]
    return Passage(
        id="",
        place=place,
        sentences=[units[slot] for slot in slots],
        row=row,
        slots=slots,
        input_length=len(units),
        missing_sentences=missing_sentences,
    )


def sentence_cells(row: dict[str, Any]) -> dict[int, Any]:
    """Return the cells of columns such as `sentence1`, keyed by the number in the name."""
    cells = {}
    for name, cell in row.items():
        if match := SENTENCE_COLUMN_PATTERN.fullmatch(name):
            cells[int(match[1])] = cell
    return cells


def find_text_column(row: dict[str, Any], requested_column: str | None, place: str) -> str | None:
    """Return the column that holds a row's text, or None if each sentence has its own column.

    Refuse a row that has no such column.
    """
    if not requested_column and len(sentence_cells(row)) > 1:
        return None
    candidates = [requested_column] if requested_column else TEXT_COLUMNS
    present = [name for name in candidates if name in row]
    if present:
        # Beside the text, `sentences` may be a count and `sentence` a number.
        return next((name for name in present if not str(row[name]).isdigit()), present[0])
    expected = f"`{requested_column}`" if requested_column else "`text`, `sentences` or `sentence`"
    available = ", ".join(name[:30] for name in list(row)[:10])
    raise InputError(
        f"{place}: there is no column {expected}, only: {available}. Name yours with --column."
    )


def has_sentence_per_row(passages: list[Passage], column: str | None, ids_repeat: bool) -> bool:
    """Return whether each row is one sentence of a document, given a passage for each row."""
    first = passages[0]
    if find_text_column(first.row, column, first.place) == "sentence":
        return True
    multi_sentence_share = fmean(len(passage.sentences) > 1 for passage in passages)
    return multi_sentence_share < MIN_PROSE_SHARE and (ids_repeat or "position" in first.row)


def merge_sentence_rows(passages: list[Passage], column: str | None) -> list[Passage]:
    """Merge passages of one row each into a document for each id in each split.

    Rows are sorted by `position`, if they have it. A document with no sentence is dropped with a
    warning.
    """
    documents = []
    for (name, _), group in group_by_document(passages, column).items():
        if not any(member.sentences for member in group):  # such as a spreadsheet's row of totals
            log.warning("Warning: %s: '%s' has no sentence, and is left out.", group[0].place, name)
            continue
        members = sort_by_position(group)
        document = replace(group[0], id=name, slots=None)
        document.sentences = [sentence for member in members for sentence in member.sentences]
        document.missing_sentences = {
            index: index + 1 for index, member in enumerate(members) if not member.sentences
        }
        document.columns = {key: column_cells(group, key) for key in group[0].row}
        documents.append(document)
    return documents


def column_cells(passages: list[Passage], column: str) -> list[Any]:
    """Return each passage's cell in a column, or None where its row lacks the column."""
    return [passage.row.get(column) for passage in passages]


def group_by_document(
    passages: list[Passage], column: str | None
) -> dict[tuple[str, str], list[Passage]]:
    """Group passages of one row each by (id, split).

    Refuse a row with no id. Without a `position` column, also refuse a document whose rows are not
    adjacent. `column` is the text column that `--column` names, if any.
    """
    groups: dict[tuple[str, str], list[Passage]] = defaultdict(list)
    previous_key = None
    for passage in passages:
        name = read_document_id(passage.row, column)
        if not name:
            raise InputError(
                f"{passage.place}: the sentence has no document id. Add a `document` column."
            )
        key = (name, str(passage.row.get("split")).strip().lower())
        if key in groups and key != previous_key and "position" not in passage.row:
            raise InputError(
                f"{passage.place}: the row is not next to the others of '{name}'. "
                "Sort the rows, add a `position` column, or change the id."
            )
        groups[key].append(passage)
        previous_key = key
    return groups


def sort_by_position(members: list[Passage]) -> list[Passage]:
    """Sort the rows of one document by their `position` column, if they have one."""
    if "position" not in members[0].row:
        return members
    member_at: dict[float, Passage] = {}
    for member in members:
        cell = member.row.get("position")
        position = as_number(cell)
        if position is None or position in member_at:
            raise InputError(
                f"{member.place}: `position` is '{cell}'. Give each sentence its own number."
            )
        member_at[position] = member
    return [member_at[position] for position in sorted(member_at)]
