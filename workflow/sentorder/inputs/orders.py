"""Read files of predicted orders and of gold orders.

With `lenient` (the flag `--repair`), malformed output of a generator is kept as far as possible
instead of being refused.
"""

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
    REPLY_COLUMNS,
    count_indices,
    is_permutation,
    merge_numbered_columns,
    parse_answer,
    parse_indices,
    parse_question_id,
)
from sentorder.inputs.cells import cell_sentences, require_sentence_list
from sentorder.inputs.columns import is_text_column, normalize_column_name
from sentorder.inputs.file import UserFile
from sentorder.inputs.gold import (
    MAX_SAMPLED_ROWS,
    find_shuffled_column,
    gold_indices,
    has_shuffled_copy,
    read_with_answers,
    sentence_numbering,
)
from sentorder.inputs.order_lines import read_order_lines
from sentorder.inputs.passages import Passage
from sentorder.inputs.records import find_text_column, read_text_rows, row_passage, sentence_cells
from sentorder.inputs.rows import read_rows
from sentorder.support.errors import InputError
from sentorder.text.indices import normalize_indices

# Other names for the list of sentences that a system was given, such as "input_sents" or "steps".
INPUT_COLUMN_PATTERN = re.compile(
    r"(input|source|src|unordered)\w*|sents|steps|units|lines|paragraphs"
)
# A first line of only numbers, such as "2,0,1" or "2.0e+00 1.0e+00": a CSV file with no header.
NUMBERS_LINE_PATTERN = re.compile(r"\s*\d(?:[\d,;\t .]|[eE][+-]\d)*(\n|$)")
# Four letters in a row, which tell sentences from indices such as "S2".
WORD_PATTERN = re.compile(r"[^\W\d]{4}")
# If more than this share of a file's lines or sentences are orders, it does not hold documents.
MAX_ORDER_SHARE = 0.1


@dataclass
class Order:
    """One document's predicted or gold order: indices, sentences or both, from first to last."""

    place: str  # where it was read, for messages
    indices: list[int] | None = None  # as written, so they may count from 0 or from 1
    sentences: list[str] | None = None
    row: dict[str, Any] = field(default_factory=dict)  # the table row that it came from
    question_id: str = ""  # the number or id before it on its line
    # The sentences in the same row that `indices` refer to, keyed by their index from 0.
    indexed_sentences: dict[int, str] | None = None
    # A value that has words in it, to be read again once the document's length is known.
    reply: str = ""


def holds_predictions(file: UserFile, lenient: bool) -> bool:
    """Return whether a file has a column of predictions or replies, or an order on each line."""
    if lenient and read_replies(file, lenient):
        return True
    return bool(read_orders(file, PREDICTION_COLUMNS, lenient))


def require_predictions(files: list[UserFile], lenient: bool) -> None:
    """Refuse to compare files unless each holds predictions. One of them may be the gold file."""
    for file in files:
        if not holds_predictions(file, lenient):
            raise InputError(
                f"{file} holds no predicted orders, so it cannot be compared with another file. "
                "Pass the correct orders with --gold."
            )


def read_predictions(file: UserFile, lenient: bool = False) -> list[Order]:
    """Return a file's predicted orders.

    They come from a column of predictions or replies, or from lines of orders, or else from an
    answer column with no text beside it. Failing that, the file holds documents, and each
    prediction is a document's sentences: in the order of its answer if it has one, else as written.
    """
    orders = read_orders(file, PREDICTION_COLUMNS, lenient) or read_replies(file, lenient)
    if orders:
        for order in orders:
            order.indexed_sentences = find_indexed_sentences(order, file)
        return orders
    # An answer column with no text beside it holds predictions, as in a submission file.
    orders = read_orders(file, ANSWER_COLUMNS, lenient)
    if orders and not has_text(orders[0].row, file):
        return orders
    predictions = []
    for document in read_with_answers(file):
        sentences = gold_order(document).sentences if document.answer else document.sentences
        predictions.append(Order(document.place, None, sentences, document.row))
    return predictions


def read_replies(file: UserFile, lenient: bool) -> list[Order]:
    """Return the orders in a column of a chat model's replies, or [] if there is no such column.

    Replies can be read only with `lenient`. Otherwise, such a column is an error.
    """
    orders = read_orders(file, REPLY_COLUMNS, lenient=True) if file.is_table else []
    orders = [order for order in orders if order.row]  # rows with no named columns are not replies
    if orders and not lenient:
        raise InputError(
            f"{file} holds a chat model's replies. Pass --repair or, in params.yaml, list it under "
            "`replies`."
        )
    return orders


def find_indexed_sentences(order: Order, file: UserFile) -> dict[int, str] | None:
    """Return the sentences in a prediction's row that its indices refer to, if there are any."""
    if order.indices is None or order.sentences:
        return None
    row = order.row
    if shuffled_column := find_shuffled_column(row):
        return dict(enumerate(cell_sentences(row[shuffled_column], "sentences", order.place)))
    # --column names a column of the gold file, so it does not apply to a file of predictions.
    file = replace(file, read_options=file.read_options.model_copy(update={"column": None}))
    if not has_text(row, file):
        for name, cell in row.items():
            if INPUT_COLUMN_PATTERN.fullmatch(name) and is_list_of_sentences(cell):
                return dict(enumerate(require_sentence_list(cell, order.place)))
        return None
    sentence_numbers = sorted(sentence_cells(row))
    passage = row_passage(row, order.place, file, sentence_numbers, is_one_sentence=False)
    # Prose with a different number of sentences is a prompt or a reply, not what was ordered.
    column = find_text_column(row, None, order.place)
    may_be_other_text = column not in (None, "sentences", "shuf_sents")
    if may_be_other_text and len(passage.sentences) != len(order.indices):
        return None
    return dict(zip(sentence_numbering(passage), passage.sentences, strict=True)) or None


def is_list_of_sentences(cell: Any) -> bool:
    """Return whether a cell is a list of two or more strings, each with several words."""
    is_list = isinstance(cell, list) and len(cell) > 1
    return is_list and all(isinstance(item, str) and " " in item for item in cell)


def refuse_unparsed_predictions(documents: list[Passage]) -> None:
    """Refuse documents that are really malformed predictions, before a model runs on them."""
    sample = documents[:MAX_SAMPLED_ROWS]
    units = [(document.place, unit) for document in sample for unit in document.sentences]
    orders = [(place, unit) for place, unit in units if looks_like_order(unit)]
    if len(orders) > MAX_ORDER_SHARE * len(units):
        place, unit = orders[0]
        raise InputError(
            f"{place}: {reprlib.repr(unit)} looks like a prediction, but too few lines "
            "are orders. Give an order on each line, or pass --gold and --repair. To run a model "
            "on this text, name it with --model."
        )


def looks_like_order(text: str) -> bool:
    """Return whether a text seems to be a predicted order rather than a sentence.

    It does if it contains "|||", is only a permutation of two or more indices, or has a permutation
    of three or more among its words.
    """
    if "|||" in text:
        return True
    indices = extract_indices(text) or []
    return is_permutation(indices) and (count_indices(text) > 1 or len(indices) > 2)


def has_text(row: dict[str, Any], file: UserFile) -> bool:
    """Return whether `--column` is given, or the row has a text column that is not a count."""
    if file.read_options.column:
        return True
    return any(is_text_column(name) and not str(cell).isdigit() for name, cell in row.items())


def read_orders(file: UserFile, columns: tuple[str, ...], lenient: bool = False) -> list[Order]:
    """Return the orders in the first of `columns` that a file has, or [] if it has none of them.

    A file with no named columns is read as one order per line or row, and gives [] if too few of
    them are orders.
    """
    remaining_rows = read_order_rows(file, columns)
    sample = list(islice(remaining_rows, MAX_SAMPLED_ROWS))
    first_row = sample[0][1] if sample else {}
    rows = chain(sample, remaining_rows)
    if not isinstance(first_row, dict):
        if not are_orders([value for _, value in sample], lenient):
            return []
        return [parse_order(place, value, {}, lenient) for place, value in rows]
    column = next((name for name in columns if name in first_row), None)
    if not column:
        return []
    orders = []
    for place, row in rows:
        if not isinstance(row, dict) or column not in row:
            raise InputError(f"{place}: there is no `{column}`. Give one on every line.")
        orders.append(parse_order(place, row[column], row, lenient))
    return orders


def are_orders(values: list[Any], lenient: bool) -> bool:
    """Return whether most values are orders or, with `lenient`, whether some clearly are."""
    parsed_count = sum(extract_indices(value) is not None for value in values)
    if 2 * parsed_count > len(values):
        return True
    if not lenient:
        return False
    # A generator may fail on most lines, which then count as wrong.
    clear_count = sum(isinstance(value, str) and looks_like_order(value) for value in values)
    return clear_count > MAX_ORDER_SHARE * len(values)


def read_order_rows(file: UserFile, columns: tuple[str, ...]) -> Iterator[tuple[str, Any]]:
    """Return the place and value of each row or line. A CSV header must name one of `columns`.

    Numbered columns such as answer_0 and answer_1 are also joined into one cell.
    """
    if file.is_empty:
        raise InputError(f"{file} is empty. Give a file with text in it.")
    if not file.is_table or (file.kind == "csv" and NUMBERS_LINE_PATTERN.match(file.text)):
        rows = read_order_lines(file)
    else:
        rows = read_rows(file, lambda name: name.rstrip("_0123456789") in columns)
    return (
        (place, merge_numbered_columns(value) if isinstance(value, dict) else value)
        for place, _, value in rows
    )


def extract_indices(value: Any) -> list[int] | None:
    """Return the indices in a value. Words may surround them in a text, but not in a list."""
    text = value[0] if isinstance(value, list) and len(value) == 1 else value
    return parse_answer(text) if isinstance(text, str) else parse_indices(value)


def parse_order(place: str, value: Any, row: dict[str, Any], lenient: bool) -> Order:
    """Parse a value as indices or as a list of sentences. With `lenient`, any numbers will do."""
    indices = [] if value in ([], [""]) else extract_indices(value)
    if lenient and indices is None and not is_list_with_words(value):
        integers = re.findall(r"-?\d{1,9}", normalize_indices(str(value)))
        indices = list(map(int, integers))
    if indices is not None:
        # `sentorder order --json` gives sentences too. They are needed, because its indices refer
        # to its input file, which may not be the gold file.
        sentences = None
        if "optimal" in row and "sentences" in row:
            sentences = cell_sentences(row["sentences"], "sentences", place)
        question_id = "" if row else parse_question_id(str(value))
        is_reply = lenient and isinstance(value, str) and parse_indices(value) is None
        return Order(place, indices, sentences, row, question_id, reply=value if is_reply else "")
    if not isinstance(value, list):
        raise InputError(
            f"{place}: {reprlib.repr(value):.40} is not a list of indices or sentences. Correct it."
        )
    return Order(place, None, require_sentence_list(value, place), row)


def is_list_with_words(value: Any) -> bool:
    """Return whether a value is a list of two or more strings with a word somewhere in it."""
    is_list = isinstance(value, list) and len(value) > 1
    are_strings = is_list and all(isinstance(item, str) for item in value)
    return are_strings and bool(WORD_PATTERN.search(str(value)))


def read_gold(file: UserFile, is_gold_file: bool) -> list[Order]:
    """Return each gold order, with its sentences where the file has them.

    `is_gold_file` means that the user gave the file as `--gold`. Otherwise it is the file of
    predictions, and the result is empty unless that file also gives the gold orders.
    """
    answer = file.read_options.answer
    # With `--answer none`, or beside a shuffled copy, the file's own sentences are in gold order.
    if file.is_table and (answer == "none" or has_shuffled_copy(read_first_row(file))):
        is_gold_file = True
    if is_gold_file and file.is_table and has_text(read_first_row(file), file):
        documents = read_with_answers(file)
        has_gold_column = "gold" in documents[0].row or "orig_sents" in documents[0].row
        if documents[0].answer or not has_gold_column:
            return list(map(gold_order, documents))
    columns = (normalize_column_name(answer),) if answer else ANSWER_COLUMNS
    orders = read_orders(file, columns)
    if not orders:
        orders = read_label_orders(file)
    # In a file of predictions, bare lines of indices are the predictions themselves.
    if not is_gold_file and (not orders or not orders[0].row):
        return []
    if orders and "shuf_sents" not in orders[0].row:
        return orders
    return list(map(gold_order, read_with_answers(file)))


def read_label_orders(file: UserFile) -> list[Order]:
    """Return the gold orders in a column such as `label`, or [] if it does not hold orders."""
    _, first_value = next(read_order_rows(file, (*PREDICTION_COLUMNS, *LABEL_COLUMNS)), ("", None))
    first_row = first_value if isinstance(first_value, dict) else {}
    columns = tuple(name for name in LABEL_COLUMNS if count_indices(first_row.get(name)) > 1)
    return read_orders(file, columns) if columns else []


def read_first_row(file: UserFile) -> dict[str, Any]:
    """Return the first row of a table, or an empty dict if it has no named cells."""
    row = next(read_text_rows(file), None)
    return row.value if row and isinstance(row.value, dict) else {}


def gold_order(document: Passage) -> Order:
    """Return a document's gold order, as sentences and as indices in the file's own numbering."""
    indices = gold_indices(document)
    numbering = sentence_numbering(document)
    return Order(
        document.place,
        [numbering[index] for index in indices],
        [document.sentences[index] for index in indices],
        document.row,
    )
