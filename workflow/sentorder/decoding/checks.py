"""Validation of the arguments that decoders share. `name` is the argument's name in errors."""

import math
import time
from numbers import Real
from typing import Any

import numpy as np


def as_floats(values: Any, name: str) -> np.ndarray:
    """Return the values as a writable, C-contiguous float64 array, copying only if necessary."""
    try:
        array = np.asarray(values, dtype=np.float64, order="C")
    except (TypeError, ValueError) as error:
        raise ValueError(f"{name} must be a rectangular array of numbers: {error}") from error
    # A read-only array would make Numba compile every kernel a second time.
    return array if array.flags.writeable else array.copy()


def as_square(values: Any, name: str) -> np.ndarray:
    """Return the values as a square float64 matrix. An empty list gives shape (0, 0)."""
    matrix = as_floats(values, name)
    if matrix.shape == (0,):
        return matrix.reshape(0, 0)
    if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1]:
        raise ValueError(f"{name} must be a square matrix, but its shape is {matrix.shape}")
    return matrix


def raise_if_invalid(is_invalid: np.ndarray, values: np.ndarray, name: str, rule: str) -> None:
    """Raise a ValueError that shows the first entry marked in `is_invalid`, and the rule broken."""
    if is_invalid.any():
        index = tuple(np.argwhere(is_invalid)[0].tolist())
        value = "NaN" if np.isnan(values[index]) else values[index]
        raise ValueError(f"{name}{list(index)} is {value}, but {rule}")


def check_weights(weights: np.ndarray, name: str) -> None:
    """Raise a ValueError if a weight is NaN or +inf. A matrix's diagonal is ignored."""
    is_invalid = ~(weights < np.inf)
    if weights.ndim == 2:
        np.fill_diagonal(is_invalid, False)
    raise_if_invalid(is_invalid, weights, name, "a weight must be finite, or -inf to forbid")


def as_integer(value: Any, name: str, minimum: int) -> int:
    """Return the value as an int, after checking that it is an integer of at least `minimum`."""
    if not isinstance(value, (int, np.integer)) or value < minimum:
        raise ValueError(f"{name} must be a whole number of at least {minimum}, not {value!r}")
    return int(value)


def deadline_of(time_limit: float | None) -> float:
    """Return the value of `time.perf_counter` at which to stop; infinity if there is no limit."""
    if time_limit is None:
        return math.inf
    if not isinstance(time_limit, Real) or not time_limit >= 0:
        raise ValueError(f"time_limit must be None or a number of seconds, not {time_limit!r}")
    return time.perf_counter() + time_limit
