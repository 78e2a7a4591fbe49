"""Extract the sentences from one cell of a table, or from one JSON value."""

import ast
import json
import re
import reprlib
from contextlib import suppress
from typing import Any

from sentorder.support.errors import InputError
from sentorder.support.limits import check_text_length
from sentorder.text.endings import has_sentence_ending
from sentorder.text.prose import split_prose, strip_and_drop_empty

# What separates steps in exports such as wikiHow's: a comma or semicolon just before or after a
# line break ("Mix.,\nBake."), or one that is left over after the last sentence ("Bake.,").
STEP_SEPARATOR_PATTERN = re.compile(r"(?:[,;][ \t]*\r?\n|\n[,;]|(?<=[.?!])[,;]\Z)[\s,;]*")
# A list of strings as JSON or Python writes it: ["Mix.", "Bake."], ['Mix.'] or [].
LIST_LITERAL_PATTERN = re.compile(r"""\[\s*(["'].*["'],?\s*)?\]""", re.DOTALL)
# Half of a UTF-16 surrogate pair, which a JSON escape can produce and UTF-8 cannot encode.
SURROGATE_PATTERN = re.compile("[\ud800-\udfff]")


def cell_sentences(cell: Any, column: str, place: str, language: str = "en") -> list[str]:
    """Return the non-empty sentences of a cell."""
    return strip_and_drop_empty(cell_units(cell, column, place, language))


def cell_units(cell: Any, column: str, place: str, language: str = "en") -> list[str]:
    """Return the sentences of a cell, keeping a list's empty items because indices count them.

    The cell may hold a list, a list written as text, steps, or prose. If `column` is "sentences",
    it may also hold one sentence per line.
    """
    if not isinstance(cell, str):
        return require_strings([] if cell is None else cell, place)
    check_text_length(len(cell), place)
    if LIST_LITERAL_PATTERN.fullmatch(cell.strip()):
        return require_strings(parse_list_literal(cell.strip(), place), place)
    if steps := split_steps(cell):
        return require_sentence_list(steps, place)
    if column == "sentences" and "\n" in cell.strip():
        return require_sentence_list(cell.split("\n"), place)
    (prose,) = require_strings([cell], place)
    return split_prose(prose, language, place)


def split_steps(cell: str) -> list[str] | None:
    """Split steps that are joined by a comma and a line break, or return None for other text."""
    steps = strip_and_drop_empty(STEP_SEPARATOR_PATTERN.split(cell))
    # Wrapped prose can also break after a comma, but it then continues in mid-sentence.
    splits_after_sentence = any(map(has_sentence_ending, steps[:-1]))
    are_whole_lines = all("\n" not in step and not step[0].islower() for step in steps)
    return steps if len(steps) > 1 and (splits_after_sentence or are_whole_lines) else None


def parse_list_literal(cell: str, place: str) -> Any:
    """Parse a list that is written in JSON or Python syntax."""
    with suppress(ValueError, RecursionError):
        return json.loads(cell)
    with suppress(SyntaxError, ValueError, RecursionError, MemoryError):
        sentences = ast.literal_eval(cell)
        # NumPy prints arrays without commas, and Python would concatenate those strings into one.
        # So accept only a list that prints back as it was written.
        if str(sentences).replace(" ", "") == cell.replace(" ", ""):
            return sentences
    raise InputError(f"{place}: the list of sentences is not in JSON or Python syntax. Use JSON.")


def require_sentence_list(value: Any, place: str) -> list[str]:
    """Check that a value is a list of strings, and return the non-empty ones, stripped."""
    return strip_and_drop_empty(require_strings(value, place))


def require_strings(value: Any, place: str) -> list[str]:
    """Check that a value is a list of valid Unicode strings, and return all of them, stripped."""
    if not isinstance(value, list) or not all(isinstance(item, str) for item in value):
        raise InputError(
            f"{place}: expected text or a list of texts, not {reprlib.repr(value):.60}. Correct it."
        )
    if any(SURROGATE_PATTERN.search(item) for item in value):
        raise InputError(f"{place}: a \\u escape holds half a character. Remove it.")
    return [item.strip() for item in value]
