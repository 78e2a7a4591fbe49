"""A whole table in one JSON value, as pandas and Hugging Face datasets write it."""

import io
import json
import logging
import re
from typing import Any

from sentorder.inputs.answers import ORDER_COLUMNS, as_indices
from sentorder.inputs.columns import ID_COLUMNS, OTHER_ID, column_name, is_text_column
from sentorder.inputs.file import UserFile
from sentorder.inputs.layouts import is_prose
from sentorder.support.errors import InputError, first_line

# Columns of which a single document has a list, with a sentence in each item.
LIST_COLUMNS = ("sentences", "shuf_sents")
PART_OF_A_DOCUMENT = re.compile("sent|section|para|step|line|unit|speaker|turn")
ID_LIKE = re.compile(r"[!-~]*\d")

log = logging.getLogger(__name__)


def table_rows(value: dict[str, Any], file: UserFile) -> list[dict[str, Any]] | None:
    """Return the rows of an object that holds a table, or None if it is a single record."""
    orient = orient_of(value, file)
    if orient is None:
        return None
    import pandas as pd  # slow to import, and few files come here

    as_written: dict[str, Any] = {"dtype": False, "convert_axes": False}
    options = {} if orient == "table" else as_written
    try:
        text = io.StringIO(json.dumps(value))
        table = pd.read_json(text, orient=orient, precise_float=True, **options)
        rows = table.to_dict("records")
    except (ValueError, TypeError, KeyError, NotImplementedError) as error:
        raise InputError(
            f"{file} is not a whole table in pandas' layout '{orient}' ({first_line(error)}). "
            'Write it with to_json(orient="records").'
        ) from error
    ids = [name for name in table.columns if is_document_id(column_name(name))]
    if any(isinstance(row[name], list) for row in rows for name in ids):
        raise InputError(f"{file} holds several tables. Save each in a file of its own.")
    labels = list(map(str, table.index))
    numbers = [int(label) for label in labels if label.isdecimal()]
    if (
        orient in ("columns", "index")
        and len(numbers) == len(labels)
        and numbers != sorted(numbers)
    ):
        # Either the table was shuffled, or a program has since reordered the keys.
        log.warning("Warning: %s: rows are read in the file's order, and not by their index.", file)
    only_counts = labels == list(map(str, range(len(labels))))
    if only_counts or ids:
        return rows
    return [{"id": label} | row for label, row in zip(labels, rows, strict=True)]


def orient_of(value: dict[str, Any], file: UserFile) -> str | None:
    """Return pandas' name for the layout of a table, or None for a single record."""
    cells = list(value.values())
    if isinstance(value.get("data"), list):
        if "schema" in value:
            return "table"
        if "columns" in value:
            return "split"
    if cells and all(isinstance(cell, dict) for cell in cells):
        has_named_rows = any(is_known(name, file) for name in cells[0])
        has_named_rows |= all(map(str.isdecimal, value))
        has_named_columns = any(is_known(name, file) for name in value)
        return "index" if has_named_rows and not has_named_columns else "columns"
    return "columns" if are_columns(value, file) else None


def are_columns(value: dict[str, Any], file: UserFile) -> bool:
    """Tell lists that are a table's columns from those of one document's sentences and order."""
    sizes = {len(cell) if isinstance(cell, list) else None for cell in value.values()}
    if len(sizes) != 1 or not sizes.pop():
        return False
    columns = {column_name(name): cells for name, cells in value.items()}
    ids = [list(map(str, cells)) for name, cells in columns.items() if is_document_id(name)]
    for name, cells in columns.items():
        if name in ORDER_COLUMNS:
            if any(len(as_indices(cell) or ()) > 1 for cell in cells):
                return True
        elif is_known(name, file) and any(isinstance(cell, list) for cell in cells):
            return True
    if any(len(set(each)) < len(each) for each in ids):  # a sentence a row
        return True
    text_columns = [name for name in columns if is_known(name, file) and name not in ORDER_COLUMNS]
    holds_units = bool(set(LIST_COLUMNS) & set(columns))
    if not holds_units and (ids or len(text_columns) > 1):
        return True
    texts = [cell for name in text_columns for cell in columns[name] if isinstance(cell, str)]
    # A line of JSON Lines with only its units, or with their order too, is one document.
    is_a_line = file.suffix in (".jsonl", ".ndjson")
    may_be_one = (is_a_line and holds_units) or ((is_a_line or holds_units) and len(columns) == 1)
    has_an_order = any(name in ORDER_COLUMNS and "label" not in name for name in columns)
    return not (may_be_one or has_an_order) and is_prose(texts, 0.2, file.reading.language)


def is_known(written: str, file: UserFile) -> bool:
    name = column_name(written)
    is_named = bool(file.reading.column) and name == column_name(file.reading.column)
    return is_named or is_text_column(name) or name in ORDER_COLUMNS


def is_document_id(name: str) -> bool:
    is_id = name in ID_COLUMNS or bool(OTHER_ID.fullmatch(name))
    return is_id and not PART_OF_A_DOCUMENT.match(name)


def refuse_unnamed_columns(items: list[Any], file: UserFile) -> None:
    """Refuse pandas' layout `values`, in which an id would be taken for a sentence."""
    if not all(isinstance(item, list) and len(item) == len(items[0]) > 1 for item in items):
        return
    columns = [list(map(str, column)) for column in zip(*items, strict=True)]
    has_ids = any(all(map(ID_LIKE.fullmatch, column)) for column in columns)
    if has_ids and any(is_prose(column, 0.5, file.reading.language) for column in columns):
        raise InputError(
            f"{file} is a table with no names for its columns. Write it with to_json(orient="
            '"records"), or give each document as a list of its sentences alone.'
        )
