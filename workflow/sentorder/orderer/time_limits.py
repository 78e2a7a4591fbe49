"""How long the search for each document's order may take."""

from collections import defaultdict
from typing import Literal

import numpy as np

from sentorder.decoding.batch import best_order_batch
from sentorder.decoding.result import Result

DEFAULT_SECONDS = 10.0
# On text with more units than this, the default time is too short for the exact search to improve
# on the order that local search finds at once.
MAX_UNITS_FOR_DEFAULT = 100
LONG_DOCUMENT_SECONDS = 1.0

TimeLimit = float | Literal["auto"] | None  # in seconds, and None is no limit


def seconds_for(size: int, time_limit: TimeLimit) -> float | None:
    """Return the time limit for a document of `size` units, which decides it if it is "auto"."""
    if time_limit != "auto":
        return time_limit
    return DEFAULT_SECONDS if size <= MAX_UNITS_FOR_DEFAULT else LONG_DOCUMENT_SECONDS


def decode_batch(
    objectives: list[dict[str, np.ndarray]], time_limit: TimeLimit
) -> dict[int, Result]:
    """Return the best order for each objective, by its index, each within its own time limit."""
    indices_by_seconds = defaultdict(list)
    for index, terms in enumerate(objectives):
        indices_by_seconds[seconds_for(len(terms["precedence"]), time_limit)].append(index)
    results: dict[int, Result] = {}
    for seconds, indices in indices_by_seconds.items():
        batch = best_order_batch([objectives[index] for index in indices], seconds)
        results.update(zip(indices, batch, strict=True))
    return results
