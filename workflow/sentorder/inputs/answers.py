"""Orders as people write them down, and the columns that give a document's right order."""

import re
from collections import defaultdict
from typing import Any

from sentorder.text.indices import with_plain_indices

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
LABEL_COLUMNS = ("label", "labels", "target", "targets", "truth", "true", "reference")
ORDER_COLUMNS = (*ANSWER_COLUMNS, *PREDICTION_COLUMNS, *LABEL_COLUMNS)
NUMBERED = re.compile(r"(\D+?)_?(\d{1,3})")
NOISE = re.compile(r"(?i)<eos>|</?s>|<pad>")
# What may stand before an order: "7.", "Q7)", an id and a tab, "Answer:".
QUESTION = re.compile(
    r"(?i)^(?:q?(\d+)[.:)]\s+|(\S+)\t(?!.*\t)(?=.{3}))?(?:(?:answer|ans|solution)\s*[:.=-]\s*)?"
)
SEPARATORS = r"""[\s,;\[\]()'"<>→-]"""
# An index is a number, Re-BART's <S2>, or a letter.
WRITTEN = re.compile(rf"{SEPARATORS}*(?:[Ss]?\d{{1,9}}(?!\d){SEPARATORS}*)+")
LETTERS = re.compile(rf"{SEPARATORS}*(?:[A-Za-z]{SEPARATORS}*){{2,26}}")
# In a line of words, an order is a run of numbers or of capitals, or one word of either.
BETWEEN = r"""[\])>*_"'`]*(?:[\s,;>=→\u2013\u2014-]|\b(?:and|then)\b)+[\[(<*_"'`]*"""
RUN = re.compile(
    rf"""(?<![\w.])(?:[Ss]?\d{{1,3}}(?:{BETWEEN}[Ss]?\d{{1,3}}\b)+ | [A-Z](?:{BETWEEN}[A-Z]\b)+
    | [A-Z]{{2,26}} | \d{{2,9}})(?!\w|\.\d)""",
    re.VERBOSE,
)
ASIDE = re.compile(r"(?i)\([^()]*[a-z]{4}[^()]*\)|\b(sentence|step|paragraph) #?(?=\w{1,3}\b)")
ANSWER_WORDS = (
    r"(?i)\W*(?:(?:the|correct|right|final|proper|original|true|logical|gold|sentence)[ _])*"
    r"(?:(?:answer|ans|solution|order|ordering|sequence|arrangement|key)\b ?)+"
)
ANSWER_OPENING = re.compile(rf"{ANSWER_WORDS}(?:is\b|[*_ ]*[:.=\u2013\u2014-])?")
LONGEST = 10_000


def as_indices(value: Any) -> list[int] | None:
    """Read `[2, 0, 1]`, `2 0 1`, `2-0-1`, `312`, `<S2> <S0> <S1> <eos>`, `C A B` or `RPQ`."""
    if len(text := NOISE.sub("", str(value)).strip()) > LONGEST:
        return None
    text = QUESTION.sub("", with_plain_indices(text))
    if LETTERS.fullmatch(text):
        return from_letters(text)
    if not WRITTEN.fullmatch(text) or re.search(r"(^|[\s,\[])-\d", text):
        return None
    numbers = re.findall(r"\d+", text)
    if len(numbers) == 1 and is_permutation(digits := list(map(int, numbers[0]))):
        return digits
    return list(map(int, numbers))


def order_in(value: Any) -> list[int] | None:
    """Read an order that words may surround, as in "It is 2, 1, 3.", if there is just one."""
    if (indices := as_indices(value)) is not None or len(text := str(value)) > LONGEST:
        return indices
    runs = RUN.findall(ASIDE.sub(" ", QUESTION.sub("", with_plain_indices(text))))
    found = [as_indices(" ".join(re.findall(r"\d+|\b[A-Z]+\b", run))) for run in runs]
    orders = {tuple(indices) for indices in found if indices and len(indices) > 1}
    orders = {order for order in orders if is_permutation(list(order))} or orders
    return list(orders.pop()) if len(orders) == 1 else None


def question_of(line: str) -> str:
    """Return the number or id that stands before an order."""
    found = QUESTION.match(line)
    return (found[1] or found[2] or "") if found else ""


def is_answer_line(line: str, closes_exercise: bool = False) -> bool:
    """Say whether a line means to give the right order, be it readable or not."""
    if not (opening := ANSWER_OPENING.match(line)):
        return closes_exercise and is_permutation(order_in(line) or [2]) and len(line) < 80
    rest = re.sub(r"\b(and|then)\b", "", ASIDE.sub("", line[opening.end() :]))
    has_words = re.search(r"[^\W\d_A-Z]{3}", rest)
    is_announced = not opening[0].rstrip()[-1].isalpha()
    if closes_exercise or as_indices(rest):
        return bool(is_announced or order_in(rest) or as_indices(rest))
    return not has_words and bool(order_in(rest) or (is_announced and rest.strip()))


def answer_of(cell: Any) -> list[int] | None:
    """Read a cell or a line that is known to be an answer."""
    opening = ANSWER_OPENING.match(cell) if isinstance(cell, str) else None
    return order_in(cell[opening.end() :].strip(" .*_") if opening else cell)


def from_letters(text: str) -> list[int] | None:
    letters = re.findall("[A-Z]", text.upper())
    start = ord("P" if min(letters) >= "P" else "A")
    indices = [ord(letter) - start for letter in letters]
    # Letters that touch are a word, unless they are the first few, of which A may be given.
    runs = [list(range(first, first + len(indices))) for first in range(1 + text.isupper())]
    return None if re.search("[A-Za-z]{2}", text) and sorted(indices) not in runs else indices


def is_permutation(indices: list[int]) -> bool:
    return sorted(indices) in (list(range(len(indices))), list(range(1, len(indices) + 1)))


def gathered(row: dict[str, Any]) -> dict[str, Any]:
    """Return the row with one more cell for each run of columns such as answer_0, answer_1."""
    runs = defaultdict(list)
    for name, cell in row.items():
        if numbered := NUMBERED.fullmatch(name):
            runs[numbered[1]].append((int(numbered[2]), "" if cell is None else str(cell).strip()))
    return {name: " ".join(c for _, c in sorted(run)).strip() for name, run in runs.items()} | row
