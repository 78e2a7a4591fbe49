"""Another system's finished orders, stored as the workflow's own predictions are."""

from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from sentorder.corpora.documents import Document
from sentorder.corpora.matching import Entry, matched, wording
from sentorder.evaluation.external.orders import count_from_zero, positions
from sentorder.evaluation.predictions import GIVEN, SCHEMA
from sentorder.inputs.cells import cell_sentences
from sentorder.inputs.columns import id_of
from sentorder.inputs.file import UserFile
from sentorder.inputs.orders import Order, read_gold, read_predictions

CURE = "Correct it"


@dataclass
class Predicted(Entry):
    order: list[int] | None  # gold positions, if the file alone tells them

    def gold_positions(self, document: Document) -> list[int]:
        if self.order is not None:
            return self.order
        ours, theirs = wording(document.sentences), wording(self.sentences)
        return positions(Order(self.place, None, theirs), Order(f"'{document.id}'", None, ours))


def import_predictions(out: Path, file: Path, splits: Path, split: str) -> None:
    common = {"decoder": GIVEN, "indexing": GIVEN, "shuffle": 0}
    common |= {"optimal": False, "timed_out": False}
    rows = [
        {"id": document.id, "sentences": entry.size, "order": entry.gold_positions(document)}
        | common
        for document, entry in matched(read_own_predictions(UserFile(file)), file, splits, split)
    ]
    pq.write_table(pa.Table.from_pylist(rows, SCHEMA), out / "predictions.parquet")


def read_own_predictions(file: UserFile) -> list[Predicted]:
    """Indices are gold positions, unless the file has the gold order or the sentences too."""
    predictions = read_predictions(file)
    golds = read_gold(file, False)
    count_from_zero(predictions)
    count_from_zero([gold for gold in golds if not gold.sentences])
    entries = []
    for number, prediction in enumerate(predictions):
        sentences = prediction.sentences or numbered_sentences(prediction)
        size = len(sentences or prediction.indices or ())
        if golds:
            order, sentences = positions(prediction, golds[number], CURE), golds[number].sentences
        elif sentences:
            order = None
        else:
            order = positions(prediction, Order(prediction.place, list(range(size))), CURE)
        entries.append(Predicted(prediction.place, id_of(prediction.row), size, sentences, order))
    return entries


def numbered_sentences(prediction: Order) -> list[str] | None:
    """Return the predicted text, if the indices count sentences that stand beside them."""
    column = next((c for c in ("sentences", "shuf_sents") if c in prediction.row), None)
    if not column or str(prediction.row[column]).isdigit():
        return None
    shown = cell_sentences(prediction.row[column], "sentences", prediction.place)
    indices = positions(prediction, Order(prediction.place, list(range(len(shown)))), CURE)
    return [shown[index] for index in indices]
