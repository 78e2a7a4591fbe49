"""Files of predicted and of gold orders."""

import re
from dataclasses import dataclass, field
from typing import Any

from sentorder.corpora.own.cells import checked
from sentorder.corpora.own.file import UserFile
from sentorder.corpora.own.plain import EOS, Layout
from sentorder.corpora.own.reading import OwnDocument, gold_indices
from sentorder.corpora.own.rows import csv_rows, json_rows, parquet_rows
from sentorder.corpora.readers.own_files import read_guessing
from sentorder.errors import InputError

PREDICTION_COLUMNS = ("order", "prediction", "predictions", "predicted", "pred")
INDICES = re.compile(r"[\s,;\[\]'\"]*\d[\d\s,;\[\]'\"]*")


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
    return listed(file, PREDICTION_COLUMNS, lenient) or [
        Order(d.place, None, d.sentences, d.row) for d in read_guessing(file, layout, column)
    ]


def listed(file: UserFile, columns: tuple[str, ...], lenient: bool = False) -> list[Order]:
    """Return the orders in one of `columns` or in lines of indices; else an empty list."""
    if file.kind == "text":
        lines = enumerate(file.text.split("\n"), 1)
        rows: list[tuple[str, Any]] = [(f"{file}, line {n}", s) for n, s in lines if s.strip()]
    elif file.kind == "csv":
        rows = list(csv_rows(file, columns.__contains__))
    else:
        rows = list(json_rows(file) if file.kind == "jsonl" else parquet_rows(file))
    first = rows[0][1] if rows else {}
    if not isinstance(first, dict):
        mostly_indices = 2 * sum(as_indices(value) is not None for _, value in rows) > len(rows)
        return [as_order(*row, {}, lenient) for row in rows] if mostly_indices else []
    if not (column := next((name for name in columns if name in first), None)):
        return []
    orders = []
    for place, row in rows:
        if not isinstance(row, dict) or column not in row:
            raise InputError(f"{place}: there is no `{column}`. Give one on every line.")
        orders.append(as_order(place, row[column], row, lenient))
    return orders


def as_indices(value: Any) -> list[int] | None:
    """Read `[2, 0, 1]`, `2 0 1` or Re-BART's `["2 0 1 <eos>"]`."""
    text = EOS.sub("", str(value))
    return list(map(int, re.findall(r"\d+", text))) if INDICES.fullmatch(text) else None


def as_order(place: str, value: Any, row: dict[str, Any], lenient: bool) -> Order:
    """If `lenient`, take whatever numbers a generator left in a value."""
    indices = list(map(int, re.findall(r"-?\d+", str(value)))) if lenient else as_indices(value)
    if indices is not None:
        # `sentorder order --json` gives both, and its indices count a file that gold may not be.
        sentences = checked(row["sentences"], place) if "optimal" in row else None
        return Order(place, indices, sentences, row)
    if not isinstance(value, list):
        raise InputError(f"{place}: {value!r:.40} is no list of indices or sentences. Correct it.")
    return Order(place, None, checked(value, place), row)


def read_gold(
    file: UserFile, named: bool, layout: Layout | None, column: str | None
) -> list[Order]:
    """Return each gold order, with its sentences where the file has them."""
    orders = listed(file, ("orig_sents", "gold")) if named or file.kind != "text" else []
    if not named and (not orders or not orders[0].row):
        return []
    if orders and "shuf_sents" not in orders[0].row:
        return orders
    return list(map(gold_of, read_guessing(file, layout, column)))


def gold_of(document: OwnDocument) -> Order:
    indices = gold_indices(document)
    return Order(document.place, indices, [document.sentences[i] for i in indices], document.row)
