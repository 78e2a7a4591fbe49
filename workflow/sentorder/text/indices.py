"""Indices as programs and spreadsheets write them: 2, 2.0, "2" and 2E+00 are all 2."""

import math
import re
from numbers import Real

NUMBER = re.compile(r"[+-]?\d{1,18}(?:\.\d*)?(?:[eE][+-]?\d{1,2})?")
FLOAT_IN_TEXT = re.compile(r"(?<![\w.])\d{1,9}(?:(?:\.\d+)?[eE][+-]?\d\d?|\.\d+)(?!\w|\.\d)")


def as_number(value: object) -> float | None:
    """Return a finite number that is given as one or as text, and None for any other value."""
    if isinstance(value, str):
        return float(value) if NUMBER.fullmatch(value.strip()) else None
    is_number = isinstance(value, Real) and not isinstance(value, bool)
    return float(value) if is_number and abs(value) < 1e18 else None  # type: ignore[arg-type]


def as_index(value: object) -> int | None:
    """Return a whole number, however it is written, and None for any other value."""
    number = as_number(value)
    return int(number) if number is not None and number.is_integer() else None


def with_plain_indices(text: str) -> str:
    """Rewrite each whole number that is written as a float, such as 2.000e+00, as an integer."""

    def plain(found: re.Match[str]) -> str:
        index = as_index(found[0])
        return found[0] if index is None else str(index)

    return FLOAT_IN_TEXT.sub(plain, text)


def is_missing(value: object) -> bool:
    """Say whether a value is an empty cell: None, NaN, or the text that exports write for one."""
    if isinstance(value, str):
        return value.strip().lower() in ("", "nan", "na", "n/a", "null", "none")
    return value is None or (isinstance(value, float) and math.isnan(value))
