"""Checks of the arguments that decoders share."""

import math
import time
from numbers import Real
from typing import Any

import numpy as np


def as_floats(values: Any, name: str) -> np.ndarray:
    try:
        array = np.asarray(values, dtype=np.float64, order="C")
    except (TypeError, ValueError) as error:
        raise ValueError(f"{name} must be a rectangular array of numbers: {error}") from error
    # A read-only array would make Numba compile every kernel a second time.
    return array if array.flags.writeable else array.copy()


def as_square(values: Any, name: str) -> np.ndarray:
    matrix = as_floats(values, name)
    if matrix.shape == (0,):
        return matrix.reshape(0, 0)
    if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1]:
        raise ValueError(f"{name} must be a square matrix, but its shape is {matrix.shape}")
    return matrix


def refuse_where(faulty: np.ndarray, values: np.ndarray, name: str, rule: str) -> None:
    if faulty.any():
        place = tuple(np.argwhere(faulty)[0].tolist())
        found = "NaN" if np.isnan(values[place]) else values[place]
        raise ValueError(f"{name}{list(place)} is {found}, but {rule}")


def check_weights(weights: np.ndarray, name: str) -> None:
    faulty = ~(weights < np.inf)
    if weights.ndim == 2:
        np.fill_diagonal(faulty, False)
    refuse_where(faulty, weights, name, "a weight must be finite, or -inf to forbid")


def whole_number(value: Any, name: str, least: int) -> int:
    if not isinstance(value, (int, np.integer)) or value < least:
        raise ValueError(f"{name} must be a whole number of at least {least}, not {value!r}")
    return int(value)


def deadline_of(time_limit: float | None) -> float:
    """Return the reading of `time.perf_counter` at which to stop."""
    if time_limit is None:
        return math.inf
    if not isinstance(time_limit, Real) or not time_limit >= 0:
        raise ValueError(f"time_limit must be None or a number of seconds, not {time_limit!r}")
    return time.perf_counter() + time_limit
