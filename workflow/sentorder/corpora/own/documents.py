"""The documents in a user's file, whatever its kind. See docs/your-text.md."""

import ast
import json
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from sentorder.corpora.own import plain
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


def from_rows(rows: Iterable[Row], column: str | None) -> list[OwnDocument]:
    """Rows that share an id are one document, and each of them is one sentence."""
    groups: dict[str | int, list[Row]] = defaultdict(list)
    previous: str | int = ""
    for number, (place, value) in enumerate(rows, 1):
        row = value if isinstance(value, dict) else {column or "text": value}
        name = next((str(row[c]).strip() for c in ID_COLUMNS if row.get(c) is not None), "")
        name = unicodedata.normalize("NFKC", name)
        if name in groups and name != previous and "position" not in row:
            raise InputError(
                f"{place}: the row is not next to the others of '{name}'. "
                "Sort the rows, add a `position` column, or change the id."
            )
        groups[previous := name or number].append((place, row))
    documents = []
    for key, members in groups.items():
        place, row = members[0]
        source = text_column(row, column, place)
        if source == "sentence" and isinstance(key, int):
            raise InputError(
                f"{place}: the sentence names no document. Add a `document` column, and fill it."
            )
        if source == "sentence" or len(members) > 1:
            sentences = a_sentence_a_row(members, source)
        elif source:
            sentences = cell_sentences(row[source], source, place)
        else:
            numbered = {int(m[1]): row[c] for c in row if (m := NUMBERED_COLUMN.fullmatch(c))}
            sentences = checked([numbered[n] or "" for n in sorted(numbered)], place)
        documents.append(OwnDocument(str(key), place, sentences, row))
    return documents


def text_column(row: dict[str, Any], column: str | None, place: str) -> str | None:
    """Return the column that holds the text, or None if each sentence has its own."""
    for name in [column] if column else TEXT_COLUMNS:
        if name in row:
            return name
    if not column and any(map(NUMBERED_COLUMN.fullmatch, row)):
        return None
    wanted = f"`{column}`" if column else "`text`, `sentences` or `sentence`"
    found = ", ".join(name[:30] for name in list(row)[:10])
    raise InputError(
        f"{place}: there is no column {wanted}, only: {found}. Name yours with --column."
    )


def a_sentence_a_row(members: list[Row], source: str | None) -> list[str]:
    if source in (None, "sentences", "shuf_sents") or (
        source != "sentence" and is_prose(members, source)
    ):
        raise InputError(
            f"{members[1][0]}: an earlier document has the same id. Change one or, if each row is "
            "a sentence, name the column `sentence`."
        )
    if "position" in members[0][1]:
        members = sorted(members, key=position)
    return [s for place, row in members for s in checked([row.get(source) or ""], place)]


def is_prose(members: list[Row], source: str) -> bool:
    return all(len(cell_sentences(row.get(source), source, place)) > 1 for place, row in members)


def position(member: Row) -> float:
    place, row = member
    try:
        return float(row.get("position"))
    except (TypeError, ValueError) as error:
        raise InputError(
            f"{place}: `position` is {row.get('position')!r}. Give a number."
        ) from error


def cell_sentences(cell: Any, source: str, place: str) -> list[str]:
    if not isinstance(cell, str):
        return checked([] if cell is None else cell, place)
    # Tables hold a list as pandas or JSON writes it, or a sentence a line.
    if re.fullmatch(r"""\[\s*(["'].*["'],?\s*)?\]""", cell.strip(), re.DOTALL):
        return checked(written_list(cell.strip(), place), place)
    if source == "sentences" and "\n" in cell.strip():
        return checked(cell.split("\n"), place)
    return plain.sentences_of("".join(checked([cell], place)))


def written_list(cell: str, place: str) -> Any:
    with suppress(ValueError):
        return json.loads(cell)
    with suppress(SyntaxError, ValueError):
        # NumPy writes no commas, and Python would join such strings into one.
        if str(sentences := ast.literal_eval(cell)).replace(" ", "") == cell.replace(" ", ""):
            return sentences
    raise InputError(
        f"{place}: the list of sentences is not as JSON or Python writes one. Use JSON."
    )


def checked(sentences: Any, place: str) -> list[str]:
    if not isinstance(sentences, list) or not all(isinstance(s, str) for s in sentences):
        raise InputError(
            f"{place}: expected text or a list of texts, not {sentences!r:.60}. Correct it."
        )
    if any(re.search("[\ud800-\udfff]", sentence) for sentence in sentences):
        raise InputError(f"{place}: a \\u escape holds half a character. Remove it.")
    return plain.stripped(sentences)


def gold_indices(document: OwnDocument) -> list[int]:
    """Return the sentences' indices in the right order, which is their own but for Re-BART's."""
    count, gold = len(document.sentences), document.row.get("orig_sents")
    if "shuf_sents" not in document.row:
        return list(range(count))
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
