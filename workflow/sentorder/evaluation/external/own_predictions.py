"""Import another system's predicted orders into the workflow's `predictions.parquet`."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from sentorder.corpora.matching import Entry, match_entries
from sentorder.evaluation.external.orders import (
    align_gold_numbering,
    check_orders,
    convert_to_zero_based,
    predicted_gold_positions,
)
from sentorder.evaluation.predictions import GIVEN, SCHEMA
from sentorder.inputs.columns import read_document_id
from sentorder.inputs.file import UserFile
from sentorder.inputs.orders import Order, read_gold, read_predictions


@dataclass
class PredictionEntry(Entry):
    """One prediction in a user's file, with what is needed to find its document in a split."""

    prediction: Order
    gold: Order | None  # if the file gives it


def import_predictions(out: Path, file: Path, splits: Path, split: str) -> None:
    """Write a user's orders as gold positions, for the documents of a split and in its order.

    The file is read as `sentorder evaluate` reads it.
    """
    entries = read_prediction_entries(UserFile(file))
    matches = match_entries(entries, file, splits, split)
    pairs = []
    for document, entry in matches:
        gold = entry.gold
        if gold is None:
            indices = list(range(len(document.sentences)))
            gold = Order(f"'{document.id}'", indices, list(document.sentences))
        pairs.append((entry.prediction, gold))
    align_gold_numbering(pairs)
    hint = "Correct it or, if a chat model wrote it, list the file under `replies`"
    rows = [
        {"id": document.id, "order": predicted_gold_positions(prediction, gold, hint)}
        for (document, _), (prediction, gold) in zip(matches, pairs, strict=True)
    ]
    write_given_orders(out, rows)


def import_replies(out: Path, file: Path, gold_file: Path) -> None:
    """Write a chat model's replies as gold positions, in the order of the exported prompts.

    The file is read by the function behind `sentorder evaluate FILE --gold GOLD_FILE --repair`.
    """
    gold = UserFile(gold_file)
    checked, _ = check_orders(UserFile(file), gold, repair=True)
    by_id = {order.gold.row["id"]: order for order in checked}
    ids = [order.row["id"] for order in read_gold(gold, is_gold_file=True)]
    rows = [{"id": id_, "order": by_id[id_].positions, "repair": by_id[id_].repair} for id_ in ids]
    write_given_orders(out, rows)


def write_given_orders(out: Path, rows: list[dict[str, Any]]) -> None:
    """Write `predictions.parquet`, from rows that have at least an `id` and an `order`."""
    shared = {
        "decoder": GIVEN,
        "indexing": GIVEN,
        "shuffle": 0,
        "optimal": False,
        "timed_out": False,
    }
    rows = [row | shared | {"sentences": len(row["order"])} for row in rows]
    pq.write_table(pa.Table.from_pylist(rows, SCHEMA), out / "predictions.parquet")


def read_prediction_entries(file: UserFile) -> list[PredictionEntry]:
    """Read each prediction of a file, with its length and any id, sentences and gold order.

    Indices that count from 1 are converted to count from 0.
    """
    predictions = read_predictions(file)
    golds = read_gold(file, False)
    convert_to_zero_based(predictions)
    convert_to_zero_based([gold for gold in golds if not gold.sentences])
    entries = []
    for index, prediction in enumerate(predictions):
        gold = golds[index] if golds else None
        sentences = prediction.sentences or list((prediction.indexed_sentences or {}).values())
        size = len(sentences or prediction.indices or ())
        document_id = read_document_id(prediction.row)
        entries.append(
            PredictionEntry(
                prediction.place, document_id, size, sentences or None, prediction, gold
            )
        )
    return entries
