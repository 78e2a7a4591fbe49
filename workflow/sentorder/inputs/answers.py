"""Parse orders as people and programs write them, and name the columns that hold orders.

An answer is the gold order as the user's file gives it, in a column or on a line such as
"Answer: BCA".
"""

import re
from collections import defaultdict
from typing import Any

from sentorder.text.indices import normalize_indices

ANSWER_COLUMNS = (
    "orig_sents",
    "gold",
    "answer",
    "answers",
    "solution",
    "gold_order",
    "correct_order",
    "right_order",
    "true_order",
    "answer_order",
)
PREDICTION_COLUMNS = (
    "order",
    "prediction",
    "predictions",
    "predicted",
    "pred",
    "predicted_order",
    "pred_order",
)
REPLY_COLUMNS = ("reply", "response", "output", "completion")  # a chat model's whole answer
LABEL_COLUMNS = ("label", "labels", "target", "targets", "truth", "true", "reference")
ORDER_COLUMNS = (*ANSWER_COLUMNS, *PREDICTION_COLUMNS, *LABEL_COLUMNS)

# A column name that ends in a number: "answer_2" gives the groups "answer" and "2".
NUMBERED_COLUMN_PATTERN = re.compile(r"(\D+?)_?(\d{1,3})")
# The special tokens that a generator leaves in its output.
SPECIAL_TOKEN_PATTERN = re.compile(r"(?i)<eos>|</?s>|<pad>")
# The prefix of a line that holds an order, such as "Q7) Answer: ". All its parts are optional, so
# it can match the empty string.
QUESTION_PREFIX_PATTERN = re.compile(
    r"""^
    (?: q?(\d+)[.:)]\s+             # group 1: a question number, as in "7. " or "Q7) "
      | (\S+)\t (?!.*\t) (?=.{3})   # group 2: an id, the line's only tab, and 3 or more characters
    )?
    (?: (?:answer|ans|solution) \s*[:.=-]\s* )?  # a word such as "Answer:"
    """,
    re.IGNORECASE | re.VERBOSE,
)
# One character that may separate indices: a space, comma, semicolon, bracket, quote, arrow or dash.
SEPARATOR = r"""[\s,;\[\]()'"<>→-]"""
# Numbers and separators only: "2 0 1", "[2, 0, 1]", or Re-BART's "<S2> <S0> <S1>".
NUMBER_ORDER_PATTERN = re.compile(rf"{SEPARATOR}*(?:[Ss]?\d{{1,9}}(?!\d){SEPARATOR}*)+")
# From 2 to 26 letters and separators only: "C A B", "(c)-(a)-(b)" or "CAB".
LETTER_ORDER_PATTERN = re.compile(rf"{SEPARATOR}*(?:[A-Za-z]{SEPARATOR}*){{2,26}}")
# A minus sign, as in "[-1, 0]". The dash in "2-1" is a separator.
NEGATIVE_NUMBER_PATTERN = re.compile(r"(^|[\s,\[])-\d")
# What may separate two indices in prose: closing brackets or emphasis, then punctuation, "and" or
# "then", then opening brackets or emphasis. For example, ", then " or ")** -> **(".
PROSE_SEPARATOR = r"""[\])>*_"'`]*(?:[\s,;>=→\u2013\u2014-]|\b(?:and|then)\b)+[\[(<*_"'`]*"""
# An order inside prose, which must not be part of a longer word or of a decimal number.
ORDER_IN_PROSE_PATTERN = re.compile(
    rf"""(?<![\w.])
    (?: [Ss]?\d{{1,3}}(?:{PROSE_SEPARATOR}[Ss]?\d{{1,3}}\b)+  # 2, 1 and 3
      | [A-Z](?:{PROSE_SEPARATOR}[A-Z]\b)+                    # B, then A
      | [A-Z]{{2,26}}                                         # BAC
      | \d{{2,9}} )                                           # 213
    (?!\w|\.\d)""",
    re.VERBOSE,
)
# Words that may interrupt an order: a parenthesis with a word of four letters or more, such as
# "(the opening)", or the noun in "sentence 2" and "step #3".
ASIDE_PATTERN = re.compile(
    r"(?i)\([^()]*[a-z]{4}[^()]*\)|\b(sentence|step|paragraph) #?(?=\w{1,3}\b)"
)
# The words that introduce an answer: "Answer:", "**Final answer** -" or "The correct order is".
ANSWER_PREFIX_PATTERN = re.compile(
    r"(?i)\W*(?:(?:the|correct|right|final|proper|original|true|logical|gold|sentence)[ _])*"
    r"(?:(?:answer|ans|solution|order|ordering|sequence|arrangement|key)\b ?)+"
    r"(?:is\b|[*_ ]*[:.=\u2013\u2014-])?"
)
# Three letters in a row that are not ASCII capitals: part of a word, and not labels such as "BCA".
WORD_PATTERN = re.compile(r"[^\W\d_A-Z]{3}")
MAX_ORDER_CHARACTERS = 10_000
# A line with no prefix such as "Answer:" must be shorter than this to count as an answer.
BARE_ANSWER_LENGTH_LIMIT = 80


def parse_indices(value: Any) -> list[int] | None:
    """Parse a value that is only an order, and return None for any other value.

    It accepts `[2, 0, 1]`, `2 0 1`, `2-0-1`, `312`, `<S2> <S0> <S1> <eos>`, `C A B` and `RPQ`.
    Numbers are returned as written, so they may count from 0 or from 1. Letters count from 0.
    """
    text = SPECIAL_TOKEN_PATTERN.sub("", str(value)).strip()
    if len(text) > MAX_ORDER_CHARACTERS:
        return None
    text = QUESTION_PREFIX_PATTERN.sub("", normalize_indices(text))
    if LETTER_ORDER_PATTERN.fullmatch(text):
        return parse_letters(text)
    if not NUMBER_ORDER_PATTERN.fullmatch(text) or NEGATIVE_NUMBER_PATTERN.search(text):
        return None
    numbers = re.findall(r"\d+", text)
    if len(numbers) == 1:
        digits = list(map(int, numbers[0]))
        if is_permutation(digits):
            return digits
    return list(map(int, numbers))


def count_indices(value: Any) -> int:
    """Return the length of the order that a value holds, or 0 if it is not an order."""
    return len(parse_indices(value) or ())


def find_order(value: Any) -> list[int] | None:
    """Return the order in a text that may have words around it, as in "It is 2, 1, 3.".

    Permutations are preferred to other runs of indices. Return None if there is no order, or if
    there are several different ones.
    """
    indices = parse_indices(value)
    if indices is not None:
        return indices
    text = str(value)
    if len(text) > MAX_ORDER_CHARACTERS:
        return None
    text = QUESTION_PREFIX_PATTERN.sub("", normalize_indices(text))
    orders = set(map(tuple, find_index_runs(text)))
    permutations = {order for order in orders if is_permutation(list(order))}
    if permutations:
        orders = permutations
    return list(orders.pop()) if len(orders) == 1 else None


def find_index_runs(text: str) -> list[list[int]]:
    """Return each run of two or more indices in a text, such as "2, then 1", from first to last."""
    runs = []
    for run in ORDER_IN_PROSE_PATTERN.findall(ASIDE_PATTERN.sub(" ", text)):
        numbers_and_capitals = re.findall(r"\d+|\b[A-Z]+\b", run)
        indices = parse_indices(" ".join(numbers_and_capitals))
        if indices and len(indices) > 1:
            runs.append(indices)
    return runs


def parse_question_id(line: str) -> str:
    """Return the question number or id that stands before an order, or an empty string."""
    prefix = QUESTION_PREFIX_PATTERN.match(line)
    return (prefix[1] or prefix[2] or "") if prefix else ""


def is_answer_line(line: str, closes_exercise: bool = False) -> bool:
    """Return whether a line is meant to give the gold order, even if it cannot be parsed.

    `closes_exercise` means that the line follows an exercise's labeled units. Less evidence is
    needed there, and a short line that holds a permutation counts even without "Answer:".
    """
    prefix = ANSWER_PREFIX_PATTERN.match(line)
    if not prefix:
        if not closes_exercise:
            return False
        order = find_order(line)
        return order is not None and is_permutation(order) and len(line) < BARE_ANSWER_LENGTH_LIMIT
    rest = ASIDE_PATTERN.sub("", line[prefix.end() :])
    rest = re.sub(r"\b(and|then)\b", "", rest)
    # "Order:" announces an answer, whereas "Order" may be the first word of a sentence.
    last_prefix_character = prefix[0].rstrip()[-1]
    has_punctuation = not last_prefix_character.isalpha()
    if parse_indices(rest):
        return True
    if closes_exercise:
        return has_punctuation or bool(find_order(rest))
    if WORD_PATTERN.search(rest):
        return False
    return bool(find_order(rest) or (has_punctuation and rest.strip()))


def parse_answer(cell: Any) -> list[int] | None:
    """Return the order in a cell or line, after any prefix such as "Answer:", or None if none."""
    prefix = ANSWER_PREFIX_PATTERN.match(cell) if isinstance(cell, str) else None
    if prefix:
        return find_order(cell[prefix.end() :].strip(" .*_"))
    return find_order(cell)


def parse_letters(text: str) -> list[int] | None:
    """Convert letter labels to indices from 0: "C A B" and "RPQ" both give [2, 0, 1].

    Index 0 is A, or P if no letter comes before P. Letters with no separator between them may be an
    ordinary word, so they give None unless they are a permutation of consecutive letters from index
    0. Capitals may also start at index 1, as "DBC" does, because an exercise may fix A as the
    opening.
    """
    letters = re.findall("[A-Z]", text.upper())
    first_letter = "P" if min(letters) >= "P" else "A"
    indices = [ord(letter) - ord(first_letter) for letter in letters]
    if not re.search("[A-Za-z]{2}", text):
        return indices
    starts = (0, 1) if text.isupper() else (0,)
    allowed_runs = [list(range(start, start + len(indices))) for start in starts]
    return indices if sorted(indices) in allowed_runs else None


def is_permutation(indices: list[int]) -> bool:
    """Return whether the indices are a permutation of 0 to n - 1, or of 1 to n."""
    return sorted(indices) in (list(range(len(indices))), list(range(1, len(indices) + 1)))


def merge_numbered_columns(row: dict[str, Any]) -> dict[str, Any]:
    """Return the row with an extra cell for each series of columns such as answer_0, answer_1.

    That cell, here `answer`, joins the series with spaces. It never replaces an existing cell.
    """
    series = defaultdict(list)
    for name, cell in row.items():
        if match := NUMBERED_COLUMN_PATTERN.fullmatch(name):
            text = "" if cell is None else str(cell).strip()
            series[match[1]].append((int(match[2]), text))
    merged_cells = {}
    for name, cells in series.items():
        merged_cells[name] = " ".join(text for _, text in sorted(cells)).strip()
    return merged_cells | row
