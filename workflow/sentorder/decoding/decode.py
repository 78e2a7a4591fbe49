"""One call for every decoder of precedence probabilities."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pkgutil import resolve_name
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from sentorder.decoding.checks import as_square, deadline_of, refuse_where, whole_number
from sentorder.decoding.decoders import PAIRWISE
from sentorder.decoding.order.terms import as_terms
from sentorder.decoding.pairwise.problem import Problem
from sentorder.decoding.result import Result

DECODERS: dict[str, Callable[[Problem], Result]] = {
    name: resolve_name(function) for name, function in PAIRWISE.items()
}


def decode(
    p: ArrayLike,
    decoder: str = "ensemble",
    *,
    keys: Sequence[Any] | None = None,
    asked: ArrayLike | None = None,
    exact_up_to: int = 10,
    time_limit: float | None = None,
    adjacency: ArrayLike | None = None,
    first: ArrayLike | None = None,
    last: ArrayLike | None = None,
    precedence_weight: float = 1.0,
) -> Result:
    """Order up to 300 units, where `p[i, j]` is the probability that i comes before j.

    The diagonal is ignored. `keys` gives each unit a sortable identity, such as its text, that
    breaks ties; without it only the score is sure to survive a renumbering. `toposort` alone
    follows the numbering: it ignores `keys`, and reads `p[i, j]` for i < j, or else where the
    mask `asked` is true. `ensemble` is `atsp` up to `exact_up_to` units and `approx` above.
    `joint` adds the terms of `best_order` to half of `lop`'s objective times `precedence_weight`.
    """
    if decoder not in DECODERS:
        raise ValueError(f"unknown decoder {decoder!r}: use one of {', '.join(DECODERS)}")
    deadline_of(time_limit)
    matrix = as_probabilities(p)
    mask = None if asked is None else as_mask(asked, len(matrix))
    given = {"adjacency": adjacency, "first": first, "last": last}
    checked = as_terms(matrix, **given)
    terms = {name: getattr(checked, name) for name in given if given[name] is not None}
    if terms and decoder != "joint":
        raise ValueError(f"{decoder} does not read {' or '.join(terms)}: use decoder='joint'")
    if not 0 <= precedence_weight < np.inf:
        raise ValueError(f"precedence_weight must be 0 or more, not {precedence_weight!r}")
    threshold = whole_number(exact_up_to, "exact_up_to", 0)
    problem = Problem(matrix, mask, threshold, time_limit, precedence_weight, terms)
    return run(decoder, problem, keys)


def run(
    decoder: str, problem: Problem, keys: Sequence[Any] | None, solved: dict | None = None
) -> Result:
    """Decode a checked problem, with its units sorted by their keys if it has any.

    A caller that decodes one document many times may keep its answers in `solved`.
    """
    units = None if keys is None else sorted_by_key(keys, len(problem.p))
    if units is None or decoder == "toposort":
        return DECODERS[decoder](problem)
    problem, solved = problem.renumbered(np.array(units, int)), {} if solved is None else solved
    identity = decoder, problem.fingerprint()
    if identity not in solved:
        solved[identity] = DECODERS[decoder](problem)
    return replace(solved[identity], order=[units[i] for i in solved[identity].order])


def as_probabilities(p: ArrayLike) -> np.ndarray:
    matrix = as_square(p, "p").copy()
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
