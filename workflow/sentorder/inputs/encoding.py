"""Bytes to text, and back."""

import codecs
import logging
from typing import NamedTuple

from bs4.dammit import UnicodeDammit

from sentorder.support.errors import InputError

USUAL = ("utf-8", "windows-1252")

log = logging.getLogger(__name__)
logging.getLogger("bs4.dammit").setLevel(logging.ERROR)  # what it would warn of is refused here


class Decoded(NamedTuple):
    text: str  # with no byte-order mark
    encoding: str
    is_guess: bool


def decode(content: bytes, name: object, encoding: str | None = None) -> Decoded:
    """A byte-order mark decides, else `encoding`, else the first of the usual two that fits."""
    try:
        wanted = [codecs.lookup(encoding).name] if encoding else list(USUAL)
    except LookupError as error:
        raise InputError(f"Cannot read {name}: {error}. Name its real encoding.") from error
    found = UnicodeDammit(content, user_encodings=wanted)
    allowed = (found.detector.sniffed_encoding, *wanted)
    if not found.markup:
        return Decoded("", wanted[0], False)
    if found.original_encoding not in allowed or found.contains_replacement_characters:
        if encoding:
            raise InputError(f"Cannot read {name} as {encoding}. Name its real encoding.")
        raise InputError(
            f"{name} is not UTF-8, UTF-16 or Windows-1252 text: see line {odd_line(content)}. "
            "Save it as UTF-8."
        )
    if is_guess := not encoding and found.original_encoding == USUAL[1]:
        log.warning(
            "Warning: %s is not UTF-8 at line %d, so all of it was read as Windows-1252. If that "
            "is wrong, save it as UTF-8, or name its encoding with --encoding.",
            *(name, odd_line(content)),
        )
    return Decoded(found.unicode_markup or "", found.original_encoding or "", is_guess)


def decode_text(content: bytes, name: object, encoding: str | None = None) -> str:
    return decode(content, name, encoding).text


def odd_line(content: bytes) -> int:
    return content.decode("utf-8", "replace").partition("\ufffd")[0].count("\n") + 1
