"""The results that decoders return."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Result:
    """An order or a path of units, with its score and what is proved about it.

    `order` lists the indices of the units, first to last. `score` is the decoder's objective, and
    higher is better. `optimal` is True only if the order is proved best. No order scores above
    `score + gap`, and `gap` is None if no such bound is known. `timed_out` is True if the time
    limit ended the search.
    """

    order: list[int]
    score: float
    optimal: bool
    gap: float | None = None
    timed_out: bool = False


@dataclass(frozen=True)
class SampledResult(Result):
    """The result of color-coding, which is probably optimal but is never proved to be."""

    failure_bound: float = 1.0  # an upper bound on the probability that a better path was missed
    colors: int = 0  # the number of colors in each coloring
    history: tuple[float, ...] = ()  # the best score after each run
