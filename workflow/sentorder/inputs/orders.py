"""Files of predicted and of gold orders."""

import re
import reprlib
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import chain, islice
from typing import Any

from sentorder.inputs.answers import (
    ANSWER_COLUMNS,
    LABEL_COLUMNS,
    PREDICTION_COLUMNS,
    answer_of,
    as_indices,
    gathered,
    is_permutation,
    question_of,
)
from sentorder.inputs.cells import cell_sentences, checked
from sentorder.inputs.columns import column_name, is_text_column
from sentorder.inputs.file import UserFile
from sentorder.inputs.gold import (
    ROWS_SAMPLED,
    gold_indices,
    has_a_shuffled_copy,
    numbers_of,
    read_with_answers,
    shuffled_copy,
)
from sentorder.inputs.order_lines import line_rows
from sentorder.inputs.passages import Passage
from sentorder.inputs.records import numbered_cells, passage_of, text_column, text_rows
from sentorder.inputs.rows import rows_of
from sentorder.inputs.tables import Row
from sentorder.support.errors import InputError
from sentorder.text.indices import with_plain_indices

# Other names for the list that a system was given.
INPUT_COLUMN = re.compile(r"(input|source|src|unordered)\w*|sents|steps|units|lines|paragraphs")
# Documents with more than this share of orders among their sentences are no documents.
ORDER_SHARE = 0.1
BARE_NUMBERS = re.compile(r"\s*\d(?:[\d,;\t .]|[eE][+-]\d)*(\n|$)")


@dataclass
class Order:
    place: str
    indices: list[int] | None = None
    sentences: list[str] | None = None
    row: dict[str, Any] = field(default_factory=dict)
    question: str = ""  # the number or id before it on its line
    counted: dict[int, str] | None = None  # the sentences beside the indices, by their index


def holds_predictions(file: UserFile, lenient: bool) -> bool:
    return bool(listed(file, PREDICTION_COLUMNS, lenient))


def read_predictions(file: UserFile, lenient: bool = False) -> list[Order]:
    if orders := listed(file, PREDICTION_COLUMNS, lenient):
        for order in orders:
            order.counted = counted_sentences(order, file)
        return orders
    # An answer is a prediction if it stands alone, as in a submission.
    if (orders := listed(file, ANSWER_COLUMNS, lenient)) and not has_text(orders[0].row, file):
        return orders
    return [
        Order(d.place, None, gold_of(d).sentences if d.answer else d.sentences, d.row)
        for d in read_with_answers(file)
    ]


def counted_sentences(order: Order, file: UserFile) -> dict[int, str] | None:
    """Return the sentences that stand beside a prediction's indices, which count them."""
    if order.indices is None or order.sentences:
        return None
    row = order.row
    if copy := shuffled_copy(row):
        return dict(enumerate(cell_sentences(row[copy], "sentences", order.place)))
    # In a file of predictions, --column names a column of the gold file.
    own = replace(file, reading=file.reading.model_copy(update={"column": None}))
    if not has_text(row, own):
        lists = (cell for name, cell in row.items() if INPUT_COLUMN.fullmatch(name))
        units = next((cell for cell in lists if is_list_of_text(cell)), None)
        return dict(enumerate(checked(units, order.place))) if units else None
    passage = passage_of(row, order.place, own, sorted(numbered_cells(row)), False)
    # Prose of another length is a prompt or a reply, and not what was ordered.
    source = text_column(row, None, order.place)
    may_be_other_text = source not in (None, "sentences", "shuf_sents")
    if may_be_other_text and len(passage.sentences) != len(order.indices):
        return None
    return dict(zip(numbers_of(passage), passage.sentences, strict=True)) or None


def is_list_of_text(cell: Any) -> bool:
    is_list = isinstance(cell, list) and len(cell) > 1
    return is_list and all(isinstance(item, str) and " " in item for item in cell)


def refuse_orders(documents: list[Passage]) -> None:
    """Refuse predictions that could not be read as such, before a model runs on them as text."""
    sample = [(d, unit) for d in documents[:ROWS_SAMPLED] for unit in d.sentences]
    orders = [(document, unit) for document, unit in sample if is_an_order(unit)]
    if len(orders) > ORDER_SHARE * len(sample):
        document, unit = orders[0]
        raise InputError(
            f"{document.place}: {reprlib.repr(unit)} looks like a prediction, but too few lines "
            "are orders. Give an order on each line, or pass --gold and --repair. To run a model "
            "on this text, name it with --model."
        )


def is_an_order(text: str) -> bool:
    indices = indices_of(text) or []
    is_bare = len(as_indices(text) or ()) > 1
    return "|||" in text or (is_permutation(indices) and (is_bare or len(indices) > 2))


def has_text(row: dict[str, Any], file: UserFile) -> bool:
    names = filter(is_text_column, row)
    return bool(file.reading.column) or any(not str(row[name]).isdigit() for name in names)


def listed(file: UserFile, columns: tuple[str, ...], lenient: bool = False) -> list[Order]:
    """Return the orders in one of `columns` or in lines of indices; else an empty list."""
    found = numbered_rows(file, columns)
    opening = list(islice(found, ROWS_SAMPLED))
    first, rows = opening[0][1] if opening else {}, chain(opening, found)
    if not isinstance(first, dict):
        readable = sum(indices_of(value) is not None for _, value in opening)
        are_orders = 2 * readable > len(opening)
        if lenient and not are_orders:  # a generator may fail on most lines, which count as wrong
            sure = sum(isinstance(value, str) and is_an_order(value) for _, value in opening)
            are_orders = sure > ORDER_SHARE * len(opening)
        return [as_order(*row, {}, lenient) for row in rows] if are_orders else []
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
    if file.is_empty:
        raise InputError(f"{file} is empty. Give a file with text in it.")
    if not file.is_table or (file.kind == "csv" and BARE_NUMBERS.match(file.text)):
        rows = line_rows(file)
    else:
        rows = rows_of(file, lambda name: name.rstrip("_0123456789") in columns)
    return ((place, gathered(row) if isinstance(row, dict) else row) for place, row in rows)


def indices_of(value: Any) -> list[int] | None:
    """Words may surround an order in a text, but not in a list of sentences."""
    text = value[0] if isinstance(value, list) and len(value) == 1 else value
    return answer_of(text) if isinstance(text, str) else as_indices(value)


def as_order(place: str, value: Any, row: dict[str, Any], lenient: bool) -> Order:
    """If `lenient`, take whatever numbers a generator left in a value."""
    indices = [] if value in ([], [""]) else indices_of(value)
    is_text = isinstance(value, list) and len(value) > 1 and all(isinstance(v, str) for v in value)
    if lenient and indices is None and not (is_text and re.search(r"[^\W\d]{4}", str(value))):
        indices = list(map(int, re.findall(r"-?\d{1,9}", with_plain_indices(str(value)))))
    if indices is not None:
        # `sentorder order --json` gives both, and its indices count a file that gold may not be.
        is_ours = "optimal" in row and "sentences" in row
        sentences = cell_sentences(row["sentences"], "sentences", place) if is_ours else None
        return Order(place, indices, sentences, row, "" if row else question_of(str(value)))
    if not isinstance(value, list):
        raise InputError(
            f"{place}: {reprlib.repr(value):.40} is no list of indices or sentences. Correct it."
        )
    return Order(place, None, checked(value, place), row)


def read_gold(file: UserFile, named: bool) -> list[Order]:
    """Return each gold order, with its sentences where the file has them."""
    # Beside a shuffled copy, or with `--answer none`, a file's own sentences are in order.
    if file.is_table and (file.reading.answer == "none" or has_a_shuffled_copy(first_row(file))):
        named = True
    if named and file.is_table and has_text(first_row(file), file):
        documents = read_with_answers(file)
        if documents[0].answer or not {"gold", "orig_sents"} & set(documents[0].row):
            return list(map(gold_of, documents))
    answer = file.reading.answer
    names = (column_name(answer),) if answer else ANSWER_COLUMNS
    orders = listed(file, names) or listed_as_labels(file)
    if not named and (not orders or not orders[0].row):
        return []
    if orders and "shuf_sents" not in orders[0].row:
        return orders
    return list(map(gold_of, read_with_answers(file)))


def listed_as_labels(file: UserFile) -> list[Order]:
    """Beside predictions, a column such as `label` holds the gold orders, if it holds orders."""
    _, first = next(numbered_rows(file, (*PREDICTION_COLUMNS, *LABEL_COLUMNS)), ("", None))
    row = first if isinstance(first, dict) else {}
    names = tuple(name for name in LABEL_COLUMNS if len(as_indices(row.get(name)) or ()) > 1)
    return listed(file, names) if names else []


def first_row(file: UserFile) -> dict[str, Any]:
    _, row = next(text_rows(file), ("", None))
    return row if isinstance(row, dict) else {}


def gold_of(document: Passage) -> Order:
    indices, numbers = gold_indices(document), numbers_of(document)
    return Order(
        document.place,
        [numbers[i] for i in indices],
        [document.sentences[i] for i in indices],
        document.row,
    )
