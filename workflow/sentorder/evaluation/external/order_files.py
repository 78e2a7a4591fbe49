"""Files of predicted and of gold orders."""

import re
import reprlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import chain, islice
from typing import Any

from sentorder.corpora.own.answers import ANSWER_COLUMNS, as_indices, gathered
from sentorder.corpora.own.cells import cell_sentences, checked
from sentorder.corpora.own.file import UserFile
from sentorder.corpora.own.gold import ROWS_SAMPLED, numbers_of
from sentorder.corpora.own.plain import Layout
from sentorder.corpora.own.reading import (
    NUMBERED_COLUMN,
    TEXT_COLUMNS,
    OwnDocument,
    gold_indices,
    read_rows,
)
from sentorder.corpora.own.rows import csv_rows, json_rows, parquet_rows
from sentorder.corpora.own.tables import Row, lines_of
from sentorder.corpora.readers.own_files import read_guessing
from sentorder.errors import InputError

PREDICTION_COLUMNS = ("order", "prediction", "predictions", "predicted", "pred")
LABEL_COLUMNS = ("label", "labels", "target", "targets", "truth", "true", "reference")


@dataclass
class Order:
    place: str
    indices: list[int] | None = None
    sentences: list[str] | None = None
    row: dict[str, Any] = field(default_factory=dict)


def holds_predictions(file: UserFile, lenient: bool) -> bool:
    return bool(listed(file, PREDICTION_COLUMNS, lenient))


def read_predictions(
    file: UserFile, layout: Layout | None, column: str | None, lenient: bool
) -> list[Order]:
    if orders := listed(file, PREDICTION_COLUMNS, lenient):
        return orders
    # An answer is a prediction if it stands alone, as in a submission.
    if (orders := listed(file, ANSWER_COLUMNS, lenient)) and not has_text(orders[0].row, column):
        return orders
    return [
        Order(d.place, None, gold_of(d).sentences if d.answer else d.sentences, d.row)
        for d in read_guessing(file, layout, column)
    ]


def has_text(row: dict[str, Any], column: str | None) -> bool:
    names = (name for name in row if name in TEXT_COLUMNS or NUMBERED_COLUMN.fullmatch(name))
    return bool(column) or any(not str(row[name]).isdigit() for name in names)


def split_line(line: str) -> Any:
    """NSEG and its heirs write `prediction|||gold`."""
    prediction, bars, gold = line.partition("|||")
    return {"prediction": prediction, "gold": gold} if bars and as_indices(gold) else line


def listed(file: UserFile, columns: tuple[str, ...], lenient: bool = False) -> list[Order]:
    """Return the orders in one of `columns` or in lines of indices; else an empty list."""
    found = numbered_rows(file, columns)
    opening = list(islice(found, ROWS_SAMPLED))
    first, rows = opening[0][1] if opening else {}, chain(opening, found)
    if not isinstance(first, dict):
        mostly_indices = 2 * sum(as_indices(value) is not None for _, value in opening) > len(
            opening
        )
        return [as_order(*row, {}, lenient) for row in rows] if mostly_indices else []
    if not (column := next((name for name in columns if name in first), None)):
        return []
    orders = []
    for place, row in rows:
        if not isinstance(row, dict) or column not in row:
            raise InputError(f"{place}: there is no `{column}`. Give one on every line.")
        orders.append(as_order(place, row[column], row, lenient))
    return orders


def numbered_rows(file: UserFile, columns: tuple[str, ...]) -> Iterator[Row]:
    rows: Iterator[Row]
    if file.kind == "text" or (
        file.kind == "csv" and re.match(r"\s*\d[\d,;\t ]*(\n|$)", file.text)
    ):
        lines = enumerate(lines_of(file), 1)
        rows = ((f"{file}, line {n}", split_line(s.strip())) for n, s in lines if s.strip())
    elif file.kind == "csv":
        rows = csv_rows(file, lambda name: name.rstrip("_0123456789") in columns)
    else:
        rows = json_rows(file) if file.kind == "jsonl" else parquet_rows(file)
    return ((place, gathered(row) if isinstance(row, dict) else row) for place, row in rows)


def as_order(place: str, value: Any, row: dict[str, Any], lenient: bool) -> Order:
    """If `lenient`, take whatever numbers a generator left in a value."""
    indices = [] if value in ([], [""]) else as_indices(value)
    is_text = isinstance(value, list) and len(value) > 1 and all(isinstance(v, str) for v in value)
    if lenient and indices is None and not (is_text and re.search(r"[^\W\d]{4}", str(value))):
        indices = list(map(int, re.findall(r"-?\d{1,9}", str(value))))
    if indices is not None:
        # `sentorder order --json` gives both, and its indices count a file that gold may not be.
        is_ours = "optimal" in row and "sentences" in row
        sentences = cell_sentences(row["sentences"], "sentences", place) if is_ours else None
        return Order(place, indices, sentences, row)
    if not isinstance(value, list):
        raise InputError(
            f"{place}: {reprlib.repr(value):.40} is no list of indices or sentences. Correct it."
        )
    return Order(place, None, checked(value, place), row)


def read_gold(
    file: UserFile, named: bool, layout: Layout | None, column: str | None
) -> list[Order]:
    """Return each gold order, with its sentences where the file has them."""
    if named and file.kind != "text" and has_text(first_row(file), column):
        documents = read_guessing(file, layout, column)
        if documents[0].answer or not {"gold", "orig_sents"} & set(documents[0].row):
            return list(map(gold_of, documents))
    orders = listed(file, ANSWER_COLUMNS) or listed_as_labels(file)
    if not named and (not orders or not orders[0].row):
        return []
    if orders and "shuf_sents" not in orders[0].row:
        return orders
    return list(map(gold_of, read_guessing(file, layout, column)))


def listed_as_labels(file: UserFile) -> list[Order]:
    """Beside predictions, a column such as `label` holds the gold orders, if it holds orders."""
    _, first = next(numbered_rows(file, (*PREDICTION_COLUMNS, *LABEL_COLUMNS)), ("", None))
    row = first if isinstance(first, dict) else {}
    names = tuple(name for name in LABEL_COLUMNS if len(as_indices(row.get(name)) or ()) > 1)
    return listed(file, names) if names else []


def first_row(file: UserFile) -> dict[str, Any]:
    _, row = next(read_rows(file, None), ("", None))
    return row if isinstance(row, dict) else {}


def gold_of(document: OwnDocument) -> Order:
    indices, numbers = gold_indices(document), numbers_of(document)
    return Order(
        document.place,
        [numbers[i] for i in indices],
        [document.sentences[i] for i in indices],
        document.row,
    )
