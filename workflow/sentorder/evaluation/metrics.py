"""Metrics of orders. Each is a sum of per-document numerators over a sum of denominators."""

from bisect import bisect_left
from collections.abc import Hashable, Iterable, Sequence
from itertools import combinations

import numpy as np

WINDOWS = (1, 2, 3)
METRICS = (
    *("pmr", "acc", "tau", "rouge_s", "lcs", "first", "last"),
    *(f"window_{width}" for width in WINDOWS),
    "acc_macro",
)


def evaluate(
    orders: Iterable[Sequence[Hashable]], gold: Iterable[Sequence[Hashable]] | None = None
) -> dict[str, float]:
    """Compare each order with its gold order, which is 0..n-1 unless given.

    All metrics are percentages but `tau`. `pmr`, `tau`, `first`, `last` and `acc_macro` are means
    over documents, and the others are pooled over sentences or pairs. Documents of fewer than two
    sentences are left out and counted as `skipped`.
    """
    predicted = [list(order) for order in orders]
    truths = [range(len(order)) for order in predicted] if gold is None else list(gold)
    if len(truths) != len(predicted):
        raise ValueError(f"there are {len(predicted)} orders but {len(truths)} gold orders")
    ranked = [ranks(*pair, n) for n, pair in enumerate(zip(predicted, truths, strict=True))]
    counted = [fractions(order) for order in ranked if len(order) > 1]
    if not counted:
        raise ValueError("there is no document of two or more sentences to evaluate")
    values = dict(zip(METRICS, pooled(np.array(counted)).tolist(), strict=True))
    return values | {"documents": len(counted), "skipped": len(ranked) - len(counted)}


def ranks(order: Sequence[Hashable], gold: Sequence[Hashable], number: int) -> list[int]:
    position = {unit: rank for rank, unit in enumerate(gold)}
    if len(position) < len(gold):
        raise ValueError(f"gold order {number} repeats a unit: give indices, not text")
    if len(order) != len(gold) or set(order) != set(position):
        raise ValueError(f"order {number} is not a permutation of its gold order's units")
    return [position[unit] for unit in order]


def fractions(order: Sequence[int]) -> np.ndarray:
    """Return the numerators and the denominators of METRICS, for gold positions in some order."""
    n = len(order)
    pairs = n * (n - 1) // 2
    kept = sum(a < b for a, b in combinations(order, 2))
    moved = [abs(position - gold) for position, gold in enumerate(order)]
    in_place = moved.count(0)
    parts = {
        "pmr": (100 * (in_place == n), 1),
        "acc": (100 * in_place, n),
        "tau": (2 * kept / pairs - 1, 1),
        "rouge_s": (100 * kept, pairs),
        "lcs": (100 * longest_increasing(order), n),
        "first": (100 * (moved[0] == 0), 1),
        "last": (100 * (moved[-1] == 0), 1),
        **{f"window_{w}": (100 * sum(by <= w for by in moved), n) for w in WINDOWS},
        "acc_macro": (100 * in_place / n, 1),
    }
    return np.array([parts[metric] for metric in METRICS], float).T


def pooled(documents: np.ndarray) -> np.ndarray:
    """Return METRICS from the `fractions` of several documents."""
    numerators, denominators = documents.sum(axis=0)
    return numerators / denominators


def longest_increasing(order: Sequence[int]) -> int:
    tails: list[int] = []
    for value in order:
        place = bisect_left(tails, value)
        tails[place : place + 1] = [value]
    return len(tails)
