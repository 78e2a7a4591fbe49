"""The four terms of an ordering objective, in the form that the kernels take."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from sentorder.decoding.checks import as_floats, as_square, check_weights

MAX_UNITS = 300
ABSENT_MATRIX = np.empty((0, 0))
ABSENT_VECTOR = np.empty(0)
NO_ORDER_MESSAGE = "the -inf weights forbid every order"


class TermArrays(NamedTuple):
    """The terms of `best_order` as float64 arrays. An absent term is an empty array."""

    precedence: np.ndarray
    adjacency: np.ndarray
    first: np.ndarray
    last: np.ndarray

    def check_values(self) -> None:
        """Raise a ValueError that names the first weight that is NaN or +inf, if there is one."""
        for name, weights in zip(self._fields, self, strict=True):
            check_weights(weights, name)


def as_terms(
    precedence: ArrayLike | None = None,
    adjacency: ArrayLike | None = None,
    first: ArrayLike | None = None,
    last: ArrayLike | None = None,
) -> TermArrays:
    """Convert the terms to arrays and check their shapes.

    Their values are not checked here, because `make_costs` does that faster.
    """
    terms = TermArrays(
        ABSENT_MATRIX if precedence is None else as_square(precedence, "precedence"),
        ABSENT_MATRIX if adjacency is None else as_square(adjacency, "adjacency"),
        ABSENT_VECTOR if first is None else as_vector(first, "first"),
        ABSENT_VECTOR if last is None else as_vector(last, "last"),
    )
    sizes = {len(term) for term in terms if term is not ABSENT_MATRIX and term is not ABSENT_VECTOR}
    if not sizes:
        raise ValueError("no terms: give at least one of precedence, adjacency, first and last")
    if len(sizes) > 1:
        arguments = (precedence, adjacency, first, last)
        shapes = [
            f"{name} {term.shape}"
            for name, term, argument in zip(TermArrays._fields, terms, arguments, strict=True)
            if argument is not None
        ]
        raise ValueError(f"the terms' shapes do not match: {', '.join(shapes)}")
    size = sizes.pop()
    if size > MAX_UNITS:
        raise ValueError(f"{size} units are more than the limit of {MAX_UNITS}")
    return terms


def as_vector(values: ArrayLike, name: str) -> np.ndarray:
    """Return the values as a one-dimensional float64 array."""
    vector = as_floats(values, name)
    if vector.ndim != 1:
        raise ValueError(f"{name} must have one weight per unit, but its shape is {vector.shape}")
    return vector
