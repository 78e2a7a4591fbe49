"""The four terms of an objective, as the kernels take them."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from sentorder.decoding.checks import as_floats, as_square, check_weights

MAX_UNITS = 300
NO_MATRIX, NO_VECTOR = np.empty((0, 0)), np.empty(0)
FORBIDDEN = "the -inf weights forbid every order"


class TermArrays(NamedTuple):
    """An absent term is an empty array."""

    precedence: np.ndarray
    adjacency: np.ndarray
    first: np.ndarray
    last: np.ndarray

    def check_values(self) -> None:
        for name, weights in zip(self._fields, self, strict=True):
            check_weights(weights, name)


def as_terms(
    precedence: ArrayLike | None = None,
    adjacency: ArrayLike | None = None,
    first: ArrayLike | None = None,
    last: ArrayLike | None = None,
) -> TermArrays:
    """Check the shapes. The kernels check the values, which is faster."""
    terms = TermArrays(
        NO_MATRIX if precedence is None else as_square(precedence, "precedence"),
        NO_MATRIX if adjacency is None else as_square(adjacency, "adjacency"),
        NO_VECTOR if first is None else as_vector(first, "first"),
        NO_VECTOR if last is None else as_vector(last, "last"),
    )
    sizes = {len(term) for term in terms if term is not NO_MATRIX and term is not NO_VECTOR}
    if not sizes:
        raise ValueError("no terms: give at least one of precedence, adjacency, first and last")
    if len(sizes) > 1:
        given = zip(TermArrays._fields, terms, (precedence, adjacency, first, last), strict=True)
        shapes = ", ".join(f"{name} {term.shape}" for name, term, raw in given if raw is not None)
        raise ValueError(f"the terms' shapes do not match: {shapes}")
    if (size := sizes.pop()) > MAX_UNITS:
        raise ValueError(f"{size} units are more than the limit of {MAX_UNITS}")
    return terms


def as_vector(values: ArrayLike, name: str) -> np.ndarray:
    vector = as_floats(values, name)
    if vector.ndim != 1:
        raise ValueError(f"{name} must have one weight a unit, but its shape is {vector.shape}")
    return vector
