"""Read a whole table from one JSON value, as pandas and Hugging Face datasets write it."""

import io
import json
import logging
import re
from typing import Any

from sentorder.inputs.answers import ORDER_COLUMNS, count_indices
from sentorder.inputs.columns import (
    ID_COLUMNS,
    OTHER_ID_PATTERN,
    is_text_column,
    normalize_column_name,
)
from sentorder.inputs.file import UserFile
from sentorder.inputs.layouts import MAJORITY_PROSE_SHARE, MIN_PROSE_SHARE, is_multi_sentence_prose
from sentorder.support.errors import InputError, first_line

# Keys under which a single document has a list, with one sentence in each item.
SENTENCE_LIST_COLUMNS = ("sentences", "shuf_sents")
# The start of a column name such as "section_id", which identifies only a part of a document.
DOCUMENT_PART_PATTERN = re.compile("sent|section|para|step|line|unit|speaker|turn")
# Printable ASCII with no spaces that ends in a digit, such as "007" or "doc-12".
ID_VALUE_PATTERN = re.compile(r"[!-~]*\d")

log = logging.getLogger(__name__)


def read_json_table(value: dict[str, Any], file: UserFile) -> list[dict[str, Any]] | None:
    """Return the rows of a JSON object that holds a table, or None if it is a single record.

    If the table has no id column and its index is not 0, 1, 2 and so on, the index becomes `id`.
    """
    orient = detect_orient(value, file)
    if orient is None:
        return None
    import pandas as pd  # slow to import, and few files need it

    # Stop pandas from converting values such as the id "007". The orient "table" has a schema.
    no_conversion: dict[str, Any] = {"dtype": False, "convert_axes": False}
    pandas_options = {} if orient == "table" else no_conversion
    try:
        text = io.StringIO(json.dumps(value))
        table = pd.read_json(text, orient=orient, precise_float=True, **pandas_options)
        rows = table.to_dict("records")
    except (ValueError, TypeError, KeyError, NotImplementedError) as error:
        raise InputError(
            f"{file} is not a valid table in pandas' layout '{orient}' ({first_line(error)}). "
            'Write it with to_json(orient="records").'
        ) from error
    id_columns = [name for name in table.columns if is_id_column(normalize_column_name(name))]
    if any(isinstance(row[name], list) for row in rows for name in id_columns):
        raise InputError(f"{file} holds several tables. Save each in a file of its own.")
    index = list(map(str, table.index))
    numbers = [int(label) for label in index if label.isdecimal()]
    is_unsorted = len(numbers) == len(index) and numbers != sorted(numbers)
    if orient in ("columns", "index") and is_unsorted:
        # Either the table was shuffled, or a program has since reordered the keys.
        log.warning("Warning: %s: rows are read in the file's order, and not by their index.", file)
    is_default_index = index == list(map(str, range(len(index))))
    if is_default_index or id_columns:
        return rows
    return [{"id": label} | row for label, row in zip(index, rows, strict=True)]


def detect_orient(value: dict[str, Any], file: UserFile) -> str | None:
    """Return the `orient` with which pandas reads this table, or None for a single record."""
    if isinstance(value.get("data"), list):
        if "schema" in value:
            return "table"
        if "columns" in value:
            return "split"
    members = list(value.values())
    if members and all(isinstance(member, dict) for member in members):
        inner_keys_are_columns = any(is_known_column(name, file) for name in members[0])
        outer_keys_are_numbers = all(map(str.isdecimal, value))
        outer_keys_are_columns = any(is_known_column(name, file) for name in value)
        if (inner_keys_are_columns or outer_keys_are_numbers) and not outer_keys_are_columns:
            return "index"
        return "columns"
    return "columns" if is_dict_of_columns(value, file) else None


def is_dict_of_columns(value: dict[str, Any], file: UserFile) -> bool:
    """Return whether an object's lists are a table's columns, rather than one document's fields.

    Both have lists of equal length: {"text": [...], "gold": [2, 0, 1]} is a single document.
    """
    sizes = {len(member) if isinstance(member, list) else None for member in value.values()}
    if len(sizes) != 1 or not sizes.pop():
        return False
    columns = {normalize_column_name(name): cells for name, cells in value.items()}
    # A cell that holds a whole order or a whole list of sentences belongs to a row.
    for name, cells in columns.items():
        if name in ORDER_COLUMNS:
            if any(count_indices(cell) > 1 for cell in cells):
                return True
        elif is_known_column(name, file) and any(isinstance(cell, list) for cell in cells):
            return True
    id_columns = [list(map(str, cells)) for name, cells in columns.items() if is_id_column(name)]
    if any(len(set(ids)) < len(ids) for ids in id_columns):  # one sentence per row
        return True
    text_columns = [
        name for name in columns if is_known_column(name, file) and name not in ORDER_COLUMNS
    ]
    has_sentence_list = any(name in columns for name in SENTENCE_LIST_COLUMNS)
    if not has_sentence_list and (id_columns or len(text_columns) > 1):
        return True
    # An object with only its units, or with their order too, is one document.
    is_json_line = file.suffix in (".jsonl", ".ndjson")
    if is_json_line and has_sentence_list:
        return False
    if (is_json_line or has_sentence_list) and len(columns) == 1:
        return False
    if any(name in ORDER_COLUMNS and "label" not in name for name in columns):
        return False
    texts = [cell for name in text_columns for cell in columns[name] if isinstance(cell, str)]
    return is_multi_sentence_prose(texts, MIN_PROSE_SHARE, file.read_options.language)


def is_known_column(name: str, file: UserFile) -> bool:
    """Return whether a name is that of a text column, an order column, or the `--column`."""
    name = normalize_column_name(name)
    requested_column = file.read_options.column
    if requested_column and name == normalize_column_name(requested_column):
        return True
    return is_text_column(name) or name in ORDER_COLUMNS


def is_id_column(name: str) -> bool:
    """Return whether a normalized column name is that of a whole document's id."""
    is_id = name in ID_COLUMNS or bool(OTHER_ID_PATTERN.fullmatch(name))
    return is_id and not DOCUMENT_PART_PATTERN.match(name)


def refuse_unnamed_columns(items: list[Any], file: UserFile) -> None:
    """Refuse an array of equal-length arrays that has a column of ids and a column of prose.

    That is pandas' orient "values", in which an id would be mistaken for a sentence.
    """
    if not all(isinstance(item, list) and len(item) == len(items[0]) > 1 for item in items):
        return
    columns = [list(map(str, column)) for column in zip(*items, strict=True)]
    has_ids = any(all(map(ID_VALUE_PATTERN.fullmatch, column)) for column in columns)
    language = file.read_options.language
    is_prose = (is_multi_sentence_prose(cells, MAJORITY_PROSE_SHARE, language) for cells in columns)
    if has_ids and any(is_prose):
        raise InputError(
            f"{file} is a table with no names for its columns. Write it with to_json(orient="
            '"records"), or give each document as a list of its sentences alone.'
        )
