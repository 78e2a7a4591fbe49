"""Bytes to text, and text to sentences."""

import re
from collections.abc import Iterable

import charset_normalizer
import sentencex

from sentorder.errors import InputError

ENCODINGS = ["utf_8", "utf_16", "cp1252"]


def decode_text(content: bytes, name: object, encoding: str | None = None) -> str:
    if encoding:
        try:
            return content.decode(encoding).removeprefix("\ufeff")
        except (LookupError, UnicodeError) as error:
            raise InputError(
                f"Cannot read {name} as {encoding}: {error}. Name its real encoding."
            ) from error
    matches = charset_normalizer.from_bytes(
        content, cp_isolation=ENCODINGS, threshold=float("inf"), preemptive_behaviour=False
    )
    if not matches:
        raise InputError(f"{name} is not UTF-8, UTF-16 or Windows-1252 text. Save it as UTF-8.")
    # The library's own ranking can read a dash in UTF-8 as three letters of Windows-1252.
    return str(min(matches, key=lambda match: match.encoding != "utf_8"))


def lines_of(text: str) -> list[str]:
    # str.splitlines would also break at form feeds and Unicode separators inside a sentence.
    return re.split(r"\r\n|\r|\n", text)


def tidy(sentences: Iterable[str]) -> list[str]:
    """Collapse white space, and leave out what is then empty."""
    return [" ".join(words) for sentence in sentences if (words := sentence.split())]


def split_sentences(text: str) -> list[str]:
    return tidy(sentencex.segment("en", " ".join(text.split())))
