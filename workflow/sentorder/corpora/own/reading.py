"""The documents in a user's file, whatever its kind. See docs/your-text.md."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from statistics import fmean
from typing import Any

from sentorder.corpora.own import plain
from sentorder.corpora.own.cells import cell_units, checked, texts
from sentorder.corpora.own.file import UserFile
from sentorder.corpora.own.gold import find_answers, gold_indices, match
from sentorder.corpora.own.rows import Row, column_name, csv_rows, json_rows, parquet_rows
from sentorder.errors import InputError

__all__ = ["find_answers", "gold_indices", "match"]

TEXT_COLUMNS = ("sentences", "shuf_sents", "text", "abstract", "sentence")
NUMBERED_COLUMN = re.compile(r"(?:input_?)?sent(?:ence)?_?(\d{1,6})")
# A table with a sentence a row may have both `document` and a row's own `id`.
ID_COLUMNS = ("document_id", "doc_id", "document", "doc", "id", "story_id", "storyid", "docid")
OTHER_ID = re.compile(
    r"(?!author|user|worker|annotator)(\w*_id|\w*(story|paper|article|item|recipe|question)id)"
    r"|(q|u|uu|gu|pm)id|doi"
)


@dataclass
class OwnDocument:
    id: str
    place: str
    sentences: list[str]
    row: dict[str, Any] = field(default_factory=dict)
    slots: list[int] | None = None  # each sentence's index in its list, which may have empty items
    answer: str | None = None  # the column that gives the right order
    columns: dict[str, list[Any]] = field(default_factory=dict)  # if it had a row a sentence

    def as_given(self, indices: list[int]) -> list[int]:
        return [self.slots[index] for index in indices] if self.slots else indices


def read_own(
    file: UserFile, layout: plain.Layout = "sentences", column: str | None = None
) -> list[OwnDocument]:
    if file.kind == "text":
        file.blank_lines_end_documents = layout != "lines"
        found = plain.documents(file.text, layout, file.language, file)
        documents = [
            OwnDocument(str(number), f"{file}, line {line}", sentences)
            for number, (line, sentences) in enumerate(found, 1)
        ]
    else:
        column = column and column_name(column)
        documents = from_rows(read_rows(file, column), column, file.language)
    if not any(document.sentences for document in documents):
        raise InputError(f"{file} is empty: it has no row with text. Add some.")
    return documents


def read_rows(file: UserFile, column: str | None) -> Iterator[Row]:
    def is_wanted(name: str) -> bool:
        return (
            name == column
            if column
            else name in TEXT_COLUMNS or bool(NUMBERED_COLUMN.fullmatch(name))
        )

    if file.kind == "csv":
        return csv_rows(file, is_wanted)
    return json_rows(file) if file.kind == "jsonl" else parquet_rows(file)


def from_rows(values: Iterable[Row], column: str | None, language: str = "en") -> list[OwnDocument]:
    documents = []
    for number, (place, value) in enumerate(values, 1):
        row = value if isinstance(value, dict) else {column or "text": value}
        if not (source := text_column(row, column, place)):
            numbered = {int(m[1]): row[c] for c in row if (m := NUMBERED_COLUMN.fullmatch(c))}
            units = texts([numbered[n] or "" for n in sorted(numbered)], place)
        elif source == "sentence" or "position" in row:
            units = checked([row[source] or ""], place)
        else:
            units = cell_units(row[source], source, place, language)
        slots = [slot for slot, unit in enumerate(units) if unit]
        name = id_of(row, column) or str(number)
        documents.append(OwnDocument(name, place, [units[slot] for slot in slots], row, slots))
    if has_a_sentence_a_row(documents, column):
        return joined(documents, column)
    return with_other_ids(documents, column)


def with_other_ids(documents: list[OwnDocument], column: str | None) -> list[OwnDocument]:
    """Failing a known column of ids, take one such as `paper_id` that tells all rows apart."""
    if documents and not id_of(documents[0].row, column):
        for name in filter(OTHER_ID.fullmatch, documents[0].row):
            ids = [str(document.row.get(name) or "").strip() for document in documents]
            if all(ids) and len(set(ids)) == len(ids):
                return [replace(d, id=own) for d, own in zip(documents, ids, strict=True)]
    return documents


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


def id_of(row: dict[str, Any], column: str | None) -> str:
    cells = (row.get(name) for name in ID_COLUMNS if name != column)
    return unicodedata.normalize("NFC", str(next((c for c in cells if c is not None), "")).strip())


def has_a_sentence_a_row(rows: list[OwnDocument], column: str | None) -> bool:
    if not rows:
        return False
    source = text_column(rows[0].row, column, rows[0].place)
    if source == "sentence" or "position" in rows[0].row:
        return True
    ids_repeat = len({row.id for row in rows}) < len(rows)
    return ids_repeat and fmean(len(row.sentences) > 1 for row in rows) < plain.PROSE_SHARE


def joined(rows: list[OwnDocument], column: str | None) -> list[OwnDocument]:
    """Return a document for each id in each split."""
    groups: dict[tuple[str, str], list[OwnDocument]] = defaultdict(list)
    previous = None
    for member in rows:
        key = member.id, str(member.row.get("split")).strip().lower()
        if not id_of(member.row, column):
            raise InputError(
                f"{member.place}: the sentence names no document. Add a `document` column."
            )
        if key in groups and key != previous and "position" not in member.row:
            raise InputError(
                f"{member.place}: the row is not next to the others of '{member.id}'. "
                "Sort the rows, add a `position` column, or change the id."
            )
        groups[previous := key].append(member)
    return [
        replace(
            group[0],
            sentences=[sentence for member in in_order(group) for sentence in member.sentences],
            slots=None,
            columns={name: [member.row.get(name) for member in group] for name in group[0].row},
        )
        for group in groups.values()
    ]


def in_order(members: list[OwnDocument]) -> list[OwnDocument]:
    if "position" not in members[0].row:
        return members
    placed: dict[float, OwnDocument] = {}
    for member in members:
        written = str(member.row.get("position")).strip()
        if not re.fullmatch(r"-?\d+(\.\d*)?", written) or float(written) in placed:
            raise InputError(
                f"{member.place}: `position` is '{written}'. Give each sentence its own number."
            )
        placed[float(written)] = member
    return [placed[position] for position in sorted(placed)]
