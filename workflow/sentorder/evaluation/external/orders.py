"""Another system's orders, as indices or as sentences, against the gold ones."""

import re
from dataclasses import dataclass
from typing import Any

from sentorder.corpora.own.documents import OwnDocument, checked, gold_indices, match, read_own
from sentorder.corpora.own.file import UserFile
from sentorder.corpora.own.plain import EOS, Layout
from sentorder.corpora.own.rows import csv_rows, json_rows, parquet_rows
from sentorder.corpora.readers.documents import read_guessing
from sentorder.errors import InputError
from sentorder.evaluation.external.findings import Findings
from sentorder.evaluation.metrics import evaluate

PREDICTION_COLUMNS = ("order", "prediction", "predictions", "predicted", "pred")
INDICES = re.compile(r"[\s,;\[\]'\"]*\d[\d\s,;\[\]'\"]*")
LEAKY_TAU = 0.1


@dataclass
class Order:
    place: str
    indices: list[int] | None = None
    sentences: list[str] | None = None
    row: dict[str, Any] | None = None


def holds_predictions(file: UserFile) -> bool:
    return bool(listed(file, PREDICTION_COLUMNS))


def listed(file: UserFile, columns: tuple[str, ...]) -> list[Order]:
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
        return [as_order(*row) for row in rows] if as_indices(first) is not None else []
    if not (column := next((name for name in columns if name in first), None)):
        return []
    orders = []
    for place, row in rows:
        if not isinstance(row, dict) or column not in row:
            raise InputError(f"{place}: there is no `{column}`. Give one on every line.")
        orders.append(as_order(place, row[column], row))
    return orders


def as_indices(value: Any) -> list[int] | None:
    """Read `[2, 0, 1]`, `2 0 1` or Re-BART's `["2 0 1 <eos>"]`."""
    text = EOS.sub("", str(value))
    return list(map(int, re.findall(r"\d+", text))) if INDICES.fullmatch(text) else None


def as_order(place: str, value: Any, row: dict[str, Any] | None = None) -> Order:
    if (indices := as_indices(value)) is not None:
        # `sentorder order --json` gives both, and its indices count a file that gold may not be.
        sentences = checked(row["sentences"], place) if row and "optimal" in row else None
        return Order(place, indices, sentences, row)
    if not isinstance(value, list):
        raise InputError(f"{place}: {value!r:.40} is no list of indices or sentences. Correct it.")
    return Order(place, None, checked(value, place), row)


def evaluate_orders(
    file: UserFile,
    gold_file: UserFile | None,
    layout: Layout | None,
    column: str | None,
    repair: bool,
) -> Findings:
    predictions = listed(file, PREDICTION_COLUMNS) or [
        Order(d.place, None, d.sentences) for d in read_own(file, layout or "sentences", column)
    ]
    golds = read_gold(gold_file or file, bool(gold_file), layout, column)
    findings = Findings()
    if not golds and any(p.indices is None or p.sentences for p in predictions):
        raise InputError(f"{file} holds sentences but no right order. Pass --gold FILE.")
    if not golds:
        golds = [Order(p.place, list(range(len(p.indices or ())))) for p in predictions]
        findings.notes.append("With no gold order given, indices were read as gold positions.")
    if len(golds) != len(predictions):
        raise InputError(
            f"{file} has {len(predictions):,} documents and {gold_file} has {len(golds):,}. "
            "Give the same documents, in the same order."
        )
    for orders in (predictions, golds):
        count_from_zero(orders)
    pairs = list(zip(predictions, golds, strict=True))
    repaired = sum(mend(*pair) for pair in pairs) if repair else 0
    findings.add("predictions", "as given", [positions(*pair) for pair in pairs])
    if repaired:
        findings.notes.append(f"{repaired:,} orders were repaired.")
    if not any(prediction.sentences for prediction in predictions):
        measure_numbering([gold.indices or [] for gold in golds], findings)
    else:
        findings.notes.append("Sentences do not show the numbering that the system was given.")
    return findings


def read_gold(
    file: UserFile, named: bool, layout: Layout | None, column: str | None
) -> list[Order]:
    """Return each gold order, with its sentences where the file has them."""
    orders = listed(file, ("orig_sents", "gold")) if named or file.kind != "text" else []
    if not named and (not orders or orders[0].row is None):
        return []
    if orders and "shuf_sents" not in (orders[0].row or {}):
        return orders
    return list(map(gold_of, read_guessing(file, layout, column)))


def gold_of(document: OwnDocument) -> Order:
    indices = gold_indices(document)
    return Order(document.place, indices, [document.sentences[i] for i in indices])


def count_from_zero(orders: list[Order]) -> None:
    if all(order.indices and 0 not in order.indices for order in orders):
        for order in orders:
            order.indices = [index - 1 for index in order.indices or ()]


def mend(prediction: Order, gold: Order) -> bool:
    if prediction.indices is None or gold.indices is None:
        return False
    given, known = prediction.indices, sorted(gold.indices)
    prediction.indices = list(dict.fromkeys([*(i for i in given if i in known), *known]))
    return prediction.indices != given


def positions(prediction: Order, gold: Order) -> list[int]:
    """Return the gold position of each unit of the prediction."""
    if prediction.sentences is not None and gold.sentences is not None:
        if sorted(prediction.sentences) != sorted(gold.sentences):
            raise InputError(
                f"{prediction.place}: its sentences are not those of {gold.place}. "
                "Give the same documents, in the same order."
            )
        return match(prediction.sentences, gold.sentences)
    if prediction.indices is None or gold.indices is None:
        raise InputError(
            f"{prediction.place} and {gold.place}: one has indices, and the other sentences. "
            "Give both in one form."
        )
    if len(set(gold.indices)) < len(gold.indices):
        raise InputError(f"{gold.place}: an index is repeated. List each once.")
    if sorted(prediction.indices) != sorted(gold.indices):
        raise InputError(
            f"{prediction.place}: the order does not list each of the {len(gold.indices)} indices "
            "once. Correct it, or pass --repair."
        )
    return [gold.indices.index(index) for index in prediction.indices]


def measure_numbering(golds: list[list[int]], findings: Findings) -> None:
    """A system that cannot be run again can still be compared with its input's own order."""
    tau = evaluate(map(sorted, golds), golds)["tau"]
    findings.numbering["input_order_tau"] = tau
    leak = " The numbering gives the answer away: check that the system cannot see it."
    findings.notes.append(
        f"Leaving the sentences as they are numbered scores tau {tau:.4f}."
        + leak * (abs(tau) > LEAKY_TAU)
    )
