"""The right order of a user's documents: that of their sentences, unless a column gives it."""

import logging
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from sentorder.inputs.answers import ANSWER_COLUMNS, answer_of, as_indices, gathered, is_permutation
from sentorder.inputs.cells import cell_sentences
from sentorder.inputs.columns import column_name
from sentorder.inputs.file import UserFile
from sentorder.inputs.passages import Passage
from sentorder.inputs.reading import read
from sentorder.support.errors import InputError
from sentorder.text.labels import label_indices

ROWS_SAMPLED = 200
RIGHT = re.compile("order|target|orig|gold|correct|label|output|reference")

log = logging.getLogger(__name__)


def read_with_answers(file: UserFile) -> list[Passage]:
    """Return the documents of a file, each knowing what gives its right order."""
    documents = read(file).passages
    if file.is_table and (column := answer_column(documents, file)):
        log.info("The right order of %s is in `%s`, as indices from first to last.", file, column)
        for document in documents:
            document.answer = column
    return documents


def answer_column(documents: list[Passage], file: UserFile) -> str | None:
    """A column of another name may hold the order, each sentence's position, or neither."""
    sample = [document for document in documents if len(document.sentences) > 1][:ROWS_SAMPLED]
    named = file.reading.answer and column_name(file.reading.answer)
    if not sample or named == "none":
        return None
    names, has_rows = gathered(sample[0].row), not sample[0].columns
    if named and (named not in names or not has_rows):
        raise InputError(f"{file} has no column `{named}` of whole orders. Correct --answer.")
    if named or has_a_shuffled_copy(sample[0].row):
        return named
    counts = Counter(name for document in sample for name in order_columns(document))
    orders = [name for name, count in counts.items() if 2 * count > len(sample)]
    if answer := next((name for name in ANSWER_COLUMNS if name in orders and has_rows), None):
        return answer
    if "optimal" in names or ("position" in names and not has_rows):  # it is in order already
        return None
    if orders:
        cure = f"pass --answer {orders[0]}" if has_rows else "rename it `position`"
        what = "lists the sentences from first to last" if has_rows else "numbers the sentences"
        raise InputError(
            f"{file}: `{orders[0]}` looks like an order. If it {what}, {cure}. If they are in "
            "their right order already, pass --answer none."
        )
    for name in (name for name in names if name in ANSWER_COLUMNS):
        log.warning("Warning: `%s` in %s holds no orders, and is not used.", name, file)
    return None


def has_a_shuffled_copy(row: dict[str, Any]) -> bool:
    """If so, the text is in its right order, and any indices count the copy."""
    has_original = "sentences" in row or ("text" in row and "shuf_sents" not in row)
    return has_original and shuffled_copy(row) is not None


def shuffled_copy(row: dict[str, Any]) -> str | None:
    """Return the column of a shuffled copy, which is text or a list, and no flag, seed or date."""
    for name, cell in row.items():
        if re.match("shuf|scrambl|jumbl", name) and as_indices(cell) is None:
            text = str(cell)
            if re.search(r"[^\W\d]{2}", text) and re.search(r"[ \[]", text):
                return name
    return None


def numbers_of(document: Passage) -> list[int]:
    """Return the index by which an answer names each sentence: its label's, or its place."""
    return label_indices(document.sentences) or document.as_given([*range(len(document.sentences))])


def order_columns(document: Passage) -> Iterator[str]:
    for name, cell in (document.columns or gathered(document.row)).items():
        order = answer_in(cell, document, name in ANSWER_COLUMNS or bool(RIGHT.search(name)))
        if not order and name in ANSWER_COLUMNS and len(indices := answer_of(cell) or []) > 2:
            # An answer that does not fit its row is still one, and `gold_indices` refuses the row.
            order = indices if is_permutation(indices) else None
        if order and (order != sorted(order) or name in ANSWER_COLUMNS):
            yield name


def answer_in(cell: Any, document: Passage, may_be_text: bool = True) -> list[int] | None:
    slots = numbers_of(document)
    if may_be_text:
        with suppress(InputError):
            written = cell_sentences(cell, "sentences", document.place)
            if sorted(written) == sorted(document.sentences):
                return match(written, document.sentences)
    if (indices := answer_of(cell) if may_be_text else as_indices(cell)) is not None:
        for start in (0, 1):
            kept = [index - start for index in indices if index - start in slots]
            # An answer may count the empty items of a list. An empty column is a lost sentence.
            may_count_more = is_permutation(indices) and not document.missing
            may_count_more &= len(indices) <= document.listed
            if sorted(kept) == sorted(slots) and (may_count_more or len(kept) == len(indices)):
                return list(map(slots.index, kept))
    return None


def gold_indices(document: Passage) -> list[int]:
    """Return the sentences' indices in the right order."""
    is_rebart = "shuf_sents" in document.row and not has_a_shuffled_copy(document.row)
    answer = document.answer or ("orig_sents" if is_rebart else None)
    is_too_short = len(document.sentences) < 2 and answer != "orig_sents"
    if not answer or is_too_short:
        # Empty cells at the end only pad a shorter document.
        last = max(document.slots or [len(document.sentences)])
        refuse_missing(document, [slot for slot in document.missing if slot < last])
        return list(range(len(document.sentences)))
    cell = gathered(document.row).get(answer)
    if (order := answer_in(cell, document)) is None:
        size = len(answer_of(cell) or ())
        refuse_missing(document, [slot for slot in document.missing if slot < size])
        what = f"the line '{document.row[answer][:40]}'" if document.spans else f"`{answer}`"
        raise InputError(
            f"{document.place}: {what} must list each of the {len(document.sentences)} "
            "sentences, or their indices, once. Correct it."
        )
    return order


def refuse_missing(document: Passage, slots: list[int]) -> None:
    if slots:
        raise InputError(
            f"{document.place}: sentence {document.missing[slots[0]]} is missing. Fill it in, or "
            "remove the row."
        )


def match(texts: list[str], units: list[str]) -> list[int]:
    """Return the index of each text among `units`, using each unit once."""
    places = defaultdict(list)
    for index, unit in reversed(list(enumerate(units))):
        places[unit].append(index)
    return [places[text].pop() for text in texts]
