"""What the name of a column, or of a key in JSON, says that it holds."""

import re
import unicodedata
from collections.abc import Sequence
from typing import Any

TEXT_COLUMNS = ("sentences", "shuf_sents", "text", "abstract", "sentence")
NUMBERED_COLUMN = re.compile(r"(?:input_?)?sent(?:ence)?_?(\d{1,6})")
# A table with a sentence a row may have both `document` and a row's own `id`.
ID_COLUMNS = ("document_id", "doc_id", "document", "doc", "id", "story_id", "storyid", "docid")
OTHER_ID = re.compile(
    r"(?!author|user|worker|annotator)(\w*_id|\w*(story|paper|article|item|recipe|question)id)"
    r"|(q|u|uu|gu|pm)id|doi"
)


def column_name(written: object) -> str:
    return re.sub(r"[\s_-]+", "_", str(written).strip().casefold())


def is_text_column(written: str) -> bool:
    return (name := column_name(written)) in TEXT_COLUMNS or bool(NUMBERED_COLUMN.fullmatch(name))


def as_id(cell: Any) -> str:
    if isinstance(cell, float) and cell.is_integer():  # pandas' integers, in a column with a gap
        return str(int(cell))
    return "" if cell is None else unicodedata.normalize("NFC", str(cell).strip())


def id_of(row: dict[str, Any], text_column: str | None = None) -> str:
    cells = (row.get(name) for name in ID_COLUMNS if name != text_column)
    return as_id(next((cell for cell in cells if cell is not None), None))


def ids_of(rows: Sequence[dict[str, Any]], text_column: str | None = None) -> list[str]:
    """Failing a known column of ids, take one such as `paper_id` that tells all rows apart."""
    if rows and not id_of(rows[0], text_column):
        for name in filter(OTHER_ID.fullmatch, rows[0]):
            if ids := distinct(rows, name):
                return ids
    return [id_of(row, text_column) for row in rows]


def distinct(rows: Sequence[dict[str, Any]], name: str) -> list[str] | None:
    """Return a column's cells, if they tell all rows apart."""
    cells = [as_id(row.get(name)) for row in rows]
    return cells if all(cells) and len(set(cells)) == len(cells) else None
