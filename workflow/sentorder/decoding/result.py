"""What every decoder returns."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Result:
    order: list[int]  # indices of the units, first to last
    score: float  # the decoder's objective; higher is better
    optimal: bool  # proved, and not merely likely
    gap: float | None = None  # no order scores above score + gap; None if there is no bound
    timed_out: bool = False


@dataclass(frozen=True)
class SampledResult(Result):
    """The result of color-coding, which is likely to be optimal and is never proved so."""

    failure_bound: float = 1.0  # the chance, at most, that a better path was missed
    colors: int = 0
    history: tuple[float, ...] = ()  # the best score after each run
