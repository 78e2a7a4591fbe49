"""What every decoder returns."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Result:
    order: list[int]  # indices of the units, first to last
    score: float  # the decoder's objective; higher is better
    optimal: bool  # proved, and not merely likely
    gap: float | None = None  # no order scores above score + gap; None if there is no bound
    timed_out: bool = False
