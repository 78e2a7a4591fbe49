"""One call for every decoder of precedence probabilities."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from sentorder.decoding.checks import as_square, deadline_of, refuse_where, whole_number
from sentorder.decoding.order.terms import MAX_UNITS
from sentorder.decoding.pairwise.approx import approx
from sentorder.decoding.pairwise.atsp import atsp, ensemble
from sentorder.decoding.pairwise.lop import lop
from sentorder.decoding.pairwise.problem import Problem
from sentorder.decoding.pairwise.toposort import toposort
from sentorder.decoding.result import Result

DECODERS: dict[str, Callable[[Problem], Result]] = {
    "toposort": toposort,
    "approx": approx,
    "atsp": atsp,
    "ensemble": ensemble,
    "lop": lop,
}


def decode(
    p: ArrayLike,
    decoder: str = "ensemble",
    *,
    keys: Sequence[Any] | None = None,
    asked: ArrayLike | None = None,
    exact_up_to: int = 10,
    time_limit: float | None = None,
) -> Result:
    """Order up to 300 units, where `p[i, j]` is the probability that i comes before j.

    The diagonal is ignored. `keys` gives each unit a sortable identity, such as its text, that
    breaks ties; without it only the score is sure to survive a renumbering. `toposort` alone
    follows the numbering: it ignores `keys`, and reads `p[i, j]` for i < j, or else where the
    mask `asked` is true. `ensemble` is `atsp` up to `exact_up_to` units and `approx` above.
    """
    if decoder not in DECODERS:
        raise ValueError(f"unknown decoder {decoder!r}: use one of {', '.join(DECODERS)}")
    deadline_of(time_limit)
    matrix = as_probabilities(p)
    mask = None if asked is None else as_mask(asked, len(matrix))
    problem = Problem(matrix, mask, whole_number(exact_up_to, "exact_up_to", 0), time_limit)
    if keys is None:
        return DECODERS[decoder](problem)
    units = sorted_by_key(keys, len(matrix))
    if decoder == "toposort":
        return toposort(problem)
    result = DECODERS[decoder](replace(problem, p=matrix[np.ix_(units, units)], asked=None))
    return replace(result, order=[units[i] for i in result.order])


def as_probabilities(p: ArrayLike) -> np.ndarray:
    matrix = as_square(p, "p").copy()
    if len(matrix) > MAX_UNITS:
        raise ValueError(f"{len(matrix)} units are more than the limit of {MAX_UNITS}")
    np.fill_diagonal(matrix, 0)
    rule = "a probability lies between 0 and 1 (pass logits through a sigmoid)"
    refuse_where(~((matrix >= 0) & (matrix <= 1)), matrix, "p", rule)
    return matrix


def as_mask(asked: ArrayLike, size: int) -> np.ndarray:
    mask = as_square(asked, "asked") != 0
    if len(mask) != size:
        raise ValueError(f"asked has shape {mask.shape}, but p has {size} units")
    np.fill_diagonal(mask, False)
    return mask


def sorted_by_key(keys: Sequence[Any], size: int) -> list[int]:
    listed = list(keys)
    if len(listed) != size:
        raise ValueError(f"there are {len(listed)} keys for {size} units")
    try:
        return sorted(range(size), key=listed.__getitem__)
    except TypeError as error:
        raise ValueError(f"keys must be sortable, like strings or numbers: {error}") from error
