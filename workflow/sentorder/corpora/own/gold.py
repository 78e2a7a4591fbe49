"""The right order of a user's documents: that of their sentences, unless a column gives it."""

import logging
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from sentorder.corpora.labels import label_indices
from sentorder.corpora.own.answers import ANSWER_COLUMNS, as_indices, gathered, is_permutation
from sentorder.corpora.own.cells import cell_sentences
from sentorder.corpora.own.file import UserFile
from sentorder.errors import InputError

if TYPE_CHECKING:
    from sentorder.corpora.own.reading import OwnDocument

ROWS_SAMPLED = 200
RIGHT = re.compile("order|target|orig|gold|correct|label|output|reference")

log = logging.getLogger(__name__)


def find_answers(documents: list["OwnDocument"], file: UserFile) -> None:
    """Note which column gives the right order, and name any other that looks as if it did."""
    for document in documents:
        take_closing_answer(document)
    sample = [document for document in documents if len(document.sentences) > 1][:ROWS_SAMPLED]
    if not sample or has_a_shuffled_copy(sample[0].row):
        return
    counts = Counter(name for document in sample for name in order_columns(document))
    orders = [name for name, count in counts.items() if 2 * count > len(sample)]
    has_rows = not any(document.columns for document in sample)
    answer = next((name for name in ANSWER_COLUMNS if name in orders and has_rows), None)
    if answer:
        log.info("The right order of %s is in `%s`, as indices from first to last.", file, answer)
    for document in documents:
        document.answer = answer
    names = gathered(sample[0].row)
    for name in () if answer or "optimal" in names or "position" in names else names:
        if name in ANSWER_COLUMNS or name in orders:
            log.warning(
                "Warning: `%s` in %s looks like an answer, but the sentences are taken to be in "
                "their right order. If they are not, give %s.",
                *(name, file, "an `answer` of their indices" if has_rows else "a `position`"),
            )


def take_closing_answer(document: "OwnDocument") -> None:
    """An exercise in a text file may end in a line such as "Answer: BCA"."""
    last = document.sentences[-1] if document.sentences and not document.row else ""
    if re.match(r"(?i)answer|ans\b|solution", last) and as_indices(last):
        document.row = {"answer": document.sentences.pop()}


def has_a_shuffled_copy(row: dict[str, Any]) -> bool:
    """If so, the text is in its right order, and any indices count the copy."""
    is_copy = re.compile("shuf|scrambl|jumbl").match
    cells = (str(cell) for name, cell in row.items() if is_copy(name) and as_indices(cell) is None)
    # A copy is text or a list of texts, and no flag, seed or date.
    copies = [
        cell for cell in cells if re.search(r"[^\W\d]{2}", cell) and re.search(r"[ \[]", cell)
    ]
    return bool(copies) and ("sentences" in row or ("text" in row and "shuf_sents" not in row))


def numbers_of(document: "OwnDocument") -> list[int]:
    """Return the index by which an answer names each sentence: its label's, or its place."""
    return label_indices(document.sentences) or document.as_given([*range(len(document.sentences))])


def order_columns(document: "OwnDocument") -> Iterator[str]:
    for name, cell in (document.columns or gathered(document.row)).items():
        order = answer_in(cell, document, name in ANSWER_COLUMNS or bool(RIGHT.search(name)))
        if order and (order != sorted(order) or name in ANSWER_COLUMNS):
            yield name


def answer_in(cell: Any, document: "OwnDocument", may_be_text: bool = True) -> list[int] | None:
    slots = numbers_of(document)
    if (indices := as_indices(cell)) is not None:
        for start in (0, 1):
            kept = [index - start for index in indices if index - start in slots]
            if sorted(kept) == sorted(slots) and (
                is_permutation(indices) or len(kept) == len(indices)
            ):
                return list(map(slots.index, kept))
    elif may_be_text:
        with suppress(InputError):
            written = cell_sentences(cell, "sentences", document.place)
            if sorted(written) == sorted(document.sentences):
                return match(written, document.sentences)
    return None


def gold_indices(document: "OwnDocument") -> list[int]:
    """Return the sentences' indices in the right order."""
    is_rebart = "shuf_sents" in document.row and not has_a_shuffled_copy(document.row)
    answer = document.answer or ("orig_sents" if is_rebart else None)
    if not answer or (len(document.sentences) < 2 and answer != "orig_sents"):
        return list(range(len(document.sentences)))
    if (order := answer_in(gathered(document.row).get(answer), document)) is None:
        raise InputError(
            f"{document.place}: `{answer}` must list each of the {len(document.sentences)} "
            "sentences, or their indices, once. Correct it."
        )
    return order


def match(texts: list[str], units: list[str]) -> list[int]:
    """Return the index of each text among `units`, using each unit once."""
    places = defaultdict(list)
    for index, unit in reversed(list(enumerate(units))):
        places[unit].append(index)
    return [places[text].pop() for text in texts]
