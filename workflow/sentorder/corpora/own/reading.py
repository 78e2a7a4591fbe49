"""The documents in a user's file, whatever its kind. See docs/your-text.md."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from statistics import fmean
from typing import Any

from sentorder.corpora.own import plain
from sentorder.corpora.own.cells import cell_sentences, checked
from sentorder.corpora.own.file import UserFile
from sentorder.corpora.own.rows import Row, column_name, csv_rows, json_rows, parquet_rows
from sentorder.errors import InputError

TEXT_COLUMNS = ("sentences", "shuf_sents", "text", "abstract", "sentence")
NUMBERED_COLUMN = re.compile(r"sentence_?(\d+)")
# A table with a sentence a row may have both `document` and a row's own `id`.
ID_COLUMNS = ("document_id", "doc_id", "document", "doc", "id")


@dataclass
class OwnDocument:
    id: str
    place: str
    sentences: list[str]
    row: dict[str, Any] = field(default_factory=dict)


def read_own(
    file: UserFile, layout: plain.Layout = "sentences", column: str | None = None
) -> list[OwnDocument]:
    if file.kind == "text":
        documents = [
            OwnDocument(str(number), f"{file}, line {line}", sentences)
            for number, (line, sentences) in enumerate(plain.documents(file.text, layout), 1)
        ]
    else:
        column = column and column_name(column)
        documents = from_rows(read_rows(file, column), column)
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


def from_rows(values: Iterable[Row], column: str | None) -> list[OwnDocument]:
    documents = []
    for number, (place, value) in enumerate(values, 1):
        row = value if isinstance(value, dict) else {column or "text": value}
        if source := text_column(row, column, place):
            is_one = source == "sentence" or "position" in row
            sentences = (
                checked([row[source] or ""], place)
                if is_one
                else cell_sentences(row[source], source, place)
            )
        else:
            numbered = {int(m[1]): row[c] for c in row if (m := NUMBERED_COLUMN.fullmatch(c))}
            sentences = checked([numbered[n] or "" for n in sorted(numbered)], place)
        documents.append(OwnDocument(id_of(row, column) or str(number), place, sentences, row))
    return joined(documents, column) if has_a_sentence_a_row(documents, column) else documents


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
    return unicodedata.normalize("NFKC", str(next((c for c in cells if c is not None), "")).strip())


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
        replace(group[0], sentences=[s for member in in_order(group) for s in member.sentences])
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


def gold_indices(document: OwnDocument) -> list[int]:
    """Return the sentences' indices in the right order, which is their own but for Re-BART's."""
    count, gold = len(document.sentences), document.row.get("orig_sents")
    if "shuf_sents" not in document.row:
        return list(range(count))
    if isinstance(gold, str):
        is_text = re.search(r"[^\W\d]", gold)
        gold = (
            cell_sentences(gold, "sentences", document.place)
            if is_text
            else re.findall(r"\d+", gold)
        )
    written = plain.stripped(map(str, gold)) if isinstance(gold, list) else []
    for units in (list(map(str, range(count))), document.sentences):
        if sorted(written) == sorted(units):
            return match(written, units)
    raise InputError(
        f"{document.place}: `orig_sents` must list each index or sentence of `shuf_sents` once."
    )


def match(texts: list[str], units: list[str]) -> list[int]:
    """Return the index of each text among `units`, using each unit once."""
    places = defaultdict(list)
    for index, unit in reversed(list(enumerate(units))):
        places[unit].append(index)
    return [places[text].pop() for text in texts]
