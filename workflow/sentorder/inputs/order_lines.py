"""Read a text file with one order per line, perhaps beside its gold order and under a header."""

import re
from collections.abc import Iterator

from sentorder.inputs.answers import (
    ANSWER_COLUMNS,
    LABEL_COLUMNS,
    count_indices,
    parse_answer,
    parse_indices,
)
from sentorder.inputs.columns import normalize_column_name
from sentorder.inputs.csv_rows import (
    BLANK_OR_FENCE_PATTERN,
    MAX_LINES_ABOVE_HEADER,
    Row,
    iter_lines,
)
from sentorder.inputs.file import UserFile
from sentorder.text.endings import has_sentence_ending

# Two sides with one to three bars between them. NSEG and its successors write `prediction|||gold`.
PAIR_PATTERN = re.compile(r"([^|]*)\|{1,3}([^|]*)")
# A sign of a header: a leading "#", a line of only punctuation, or a word that starts like
# "prediction", "gold" or "hypothesis".
HEADER_SIGN_PATTERN = re.compile(
    r"(?i)\A#|\A\W+\Z|"
    r"(?<![a-z])(pred|order|gold|output|answer|result|hyp|label|target|ref|permutation)"
)
# A word that names the gold side of a header such as "reference|||prediction".
GOLD_WORD_PATTERN = re.compile("|".join(["gold", "ref", "truth", *ANSWER_COLUMNS, *LABEL_COLUMNS]))
# A word from a generator's failed reply, such as "Sorry, I cannot order these".
APOLOGY_PATTERN = re.compile(r"(?i)\b(I|sorry|unable|cannot|not?)\b")
MAX_HEADER_WORDS = 10


def read_order_lines(file: UserFile) -> Iterator[Row]:
    """Yield a row for each non-blank line below any header.

    Its value is the line's text or, if the line holds a pair, a dict with `prediction` and `gold`.
    """
    lines = [(number, line.strip()) for number, line in enumerate(iter_lines(file), 1)]
    lines = [(number, line) for number, line in lines if not BLANK_OR_FENCE_PATTERN.fullmatch(line)]
    header_count = count_header_lines([line for _, line in lines[: MAX_LINES_ABOVE_HEADER + 1]])
    header = lines[header_count - 1][1] if header_count else ""
    left, right = split_pair(normalize_column_name(header))
    gold_is_first = GOLD_WORD_PATTERN.search(left) and right and not GOLD_WORD_PATTERN.search(right)
    for number, line in lines[header_count:]:
        if line == header:  # concatenated files repeat their header
            continue
        prediction, gold = split_pair(line)
        if gold_is_first:
            prediction, gold = gold, prediction
        has_gold = parse_indices(gold) and ("|||" in line or is_order_pair(line))
        value = {"prediction": prediction, "gold": gold} if has_gold else line
        yield Row(f"{file}, line {number}", number, value)


def split_pair(line: str) -> tuple[str, str]:
    """Return the two sides of a line that one to three bars divide, or else (line, "")."""
    pair = PAIR_PATTERN.fullmatch(line)
    return (pair[1], pair[2]) if pair else (line, "")


def count_header_lines(lines: list[str]) -> int:
    """Return how many leading lines are a title or a header. A failed prediction is neither."""
    for index, line in enumerate(lines):
        # In a file of pairs every data line has a gold order, so all above the first is header.
        if is_order_pair(line):
            return index
    count = next((index for index, line in enumerate(lines) if not is_header_line(line)), 0)
    return count if count and parse_answer(lines[count]) else 0


def is_order_pair(line: str) -> bool:
    """Return whether a line has an order on both sides of a bar, or on one side of "|||"."""
    is_order = [count_indices(side) > 1 for side in split_pair(line)]
    return all(is_order) or ("|||" in line and any(is_order))


def is_header_line(line: str) -> bool:
    """Return whether a line is a short title or header, and not an order or a failed reply."""
    if len(line.split()) > MAX_HEADER_WORDS or has_sentence_ending(line):
        return False
    if len(parse_answer(line) or ()) > 1:
        return False
    return bool(HEADER_SIGN_PATTERN.search(line)) and not APOLOGY_PATTERN.search(line)
