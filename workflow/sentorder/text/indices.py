"""Parse indices as programs and spreadsheets write them: 2, 2.0, "2" and 2E+00 are all 2."""

import math
import re
from numbers import Real

# A decimal number with an optional sign and exponent: "2", "-2.", "2.50", "2E+00".
NUMBER_PATTERN = re.compile(r"[+-]?\d{1,18}(?:\.\d*)?(?:[eE][+-]?\d{1,2})?")
# A number with a fraction or an exponent, inside a longer text: "2.0", "2e+00". It must not be
# part of a word or of a dotted number, such as "v2.0" or "1.2.0".
FLOAT_IN_TEXT_PATTERN = re.compile(
    r"(?<![\w.])\d{1,9}(?:(?:\.\d+)?[eE][+-]?\d\d?|\.\d+)(?!\w|\.\d)"
)


def as_number(value: object) -> float | None:
    """Convert a finite number, or a string that holds one, to a float. Otherwise return None.

    Booleans give None, and so do numbers written with more than 18 digits before the point.
    """
    if isinstance(value, str):
        return float(value) if NUMBER_PATTERN.fullmatch(value.strip()) else None
    is_number = isinstance(value, Real) and not isinstance(value, bool)
    return float(value) if is_number and abs(value) < 1e18 else None  # type: ignore[arg-type]


def as_index(value: object) -> int | None:
    """Convert a whole number, however it is written, to an int. Otherwise return None."""
    number = as_number(value)
    return int(number) if number is not None and number.is_integer() else None


def normalize_indices(text: str) -> str:
    """Rewrite each whole number that is written as a float, such as 2.000e+00, as an integer."""

    def to_integer(match: re.Match[str]) -> str:
        index = as_index(match[0])
        return match[0] if index is None else str(index)

    return FLOAT_IN_TEXT_PATTERN.sub(to_integer, text)


def is_missing(value: object) -> bool:
    """Return whether a value is an empty cell: None, NaN, or a string such as "", "NA", "null"."""
    if isinstance(value, str):
        return value.strip().lower() in ("", "nan", "na", "n/a", "null", "none")
    return value is None or (isinstance(value, float) and math.isnan(value))
