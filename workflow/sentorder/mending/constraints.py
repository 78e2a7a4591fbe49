"""What a user knows of an order, as pairs of units that may not be turned round."""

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
    first: int | None = None
    last: int | None = None
    before: Sequence[Sequence[int]] = ()  # (i, j): i comes anywhere before j
    keep: Sequence[int] = ()  # these stay in this relative order

    def __post_init__(self) -> None:
        for name in ("first", "last"):
            given = getattr(self, name)
            object.__setattr__(self, name, None if is_missing(given) else index_or_same(given))
        pairs = () if is_missing(self.before) else self.before
        kept = () if is_missing(self.keep) else self.keep
        try:
            if any(isinstance(each, str) for each in (pairs, kept, *pairs)):
                raise TypeError("text is no list")
            before = tuple((index_or_same(i), index_or_same(j)) for i, j in pairs)
            object.__setattr__(self, "before", before)
            object.__setattr__(self, "keep", tuple(map(index_or_same, kept)))
        except (TypeError, ValueError) as error:
            raise InputError(
                "`before` takes pairs of indices and `keep` indices, as [(3, 0)] and [1, 4, 5]."
            ) from error

    @property
    def named(self) -> list[Any]:
        ends = [end for end in (self.first, self.last) if end is not None]
        return [*ends, *(unit for pair in self.before for unit in pair), *self.keep]

    def renumbered(self, number: Callable[[int], int]) -> "Constraints":
        first, last = (end if end is None else number(end) for end in (self.first, self.last))
        before = [list(map(number, pair)) for pair in self.before]
        return Constraints(first, last, before, list(map(number, self.keep)))

    def pairs(self, size: int) -> Iterator[tuple[int, int, str]]:
        """Yield each unit that must precede another, and the constraint that says so."""
        for unit in range(size):
            if self.first is not None and unit != self.first:
                yield self.first, unit, "first"
            if self.last is not None and unit != self.last:
                yield unit, self.last, "last"
        yield from ((i, j, "before") for i, j in self.before)
        yield from ((i, j, "keep") for i, j in pairwise(self.keep))

    def check(self, size: int, place: str, base: int = 0) -> None:
        """Refuse what no order satisfies. The message counts units from `base`."""
        for unit in self.named:
            is_index = as_index(unit) is not None
            if not is_index or not 0 <= unit < size:
                raise InputError(
                    f"{place}: a constraint names unit {unit + base if is_index else repr(unit)}, "
                    f"and there are {size}, counted from {base}. Correct it."
                )
        graph: TopologicalSorter[int] = TopologicalSorter()
        reasons = {(i, j): reason for i, j, reason in self.pairs(size)}
        for i, j in reasons:
            graph.add(j, i)
        try:
            graph.prepare()
        except CycleError as error:
            steps = pairwise(error.args[1])
            cycle = ", ".join(f"{i + base} before {j + base} ({reasons[i, j]})" for i, j in steps)
            raise InputError(
                f"{place}: the constraints make a cycle: {cycle}. Drop one of them."
            ) from None

    def check_as_given(self, size: int, place: str) -> None:
        for i, j, reason in self.pairs(size):
            if i > j:
                raise InputError(f"{place}: the order as given breaks `{reason}`. Correct either.")

    def forbidden(self, size: int) -> np.ndarray:
        """`[j, i]` says that j may not come before i. All that follows is there, for the solver."""
        earlier = np.zeros((size, size), bool)
        for i, j, _ in self.pairs(size):
            earlier[i, j] = True
        for via in range(size if earlier.any() else 0):
            earlier |= np.outer(earlier[:, via], earlier[via])
        return earlier.T


def index_or_same(value: Any) -> Any:
    """Return a value as an index or, if it is none, as it is, for `check` to name."""
    index = as_index(value)
    return value if index is None else index
