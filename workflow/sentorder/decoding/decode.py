"""The common entry point of the decoders that take precedence probabilities."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pkgutil import resolve_name
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from sentorder.decoding.checks import as_integer, as_square, deadline_of, raise_if_invalid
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

    The diagonal of `p` is ignored. `decoder` is one of `toposort`, `approx`, `atsp`, `ensemble`,
    `lop` and `joint`. After `time_limit` seconds, a search returns its best order so far.

    `keys` gives each unit a sortable identity, such as its text, that is used to break ties.
    Without it, renumbering the units keeps the score but may change which tied order is returned.

    `toposort` is the only decoder that depends on the numbering, and it ignores `keys`. It reads
    `p[i, j]` where the boolean mask `asked` is true, which by default is for i < j.

    `ensemble` uses `atsp` for up to `exact_up_to` units, and `approx` for more.

    Only `joint` accepts `adjacency`, `first` and `last`, which mean the same as in `best_order`.
    It maximizes their sum plus `precedence_weight` times half of the objective of `lop`.
    """
    if decoder not in DECODERS:
        raise ValueError(f"unknown decoder {decoder!r}: use one of {', '.join(DECODERS)}")
    deadline_of(time_limit)  # only to validate it
    matrix = as_probabilities(p)
    mask = None if asked is None else as_mask(asked, len(matrix))
    raw_terms = {"adjacency": adjacency, "first": first, "last": last}
    arrays = as_terms(matrix, **raw_terms)
    terms = {name: getattr(arrays, name) for name, raw in raw_terms.items() if raw is not None}
    if terms and decoder != "joint":
        raise ValueError(f"{decoder} does not read {' or '.join(terms)}: use decoder='joint'")
    if not 0 <= precedence_weight < np.inf:
        raise ValueError(f"precedence_weight must be 0 or more, not {precedence_weight!r}")
    exact_up_to = as_integer(exact_up_to, "exact_up_to", 0)
    problem = Problem(matrix, mask, exact_up_to, time_limit, precedence_weight, terms)
    return run_decoder(decoder, problem, keys)


def run_decoder(decoder: str, problem: Problem, keys: Sequence[Any] | None) -> Result:
    """Run the named decoder on a validated problem, and return its result in the same numbering.

    If there are keys, every decoder but `toposort` sees the units sorted by key.
    """
    units = None if keys is None else argsort_keys(keys, len(problem.p))
    if units is None or decoder == "toposort":
        return DECODERS[decoder](problem)
    result = DECODERS[decoder](problem.renumbered(np.array(units, int)))
    return replace(result, order=[units[i] for i in result.order])


def as_probabilities(p: ArrayLike) -> np.ndarray:
    """Return a copy of `p` with a zero diagonal, after checking that it holds probabilities."""
    matrix = as_square(p, "p").copy()
    np.fill_diagonal(matrix, 0)
    is_probability = (matrix >= 0) & (matrix <= 1)
    rule = "a probability must be between 0 and 1 (pass logits through a sigmoid)"
    raise_if_invalid(~is_probability, matrix, "p", rule)
    return matrix


def as_mask(asked: ArrayLike, size: int) -> np.ndarray:
    """Return `asked` as a boolean matrix of shape (size, size) with a False diagonal."""
    mask = as_square(asked, "asked") != 0
    if len(mask) != size:
        raise ValueError(f"asked has shape {mask.shape}, but p has {size} units")
    np.fill_diagonal(mask, False)
    return mask


def argsort_keys(keys: Sequence[Any], size: int) -> list[int]:
    """Return the indices that sort the keys, after checking that there is one key per unit."""
    key_list = list(keys)
    if len(key_list) != size:
        raise ValueError(f"there are {len(key_list)} keys for {size} units")
    try:
        return sorted(range(size), key=key_list.__getitem__)
    except TypeError as error:
        raise ValueError(f"keys must be sortable, like strings or numbers: {error}") from error
