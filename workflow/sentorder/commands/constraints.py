"""Constraints from flags, which count from 1."""

import re
from itertools import pairwise

from sentorder.mending.constraints import Constraints
from sentorder.support.errors import InputError
from sentorder.text.indices import as_index


def from_flags(
    first: int | None, last: int | None, before: list[str], keep: list[str]
) -> Constraints:
    pairs = [numbers(pair, "--before") for pair in before]
    if any(len(pair) != 2 for pair in pairs):
        raise InputError("--before takes two numbers, as in --before 4,1. Repeat it for more.")
    kept, *others = [numbers(run, "--keep") for run in keep] or [[]]
    pairs += [list(pair) for run in others for pair in pairwise(run)]
    return Constraints(first, last, pairs, kept).renumbered(lambda number: number - 1)


def numbers(written: str, flag: str) -> list[int]:
    indices = [as_index(part) for part in re.split(r"[,:<\s]+", written.strip())]
    if None in indices:
        raise InputError(f"{flag} takes numbers with commas between, not '{written}'. Write 4,1.")
    return [index for index in indices if index is not None]
