"""Orders as people write them down, and the columns that give a document's right order."""

import re
from collections import defaultdict
from typing import Any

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
NUMBERED = re.compile(r"(\D+?)_?(\d{1,3})")
NOISE = re.compile(r"(?i)<eos>|</?s>|<pad>")
# What may stand before an order: "7.", "Q7)", an id and a tab, "Answer:".
QUESTION = re.compile(
    r"(?i)^(q?\d+[.:)]\s+|\S+\t(?!.*\t)(?=.{3}))?((answer|ans|solution)\s*[:.=-]\s*)?"
)
SEPARATORS = r"""[\s,;\[\]()'"<>→-]"""
# An index is a number, Re-BART's <S2>, or a letter.
WRITTEN = re.compile(rf"{SEPARATORS}*(?:[Ss]?\d{{1,9}}(?:\.0)?(?!\d){SEPARATORS}*)+")
LETTERS = re.compile(rf"{SEPARATORS}*(?:[A-Za-z]{SEPARATORS}*){{2,26}}")


def as_indices(value: Any) -> list[int] | None:
    """Read `[2, 0, 1]`, `2 0 1`, `2-0-1`, `312`, `<S2> <S0> <S1> <eos>`, `C A B` or `RPQ`."""
    if len(text := NOISE.sub("", str(value)).strip()) > 10_000:
        return None
    text = QUESTION.sub("", text)
    if LETTERS.fullmatch(text):
        return from_letters(text)
    if not WRITTEN.fullmatch(text) or re.search(r"(^|[\s,\[])-\d", text):
        return None
    numbers = re.findall(r"(\d+)(?:\.0)?", text)
    if len(numbers) == 1 and is_permutation(digits := list(map(int, numbers[0]))):
        return digits
    return list(map(int, numbers))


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
