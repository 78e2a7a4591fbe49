"""A table with no header, whose rows are documents: which of its cells are not sentences."""

import logging
import re
from typing import Any

from sentorder.inputs.answers import as_indices, is_permutation
from sentorder.support.errors import InputError
from sentorder.support.limits import MAX_SUMMARY_SENTENCES, check_document
from sentorder.text.endings import is_finished
from sentorder.text.prose import stripped

TOKEN = re.compile(r"[!-~]*[A-Za-z0-9]")

log = logging.getLogger(__name__)


def wordy(cells: list[str]) -> list[str]:
    return [cell for cell in cells if not TOKEN.fullmatch(cell) and as_indices(cell) is None]


def named_cells(lines: list[tuple[str, dict[int, str]]], file: object) -> list[tuple[str, Any]]:
    """Sentences may have an id before them, an answer after them, and labels on either side."""
    places, rows = [place for place, _ in lines], [stripped(row.values()) for _, row in lines]
    while len(rows) > 1 and len(rows[0]) == 1 and not is_finished(rows[0][0]):  # a title
        del places[0], rows[0]
    for place, cells in zip(places, rows, strict=True):
        check_document(cells, place, 2 + MAX_SUMMARY_SENTENCES)
    named: list[dict[str, str]] = [{} for _ in rows]
    for cells, row in zip(rows, named, strict=True):
        indices = as_indices(cells[-1]) or []
        size = len(wordy(cells))
        lacks_a_sentence = len(indices) > size and is_permutation(indices)
        if size > 1 and (len(indices) == size or lacks_a_sentence):
            row["answer"] = cells.pop()
    for end in (0, -1):
        taken = 0
        while all(len(cells) > 1 and TOKEN.fullmatch(cells[end]) for cells in rows):
            taken += 1
            column, name = [cells.pop(end) for cells in rows], column_at(end, taken)
            check_not_sentences(column, rows, f"{file}: {name}")
            if not end and "id" not in named[0] and len(set(column)) == len(column):
                named = [row | {"id": cell} for row, cell in zip(named, column, strict=True)]
            else:
                log.warning("Warning: %s: %s holds no ids or sentences: not used.", file, name)
    return [
        (place, {f"sentence_{n}": cell for n, cell in enumerate([*cells, "", ""], 1)} | row)
        for place, cells, row in zip(places, rows, named, strict=True)
    ]


def column_at(end: int, count: int) -> str:
    if count == 1:
        return "the last column" if end else "the first column (column 1)"
    return f"column {count}" + " from the end" * bool(end)


def check_not_sentences(column: list[str], rows: list[list[str]], place: str) -> None:
    """A word such as "Stir" may be a step. One that repeats, among whole sentences, is a label."""
    if any(re.search(r"[\d_]", cell) for cell in column):
        return
    is_label = len(set(column)) < len(column) or not any(cell.istitle() for cell in column)
    if not is_label or not all(is_finished(cell) for cells in rows for cell in wordy(cells)):
        raise InputError(
            f"{place} has single words, such as '{column[0][:30]}', which may be ids, labels or "
            "sentences. Add a header that says: id, sentence1, sentence2 and so on."
        )
