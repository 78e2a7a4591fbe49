"""Bootstrap intervals of a figure, and paired tests of a difference, over documents.

`fractions` has the shape (documents, 2, metrics): numerators, then denominators.
"""

import math

import numpy as np
from scipy.stats import bootstrap

SIGNIFICANCE = 0.05
CELLS_AT_ONCE = 4_000_000


def interval(fractions: np.ndarray, resamples: int, seed: int) -> np.ndarray:
    """Return the low and the high end of each metric's 95% percentile interval."""
    count = len(fractions)
    if count == 1:
        return fractions[[0, 0], 0] / fractions[0, 1]

    def pooled(draws: np.ndarray, axis: int) -> np.ndarray:
        weights = np.apply_along_axis(np.bincount, axis, draws, minlength=count)
        sums = np.tensordot(weights.astype(float), fractions, 1)
        return (sums[..., 0, :] / sums[..., 1, :]).T

    options = {"n_resamples": resamples, "batch": max(1, CELLS_AT_ONCE // count), "rng": seed}
    found = bootstrap([np.arange(count)], pooled, method="percentile", **options)
    return np.array(found.confidence_interval)


def difference(ours: np.ndarray, theirs: np.ndarray) -> np.ndarray:
    """Return the fractions of `ours` minus `theirs`, on the same documents."""
    return np.stack([ours[:, 0] - theirs[:, 0], ours[:, 1]], axis=1)


def paired_test(
    differences: np.ndarray, resamples: int, seed: int, no_gain: float = 0
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return each metric's 95% interval, and its two-sided p-value against `no_gain`.

    The test swaps the two systems within a random half of the documents. That gives as large a
    gain exactly if `no_gain` lies between the figures of the two halves, so the interval can be
    all that the test does not reject. A bootstrap's is too narrow where few documents differ.
    """
    rng, count = np.random.default_rng(seed), len(differences)
    batch, halves = max(1, CELLS_AT_ONCE // count), []
    for start in range(0, resamples, batch):
        swapped = rng.choice([0.0, 1.0], (min(batch, resamples - start), count))
        halves.append(np.tensordot(swapped, differences, 1))
    half = np.concatenate(halves)
    sums = np.stack([half, differences.sum(axis=0) - half]).round(9)  # so that ties stay ties
    is_empty = (sums[:, :, 1] == 0).any(axis=0)
    figures = sums[:, :, 0] / np.where(is_empty, 1, sums[:, :, 1]) + 0.0  # which is never -0.0
    lows = np.where(is_empty, -np.inf, figures.min(axis=0))
    highs = np.where(is_empty, np.inf, figures.max(axis=0))
    as_large = ((lows <= no_gain) & (no_gain <= highs)).sum(axis=0)
    rank = math.ceil(SIGNIFICANCE * (resamples + 1)) - 1
    low, high = np.sort(lows, axis=0)[rank - 1], np.sort(highs, axis=0)[-rank]
    return low, high, (as_large + 1) / (resamples + 1)
