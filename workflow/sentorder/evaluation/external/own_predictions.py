"""Another system's finished orders, stored as the workflow's own predictions are."""

from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from sentorder.corpora.matching import Entry, matched
from sentorder.evaluation.external.orders import count_from_zero, positions, share_numbering
from sentorder.evaluation.predictions import GIVEN, SCHEMA
from sentorder.inputs.columns import id_of
from sentorder.inputs.file import UserFile
from sentorder.inputs.orders import Order, read_gold, read_predictions

CURE = "Correct it"


@dataclass
class Predicted(Entry):
    prediction: Order
    gold: Order | None  # if the file gives it


def import_predictions(out: Path, file: Path, splits: Path, split: str) -> None:
    """Write a user's orders as gold positions, read as `sentorder evaluate` reads them."""
    found = matched(read_own_predictions(UserFile(file)), file, splits, split)
    pairs = []
    for document, entry in found:
        in_order = list(range(len(document.sentences)))
        gold = entry.gold or Order(f"'{document.id}'", in_order, list(document.sentences))
        pairs.append((entry.prediction, gold))
    share_numbering(pairs)
    common = {"decoder": GIVEN, "indexing": GIVEN, "shuffle": 0}
    common |= {"optimal": False, "timed_out": False}
    rows = [
        {"id": document.id, "sentences": entry.size, "order": positions(*pair, CURE)} | common
        for (document, entry), pair in zip(found, pairs, strict=True)
    ]
    pq.write_table(pa.Table.from_pylist(rows, SCHEMA), out / "predictions.parquet")


def read_own_predictions(file: UserFile) -> list[Predicted]:
    """Return each prediction, with what tells which document of the split it belongs to."""
    predictions = read_predictions(file)
    golds = read_gold(file, False)
    count_from_zero(predictions)
    count_from_zero([gold for gold in golds if not gold.sentences])
    entries = []
    for number, prediction in enumerate(predictions):
        gold = golds[number] if golds else None
        sentences = prediction.sentences or list((prediction.counted or {}).values())
        size = len(sentences or prediction.indices or ())
        name = id_of(prediction.row)
        entries.append(Predicted(prediction.place, name, size, sentences or None, prediction, gold))
    return entries
