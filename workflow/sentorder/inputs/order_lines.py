"""A text file with an order on each line, perhaps beside its gold order and under a header."""

import re
from collections.abc import Iterator

from sentorder.inputs.answers import ANSWER_COLUMNS, LABEL_COLUMNS, answer_of, as_indices
from sentorder.inputs.columns import column_name
from sentorder.inputs.file import UserFile
from sentorder.inputs.tables import LINES_ABOVE_HEADER, NO_ROW, Row, lines_of
from sentorder.text.sentences import is_finished

BARS = "|||"  # NSEG and its heirs write `prediction|||gold`
HEADER_WORD = re.compile(
    r"(?i)\A#|(?<![a-z])(pred|order|gold|output|answer|result|hyp|label|target|ref|permutation)"
)
GOLD_WORD = re.compile("|".join(["gold", "ref", "truth", *ANSWER_COLUMNS, *LABEL_COLUMNS]))
APOLOGY = re.compile(r"(?i)\b(I|sorry|unable|cannot|not?)\b")
HEADER_WORDS = 10


def line_rows(file: UserFile) -> Iterator[Row]:
    """Yield each filled line below any header: as text, or as a prediction and its gold order."""
    lines = [(number, line.strip()) for number, line in enumerate(lines_of(file), 1)]
    lines = [(number, line) for number, line in lines if not NO_ROW.fullmatch(line)]
    above = header_length([line for _, line in lines[: LINES_ABOVE_HEADER + 1]])
    # The header may put the gold order first.
    left, bars, right = column_name(lines[above - 1][1] if above else "").partition(BARS)
    gold_is_first = bool(bars and GOLD_WORD.search(left) and not GOLD_WORD.search(right))
    for number, line in lines[above:]:
        prediction, bars, gold = line.partition(BARS)
        if gold_is_first:
            prediction, gold = gold, prediction
        has_gold = bars and as_indices(gold)
        yield (
            f"{file}, line {number}",
            {"prediction": prediction, "gold": gold} if has_gold else line,
        )


def header_length(lines: list[str]) -> int:
    """Return how many lines are a title or a header. A failed prediction is neither."""
    paired = [index for index, line in enumerate(lines) if is_pair(line)]
    if paired:
        return paired[0]  # every line of this form has a gold order
    count = next((index for index, line in enumerate(lines) if not is_header(line)), 0)
    return count if count and answer_of(lines[count]) else 0


def is_pair(line: str) -> bool:
    return BARS in line and any(len(as_indices(side) or ()) > 1 for side in line.split(BARS))


def is_header(line: str) -> bool:
    is_short = len(line.split()) <= HEADER_WORDS and not is_finished(line)
    is_order = len(answer_of(line) or ()) > 1
    return is_short and not is_order and bool(HEADER_WORD.search(line)) and not APOLOGY.search(line)
