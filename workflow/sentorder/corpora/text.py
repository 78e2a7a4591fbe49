"""Bytes to text, and text to sentences."""

import logging
import re
from collections.abc import Iterable

import charset_normalizer

from sentorder.corpora.sentences import segment
from sentorder.errors import InputError

ENCODINGS = {"utf_16": "UTF-16", "cp1252": "Windows-1252"}

log = logging.getLogger(__name__)


def decode_text(content: bytes, name: object, encoding: str | None = None) -> str:
    if encoding:
        try:
            return content.decode(encoding).removeprefix("\ufeff")
        except (LookupError, UnicodeError) as error:
            raise InputError(
                f"Cannot read {name} as {encoding}: {error}. Name its real encoding."
            ) from error
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
    match = charset_normalizer.from_bytes(
        content, cp_isolation=[*ENCODINGS], threshold=float("inf"), preemptive_behaviour=False
    ).best()
    if not match:
        raise InputError(
            f"{name} is not UTF-8, UTF-16 or Windows-1252 text: see line {line}. Save it as UTF-8."
        )
    log.warning(
        "Warning: %s is not UTF-8 at line %d, so all of it was read as %s. If that is wrong, "
        "save it as UTF-8, or name its encoding with --encoding.",
        *(name, line, ENCODINGS[match.encoding]),
    )
    return str(match)


def lines_of(text: str) -> list[str]:
    # str.splitlines would also break at form feeds and Unicode separators inside a sentence.
    return re.split(r"\r\n|\r|\n", text)


def tidy(sentences: Iterable[str]) -> list[str]:
    """Collapse white space, and leave out what is then empty."""
    return [" ".join(words) for sentence in sentences if (words := sentence.split())]


def split_sentences(text: str, language: str = "en") -> list[str]:
    return tidy(segment(" ".join(text.split()), language))
