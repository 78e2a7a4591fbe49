"""The sentences in one cell of a table, or one value of JSON."""

import ast
import json
import re
import reprlib
from contextlib import suppress
from typing import Any

from sentorder.support.errors import InputError
from sentorder.support.limits import check_length
from sentorder.text.endings import is_finished
from sentorder.text.prose import sentences_of, stripped

STEP_GAP = re.compile(r"(?:[,;][ \t]*\r?\n|\n[,;]|(?<=[.?!])[,;]\Z)[\s,;]*")


def cell_sentences(cell: Any, source: str, place: str, language: str = "en") -> list[str]:
    return stripped(cell_units(cell, source, place, language))


def cell_units(cell: Any, source: str, place: str, language: str = "en") -> list[str]:
    """Return the sentences, and the empty items of a list too, since indices count those."""
    if not isinstance(cell, str):
        return texts([] if cell is None else cell, place)
    check_length(len(cell), place)
    # Tables hold a list as pandas or JSON writes it, or a sentence a line.
    if re.fullmatch(r"""\[\s*(["'].*["'],?\s*)?\]""", cell.strip(), re.DOTALL):
        return texts(written_list(cell.strip(), place), place)
    if steps := joined_steps(cell):
        return checked(steps, place)
    if source == "sentences" and "\n" in cell.strip():
        return checked(cell.split("\n"), place)
    return sentences_of("".join(checked([cell], place)), language, place)


def joined_steps(cell: str) -> list[str] | None:
    """Exports such as wikiHow's put a comma and a line end between steps."""
    steps = stripped(STEP_GAP.split(cell))
    follows_a_stop = any(map(is_finished, steps[:-1]))
    are_lines = all("\n" not in step and not step[0].islower() for step in steps)
    return steps if len(steps) > 1 and (follows_a_stop or are_lines) else None


def written_list(cell: str, place: str) -> Any:
    with suppress(ValueError, RecursionError):
        return json.loads(cell)
    with suppress(SyntaxError, ValueError, RecursionError, MemoryError):
        # NumPy writes no commas, and Python would join such strings into one.
        if str(sentences := ast.literal_eval(cell)).replace(" ", "") == cell.replace(" ", ""):
            return sentences
    raise InputError(
        f"{place}: the list of sentences is not as JSON or Python writes one. Use JSON."
    )


def checked(sentences: Any, place: str) -> list[str]:
    return stripped(texts(sentences, place))


def texts(sentences: Any, place: str) -> list[str]:
    if not isinstance(sentences, list) or not all(isinstance(s, str) for s in sentences):
        raise InputError(
            f"{place}: expected text or a list of texts, not {reprlib.repr(sentences):.60}. "
            "Correct it."
        )
    if any(re.search("[\ud800-\udfff]", sentence) for sentence in sentences):
        raise InputError(f"{place}: a \\u escape holds half a character. Remove it.")
    return [sentence.strip() for sentence in sentences]
