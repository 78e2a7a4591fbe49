"""A text file with an order on each line, perhaps beside its gold order and under a header."""

import re
from collections.abc import Iterator

from sentorder.inputs.answers import ANSWER_COLUMNS, LABEL_COLUMNS, answer_of, as_indices
from sentorder.inputs.columns import column_name
from sentorder.inputs.file import UserFile
from sentorder.inputs.tables import LINES_ABOVE_HEADER, NO_ROW, Row, lines_of
from sentorder.text.endings import is_finished

# NSEG and its heirs write `prediction|||gold`.
PAIR = re.compile(r"([^|]*)\|{1,3}([^|]*)")
HEADER_WORD = re.compile(
    r"(?i)\A#|\A\W+\Z|(?<![a-z])(pred|order|gold|output|answer|result|hyp|label|target|ref|permutation)"
)
GOLD_WORD = re.compile("|".join(["gold", "ref", "truth", *ANSWER_COLUMNS, *LABEL_COLUMNS]))
APOLOGY = re.compile(r"(?i)\b(I|sorry|unable|cannot|not?)\b")
HEADER_WORDS = 10


def line_rows(file: UserFile) -> Iterator[Row]:
    """Yield each filled line below any header: as text, or as a prediction and its gold order."""
    lines = [(number, line.strip()) for number, line in enumerate(lines_of(file), 1)]
    lines = [(number, line) for number, line in lines if not NO_ROW.fullmatch(line)]
    above = header_length([line for _, line in lines[: LINES_ABOVE_HEADER + 1]])
    header = lines[above - 1][1] if above else ""
    left, right = sides_of(column_name(header))
    gold_is_first = bool(GOLD_WORD.search(left) and right and not GOLD_WORD.search(right))
    for number, line in lines[above:]:
        if line == header:  # files that were joined end to end
            continue
        prediction, gold = sides_of(line)[:: -1 if gold_is_first else 1]
        is_row = as_indices(gold) and ("|||" in line or is_pair(line))
        yield f"{file}, line {number}", {"prediction": prediction, "gold": gold} if is_row else line


def sides_of(line: str) -> tuple[str, ...]:
    pair = PAIR.fullmatch(line)
    return pair.groups() if pair else (line, "")


def header_length(lines: list[str]) -> int:
    """Return how many lines are a title or a header. A failed prediction is neither."""
    paired = [index for index, line in enumerate(lines) if is_pair(line)]
    if paired:
        return paired[0]  # every line of this form has a gold order
    count = next((index for index, line in enumerate(lines) if not is_header(line)), 0)
    return count if count and answer_of(lines[count]) else 0


def is_pair(line: str) -> bool:
    left, right = (len(as_indices(side) or ()) > 1 for side in sides_of(line))
    return (left and right) or ("|||" in line and (left or right))


def is_header(line: str) -> bool:
    is_short = len(line.split()) <= HEADER_WORDS and not is_finished(line)
    is_order = len(answer_of(line) or ()) > 1
    return is_short and not is_order and bool(HEADER_WORD.search(line)) and not APOLOGY.search(line)
