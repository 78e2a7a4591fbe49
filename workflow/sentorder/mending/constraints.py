"""Constraints on an order, which reduce to pairs of units where one must precede the other."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise
from typing import Any

import numpy as np

from sentorder.support.errors import InputError
from sentorder.text.indices import as_index, is_missing


@dataclass(frozen=True)
class Constraints:
    """What is already known about the order of one document.

    All values are indices into the document's sentences, counted from 0. `first` and `last` are the
    sentences that must come first and last. `before` lists pairs (i, j), where i must come anywhere
    before j. `keep` lists sentences that must appear in that order, possibly with others between.

    Values may come straight from a table: 2.0 is read as 2, and None or NaN as no constraint.
    """

    first: int | None = None
    last: int | None = None
    before: Sequence[Sequence[int]] = ()
    keep: Sequence[int] = ()

    def __post_init__(self) -> None:
        for name in ("first", "last"):
            value = getattr(self, name)
            object.__setattr__(self, name, None if is_missing(value) else coerce_index(value))
        pairs = () if is_missing(self.before) else self.before
        keep = () if is_missing(self.keep) else self.keep
        try:
            if any(isinstance(value, str) for value in (pairs, keep, *pairs)):
                raise TypeError("a string is not a list of indices")
            before = tuple((coerce_index(i), coerce_index(j)) for i, j in pairs)
            object.__setattr__(self, "before", before)
            object.__setattr__(self, "keep", tuple(map(coerce_index, keep)))
        except (TypeError, ValueError) as error:
            raise InputError(
                "`before` takes pairs of indices, such as [(3, 0)], and `keep` takes indices, such "
                "as [1, 4, 5]."
            ) from error

    @property
    def named(self) -> list[Any]:
        """Every unit that a constraint mentions. It is empty if there are no constraints."""
        ends = [end for end in (self.first, self.last) if end is not None]
        paired_units = [unit for pair in self.before for unit in pair]
        return [*ends, *paired_units, *self.keep]

    def renumbered(self, number: Callable[[int], int]) -> "Constraints":
        """Return the same constraints with each index i replaced by `number(i)`."""
        first = None if self.first is None else number(self.first)
        last = None if self.last is None else number(self.last)
        before = [list(map(number, pair)) for pair in self.before]
        return Constraints(first, last, before, list(map(number, self.keep)))

    def pairs(self, size: int) -> Iterator[tuple[int, int, str]]:
        """Yield (i, j, name) wherever the constraint `name` puts i before j, among `size` units."""
        for unit in range(size):
            if self.first is not None and unit != self.first:
                yield self.first, unit, "first"
            if self.last is not None and unit != self.last:
                yield unit, self.last, "last"
        yield from ((i, j, "before") for i, j in self.before)
        yield from ((i, j, "keep") for i, j in pairwise(self.keep))

    def check(self, size: int, place: str, base: int = 0) -> None:
        """Raise an error if no order of `size` units satisfies the constraints.

        The message starts with `place`, and numbers the units from `base`.
        """
        for unit in self.named:
            is_index = as_index(unit) is not None
            if not is_index or not 0 <= unit < size:
                label = unit + base if is_index else repr(unit)
                raise InputError(
                    f"{place}: a constraint names unit {label}, but there are {size} units, "
                    f"counted from {base}. Correct it."
                )
        graph: TopologicalSorter[int] = TopologicalSorter()
        names = {(i, j): name for i, j, name in self.pairs(size)}
        for i, j in names:
            graph.add(j, i)
        try:
            graph.prepare()
        except CycleError as error:
            edges = pairwise(error.args[1])
            cycle = ", ".join(f"{i + base} before {j + base} ({names[i, j]})" for i, j in edges)
            raise InputError(
                f"{place}: the constraints make a cycle: {cycle}. Drop one of them."
            ) from None

    def check_current_order(self, size: int, place: str) -> None:
        """Raise an error if the units' current order, 0 to `size` - 1, violates a constraint."""
        for i, j, name in self.pairs(size):
            if i > j:
                raise InputError(
                    f"{place}: the current order violates `{name}`. Correct the order or the "
                    "constraint."
                )

    def forbidden(self, size: int) -> np.ndarray:
        """Return a (size, size) boolean matrix in which `[j, i]` means that j may not precede i.

        It includes the pairs that the constraints only imply (their transitive closure).
        """
        precedes = np.zeros((size, size), bool)
        for i, j, _ in self.pairs(size):
            precedes[i, j] = True
        if precedes.any():
            for via in range(size):
                precedes |= np.outer(precedes[:, via], precedes[via])
        return precedes.T


def coerce_index(value: Any) -> Any:
    """Convert a value to an index, or return it unchanged for `Constraints.check` to report."""
    index = as_index(value)
    return value if index is None else index
