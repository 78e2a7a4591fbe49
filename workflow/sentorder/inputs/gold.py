"""Find the gold order of a user's documents: the order as written, unless an answer gives one."""

import logging
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from sentorder.inputs.answers import (
    ANSWER_COLUMNS,
    is_permutation,
    merge_numbered_columns,
    parse_answer,
    parse_indices,
)
from sentorder.inputs.cells import cell_sentences
from sentorder.inputs.columns import normalize_column_name
from sentorder.inputs.file import UserFile
from sentorder.inputs.passages import Passage
from sentorder.inputs.reading import read_user_file
from sentorder.support.errors import InputError
from sentorder.text.labels import label_ranks

MAX_SAMPLED_ROWS = 200
# Part of the name of a column that may hold the gold order, such as "target_text".
GOLD_NAME_PATTERN = re.compile("order|target|orig|gold|correct|label|output|reference")
# The start of a column name such as "shuffled", "scrambled_text" or "jumble".
SHUFFLED_NAME_PATTERN = re.compile("shuf|scrambl|jumbl")

log = logging.getLogger(__name__)


def read_with_answers(file: UserFile) -> list[Passage]:
    """Return the documents of a file, with `answer` set on those whose gold order is given."""
    documents = read_user_file(file).passages
    column = find_answer_column(documents, file) if file.is_table else None
    if column:
        log.info("The right order of %s is in `%s`, as indices from first to last.", file, column)
        for document in documents:
            document.answer = column
    return documents


def find_answer_column(documents: list[Passage], file: UserFile) -> str | None:
    """Return the column that holds the gold order, or None if the sentences are in order.

    It is the column that `--answer` names, or else the first of `ANSWER_COLUMNS` that holds orders.
    A column of orders under any other name is refused: it may hold the gold order, each sentence's
    position, or neither.
    """
    sample = [document for document in documents if len(document.sentences) > 1][:MAX_SAMPLED_ROWS]
    requested_column = file.read_options.answer
    if requested_column:
        requested_column = normalize_column_name(requested_column)
    if not sample or requested_column == "none":
        return None
    first_row = merge_numbered_columns(sample[0].row)
    has_row_per_document = not sample[0].columns
    if requested_column and (requested_column not in first_row or not has_row_per_document):
        raise InputError(
            f"{file} has no column `{requested_column}` with an order in each cell. "
            "Correct --answer."
        )
    if requested_column or has_shuffled_copy(sample[0].row):
        return requested_column
    counts = Counter(name for document in sample for name in columns_with_orders(document))
    order_columns = [name for name, count in counts.items() if 2 * count > len(sample)]
    if has_row_per_document:
        for name in ANSWER_COLUMNS:
            if name in order_columns:
                return name
    # The output of `sentorder order`, recognized by its key `optimal`, is already in order. So are
    # rows that were sorted by `position`.
    if "optimal" in first_row or ("position" in first_row and not has_row_per_document):
        return None
    if order_columns:
        if has_row_per_document:
            hint = f"If it lists the sentences from first to last, pass --answer {order_columns[0]}"
        else:
            hint = "If it numbers the sentences, rename it `position`"
        raise InputError(
            f"{file}: `{order_columns[0]}` looks like an order. {hint}. If they are in their "
            "right order already, pass --answer none."
        )
    for name in first_row:
        if name in ANSWER_COLUMNS:
            log.warning("Warning: `%s` in %s holds no orders, and is not used.", name, file)
    return None


def has_shuffled_copy(row: dict[str, Any]) -> bool:
    """Return whether a row has both the original text and a shuffled copy of it.

    If so, the text is in gold order, and any indices in the row refer to the copy.
    """
    has_original = "sentences" in row or ("text" in row and "shuf_sents" not in row)
    return has_original and find_shuffled_column(row) is not None


def find_shuffled_column(row: dict[str, Any]) -> str | None:
    """Return the column that holds shuffled text, ignoring a shuffling flag, seed or date."""
    for name, cell in row.items():
        if SHUFFLED_NAME_PATTERN.match(name) and parse_indices(cell) is None:
            text = str(cell)
            has_two_letters_in_a_row = re.search(r"[^\W\d]{2}", text)
            is_phrase_or_list = " " in text or "[" in text
            if has_two_letters_in_a_row and is_phrase_or_list:
                return name
    return None


def sentence_numbering(document: Passage) -> list[int]:
    """Return the index, from 0, by which an answer refers to each sentence.

    It is the rank of the sentence's label if all have labels, and else its index in the input.
    """
    if ranks := label_ranks(document.sentences):
        return ranks
    return document.to_input_indices(list(range(len(document.sentences))))


def columns_with_orders(document: Passage) -> Iterator[str]:
    """Yield the columns that hold an order of this document's sentences.

    An order that only counts upward is ignored, unless its column is one of `ANSWER_COLUMNS`.
    """
    cells = document.columns or merge_numbered_columns(document.row)
    for name, cell in cells.items():
        is_answer_column = name in ANSWER_COLUMNS
        may_be_text = is_answer_column or bool(GOLD_NAME_PATTERN.search(name))
        order = resolve_answer(cell, document, may_be_text)
        if not order and is_answer_column:
            # A permutation that does not fit its row is still an answer. `gold_indices` then
            # refuses the row.
            indices = parse_answer(cell) or []
            if len(indices) > 2 and is_permutation(indices):
                order = indices
        if order and (order != sorted(order) or is_answer_column):
            yield name


def resolve_answer(cell: Any, document: Passage, may_be_text: bool = True) -> list[int] | None:
    """Convert an answer to indices into `document.sentences`, or return None if it does not fit.

    The answer may count from 0 or from 1. With `may_be_text`, it may also have words around its
    indices, or be the sentences themselves.
    """
    numbering = sentence_numbering(document)
    if may_be_text:
        with suppress(InputError):
            sentences = cell_sentences(cell, "sentences", document.place)
            if sorted(sentences) == sorted(document.sentences):
                return find_unit_indices(sentences, document.sentences)
    indices = parse_answer(cell) if may_be_text else parse_indices(cell)
    if indices is None:
        return None
    # An answer may include the indices of a list's empty items, which are ignored. That does not
    # apply to an empty cell such as `sentence2`, which means that a sentence is missing.
    may_count_empty_items = (
        is_permutation(indices)
        and not document.missing_sentences
        and len(indices) <= document.input_length
    )
    for base in (0, 1):
        present = [index - base for index in indices if index - base in numbering]
        uses_all_indices = len(present) == len(indices)
        if sorted(present) == sorted(numbering) and (may_count_empty_items or uses_all_indices):
            return list(map(numbering.index, present))
    return None


def gold_indices(document: Passage) -> list[int]:
    """Return the indices into `document.sentences` in gold order, from first to last.

    With no answer, that is the order as written. Refuse a document that lacks a sentence, or whose
    answer does not list each sentence once.
    """
    column = document.answer
    is_rebart = "shuf_sents" in document.row and not has_shuffled_copy(document.row)
    if not column and is_rebart:
        column = "orig_sents"
    size = len(document.sentences)
    is_too_short = size < 2 and column != "orig_sents"
    if not column or is_too_short:
        # Empty cells after the last sentence only pad a shorter document.
        refuse_missing_sentence(document, before=max(document.slots or [size]))
        return list(range(size))
    cell = merge_numbered_columns(document.row).get(column)
    order = resolve_answer(cell, document)
    if order is None:
        refuse_missing_sentence(document, before=len(parse_answer(cell) or ()))
        source = f"the line '{document.row[column][:40]}'" if document.spans else f"`{column}`"
        raise InputError(
            f"{document.place}: {source} must list each of the {size} sentences, or their "
            "indices, once. Correct it."
        )
    return order


def refuse_missing_sentence(document: Passage, before: int) -> None:
    """Refuse a document that has an empty sentence cell at an input index below `before`."""
    for index, sentence_number in document.missing_sentences.items():
        if index < before:
            raise InputError(
                f"{document.place}: sentence {sentence_number} is missing. Fill it in, or remove "
                "the row."
            )


def find_unit_indices(texts: list[str], units: list[str]) -> list[int]:
    """Return the index of each text in `units`. Duplicates get their indices in ascending order."""
    unused_indices = defaultdict(list)
    for index, unit in reversed(list(enumerate(units))):
        unused_indices[unit].append(index)
    return [unused_indices[text].pop() for text in texts]
