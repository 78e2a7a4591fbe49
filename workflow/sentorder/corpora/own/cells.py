"""The sentences in one cell of a table, or one value of JSON."""

import ast
import json
import re
from contextlib import suppress
from typing import Any

from sentorder.corpora.own import plain
from sentorder.errors import InputError


def cell_sentences(cell: Any, source: str, place: str) -> list[str]:
    if not isinstance(cell, str):
        return checked([] if cell is None else cell, place)
    # Tables hold a list as pandas or JSON writes it, or a sentence a line.
    if re.fullmatch(r"""\[\s*(["'].*["'],?\s*)?\]""", cell.strip(), re.DOTALL):
        return checked(written_list(cell.strip(), place), place)
    if source == "sentences" and "\n" in cell.strip():
        return checked(cell.split("\n"), place)
    return plain.sentences_of("".join(checked([cell], place)))


def written_list(cell: str, place: str) -> Any:
    with suppress(ValueError):
        return json.loads(cell)
    with suppress(SyntaxError, ValueError):
        # NumPy writes no commas, and Python would join such strings into one.
        if str(sentences := ast.literal_eval(cell)).replace(" ", "") == cell.replace(" ", ""):
            return sentences
    raise InputError(
        f"{place}: the list of sentences is not as JSON or Python writes one. Use JSON."
    )


def checked(sentences: Any, place: str) -> list[str]:
    if not isinstance(sentences, list) or not all(isinstance(s, str) for s in sentences):
        raise InputError(
            f"{place}: expected text or a list of texts, not {sentences!r:.60}. Correct it."
        )
    if any(re.search("[\ud800-\udfff]", sentence) for sentence in sentences):
        raise InputError(f"{place}: a \\u escape holds half a character. Remove it.")
    return plain.stripped(sentences)
