"""Name the cells of a table that has no header, and holds one document per row."""

import logging
import re

from sentorder.inputs.answers import is_permutation, parse_indices
from sentorder.support.errors import InputError
from sentorder.support.limits import MAX_SUMMARY_SENTENCES, check_document_size
from sentorder.text.endings import has_sentence_ending

# One word of printable ASCII that does not end in punctuation, such as "doc_7" or "train".
SINGLE_WORD_PATTERN = re.compile(r"[!-~]*[A-Za-z0-9]")
# List indices for the two ends of a row.
FIRST = 0
LAST = -1

log = logging.getLogger(__name__)


def sentence_like_cells(cells: list[str]) -> list[str]:
    """Return the cells that are neither a single word nor an order."""
    return [
        cell
        for cell in cells
        if not SINGLE_WORD_PATTERN.fullmatch(cell) and parse_indices(cell) is None
    ]


def count_title_rows(rows: list[list[str]]) -> int:
    """Count the leading rows that are one cell with no final punctuation, never the last row."""
    for index, cells in enumerate(rows[:-1]):
        if len(cells) != 1 or has_sentence_ending(cells[0]):
            return index
    return max(len(rows) - 1, 0)


def name_cells(rows: list[list[str]], places: list[str], file: object) -> list[dict[str, str]]:
    """Return each row as a dict with `sentence_1`, `sentence_2`, ... and perhaps `id` and `answer`.

    The sentences may have an id before them, an answer after them, and class labels on either
    side. Class labels are dropped with a warning. `rows` holds each row's non-empty cells, and is
    modified in place. `places` locates each row for messages.
    """
    for place, cells in zip(places, rows, strict=True):
        # The two extra cells are for an id and an answer.
        check_document_size(cells, place, 2 + MAX_SUMMARY_SENTENCES)
    extras = [{"answer": cells.pop()} if ends_with_answer(cells) else {} for cells in rows]
    for side in (FIRST, LAST):
        removed_count = 0
        while all(len(cells) > 1 and SINGLE_WORD_PATTERN.fullmatch(cells[side]) for cells in rows):
            removed_count += 1
            column = [cells.pop(side) for cells in rows]
            description = describe_column(side, removed_count)
            refuse_ambiguous_column(column, rows, f"{file}: {description}")
            if side == FIRST and "id" not in extras[0] and len(set(column)) == len(column):
                for extra, cell in zip(extras, column, strict=True):
                    extra["id"] = cell
            else:
                log.warning(
                    "Warning: %s: %s holds no ids or sentences: not used.", file, description
                )
    named_rows = []
    for cells, extra in zip(rows, extras, strict=True):
        # Numbered columns are recognized only if a row has at least two, so pad it.
        padded = [*cells, "", ""]
        sentences = {f"sentence_{number}": cell for number, cell in enumerate(padded, 1)}
        named_rows.append(sentences | extra)
    return named_rows


def ends_with_answer(cells: list[str]) -> bool:
    """Return whether a row's last cell orders its sentences, even if one of them is missing."""
    indices = parse_indices(cells[-1]) or []
    sentence_count = len(sentence_like_cells(cells))
    lacks_a_sentence = len(indices) > sentence_count and is_permutation(indices)
    return sentence_count > 1 and (len(indices) == sentence_count or lacks_a_sentence)


def describe_column(side: int, number: int) -> str:
    """Describe a column for a message, by its number from 1 at the `FIRST` or `LAST` side."""
    if side == FIRST:
        return "the first column (column 1)" if number == 1 else f"column {number}"
    return "the last column" if number == 1 else f"column {number} from the end"


def refuse_ambiguous_column(column: list[str], rows: list[list[str]], place: str) -> None:
    """Refuse a column of single words that could be sentences, as the step "Stir" could.

    Words with a digit or an underscore are ids. Words that repeat or are not capitalized are class
    labels, provided that the other cells, in `rows`, are whole sentences.
    """
    if any(re.search(r"[\d_]", cell) for cell in column):
        return
    are_class_labels = len(set(column)) < len(column) or not any(cell.istitle() for cell in column)
    other_cells = (cell for cells in rows for cell in sentence_like_cells(cells))
    if not are_class_labels or not all(map(has_sentence_ending, other_cells)):
        raise InputError(
            f"{place} has single words, such as '{column[0][:30]}', which may be ids, labels or "
            "sentences. Add a header that names the columns: id, sentence1, sentence2 and so on."
        )
