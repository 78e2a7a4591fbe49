"""Recognize the text and id columns of a table, or keys of a JSON object, by their names."""

import re
import unicodedata
from collections.abc import Sequence
from typing import Any

TEXT_COLUMNS = ("sentences", "shuf_sents", "text", "abstract", "sentence")
# A column for one sentence: "sentence1", "sent_2" or "inputsentence3". The group is its number.
SENTENCE_COLUMN_PATTERN = re.compile(r"(?:input_?)?sent(?:ence)?_?(\d{1,6})")
# In order of preference: a table with one sentence per row may have both `document` and a row's
# own `id`.
ID_COLUMNS = ("document_id", "doc_id", "document", "doc", "id", "story_id", "storyid", "docid")
# Other names for a document's id, such as "paper_id", "recipeid", "uuid", "pmid" or "doi", but
# not the id of a person, such as "author_id".
OTHER_ID_PATTERN = re.compile(
    r"(?!author|user|worker|annotator)(\w*_id|\w*(story|paper|article|item|recipe|question)id)"
    r"|(q|u|uu|gu|pm)id|doi"
)


def normalize_column_name(name: object) -> str:
    """Return a column name in lowercase with underscores: "Doc ID" becomes "doc_id"."""
    return re.sub(r"[\s_-]+", "_", str(name).strip().casefold())


def is_text_column(name: str) -> bool:
    """Return whether a column name, however it is spelled, is a standard name for text."""
    name = normalize_column_name(name)
    return name in TEXT_COLUMNS or bool(SENTENCE_COLUMN_PATTERN.fullmatch(name))


def normalize_id(cell: Any) -> str:
    """Return a cell as an id that can be compared across files, or "" for an empty cell."""
    # pandas stores integers as floats in a column that has a missing value.
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    return "" if cell is None else unicodedata.normalize("NFC", str(cell).strip())


def read_document_id(row: dict[str, Any], text_column: str | None = None) -> str:
    """Return the id in the first of `ID_COLUMNS` that the row has, or an empty string.

    `text_column` is skipped, since a column named `document` may hold the text itself.
    """
    for name in ID_COLUMNS:
        if name != text_column and row.get(name) is not None:
            return normalize_id(row[name])
    return ""


def read_document_ids(rows: Sequence[dict[str, Any]], text_column: str | None = None) -> list[str]:
    """Return each row's id, or an empty string for a row that has none.

    Without one of `ID_COLUMNS`, use a column such as `paper_id` if its values are unique.
    """
    if rows and not read_document_id(rows[0], text_column):
        for name in filter(OTHER_ID_PATTERN.fullmatch, rows[0]):
            if ids := unique_ids(rows, name):
                return ids
    return [read_document_id(row, text_column) for row in rows]


def unique_ids(rows: Sequence[dict[str, Any]], column: str) -> list[str] | None:
    """Return a column's cells as ids, or None if one is empty or repeated."""
    ids = [normalize_id(row.get(column)) for row in rows]
    return ids if all(ids) and len(set(ids)) == len(ids) else None
