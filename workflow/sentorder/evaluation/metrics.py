"""Metrics of predicted orders.

Every metric is a sum of per-document numerators divided by a sum of per-document denominators.
These "fractions" are computed once, and reused for any subset or resample of the documents.
"""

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
    """Compare predicted orders with gold orders, and return each metric by name.

    `orders` has a sequence for each document, which lists its units from first to last. `gold`
    lists the same units in their correct order, and is 0 to n - 1 by default. Units may be any
    hashable values that are distinct within a document.

    These metrics are means over documents: `pmr` (perfect match ratio), `tau` (Kendall's tau),
    `first` and `last` (that unit is correct), and `acc_macro`. These are pooled over all units or
    pairs: `acc` (units in their gold position), `window_1` to `window_3` (units within that
    distance of it), `rouge_s` (pairs in the correct order) and `lcs` (longest common subsequence).
    All but `tau` are percentages.

    `documents` counts the documents that were measured. Those with fewer than two units are left
    out, and counted as `skipped`.
    """
    predicted_orders = [list(order) for order in orders]
    gold_orders = [range(len(order)) for order in predicted_orders] if gold is None else list(gold)
    if len(gold_orders) != len(predicted_orders):
        raise ValueError(
            f"there are {len(predicted_orders)} orders but {len(gold_orders)} gold orders"
        )
    position_lists = [
        to_gold_positions(order, gold_order, index)
        for index, (order, gold_order) in enumerate(zip(predicted_orders, gold_orders, strict=True))
    ]
    fractions = [metric_fractions(order) for order in position_lists if len(order) > 1]
    if not fractions:
        raise ValueError("there is no document of two or more sentences to evaluate")
    values = dict(zip(METRICS, pool_fractions(np.array(fractions)).tolist(), strict=True))
    return values | {"documents": len(fractions), "skipped": len(position_lists) - len(fractions)}


def to_gold_positions(order: Sequence[Hashable], gold: Sequence[Hashable], index: int) -> list[int]:
    """Return the gold position of each unit of an order. `index` names the document in errors."""
    position_of = {unit: position for position, unit in enumerate(gold)}
    if len(position_of) < len(gold):
        raise ValueError(f"gold order {index} repeats a unit: give indices, not text")
    if len(order) != len(gold) or set(order) != set(position_of):
        raise ValueError(f"order {index} is not a permutation of its gold order's units")
    return [position_of[unit] for unit in order]


def metric_fractions(order: Sequence[int]) -> np.ndarray:
    """Return one document's numerators and denominators of METRICS, with the shape (2, metrics).

    `order` has the gold position of each unit, in the predicted order.
    """
    n = len(order)
    pair_count = n * (n - 1) // 2
    concordant_pairs = sum(a < b for a, b in combinations(order, 2))
    distances = [abs(position - gold) for position, gold in enumerate(order)]
    in_place = distances.count(0)
    fractions = {
        "pmr": (100 if in_place == n else 0, 1),
        "acc": (100 * in_place, n),
        "tau": (2 * concordant_pairs / pair_count - 1, 1),
        "rouge_s": (100 * concordant_pairs, pair_count),
        "lcs": (100 * longest_increasing_length(order), n),
        "first": (100 if distances[0] == 0 else 0, 1),
        "last": (100 if distances[-1] == 0 else 0, 1),
        "acc_macro": (100 * in_place / n, 1),
    }
    for width in WINDOWS:
        in_window = sum(distance <= width for distance in distances)
        fractions[f"window_{width}"] = (100 * in_window, n)
    return np.array([fractions[metric] for metric in METRICS], float).T


def pool_fractions(fractions: np.ndarray) -> np.ndarray:
    """Return the value of each metric, from fractions of the shape (documents, 2, metrics)."""
    numerators, denominators = fractions.sum(axis=0)
    return numerators / denominators


def longest_increasing_length(order: Sequence[int]) -> int:
    """Return the length of the longest increasing subsequence."""
    # tails[i] is the smallest value that ends an increasing subsequence of length i + 1.
    tails: list[int] = []
    for value in order:
        index = bisect_left(tails, value)
        if index == len(tails):
            tails.append(value)
        else:
            tails[index] = value
    return len(tails)
