"""Detect the encoding of a file's bytes, and decode them."""

import codecs
import logging
from typing import NamedTuple

from bs4.dammit import UnicodeDammit

from sentorder.support.errors import InputError

FALLBACK_ENCODING = "windows-1252"
DEFAULT_ENCODINGS = ("utf-8", FALLBACK_ENCODING)

log = logging.getLogger(__name__)
# bs4 would warn about undecodable bytes, which `decode_bytes` reports as an error itself.
logging.getLogger("bs4.dammit").setLevel(logging.ERROR)


class DecodedText(NamedTuple):
    """A file's text and the encoding that it was read in."""

    text: str  # without a byte-order mark
    encoding: str
    is_guess: bool  # the bytes were not UTF-8, and Windows-1252 was assumed


def decode_bytes(content: bytes, name: object, encoding: str | None = None) -> DecodedText:
    """Decode by the byte-order mark, else by `encoding`, else as UTF-8 or else as Windows-1252.

    `name` identifies the file in messages.
    """
    try:
        candidates = [codecs.lookup(encoding).name] if encoding else list(DEFAULT_ENCODINGS)
    except LookupError as error:
        raise InputError(f"Cannot read {name}: {error}. Name its real encoding.") from error
    result = UnicodeDammit(content, user_encodings=candidates)
    # bs4 goes on to guess other encodings, and those guesses are not trusted.
    allowed_encodings = (result.detector.sniffed_encoding, *candidates)
    if not result.markup:
        return DecodedText("", candidates[0], False)
    if result.original_encoding not in allowed_encodings or result.contains_replacement_characters:
        if encoding:
            raise InputError(f"Cannot read {name} as {encoding}. Name its real encoding.")
        raise InputError(
            f"{name} is not UTF-8, UTF-16 or Windows-1252 text: see line "
            f"{first_non_utf8_line(content)}. Save it as UTF-8."
        )
    is_guess = not encoding and result.original_encoding == FALLBACK_ENCODING
    if is_guess:
        log.warning(
            "Warning: %s is not UTF-8 at line %d, so all of it was read as Windows-1252. If that "
            "is wrong, save it as UTF-8, or name its encoding with --encoding.",
            name,
            first_non_utf8_line(content),
        )
    return DecodedText(result.unicode_markup or "", result.original_encoding or "", is_guess)


def decode_text(content: bytes, name: object, encoding: str | None = None) -> str:
    """Decode as `decode_bytes` does, and return only the text."""
    return decode_bytes(content, name, encoding).text


def first_non_utf8_line(content: bytes) -> int:
    """Return the number, from 1, of the first line that is not valid UTF-8."""
    valid_prefix = content.decode("utf-8", "replace").partition("\ufffd")[0]
    return valid_prefix.count("\n") + 1
