"""Bootstrap intervals and paired tests, over documents.

`fractions` has the shape (documents, 2, metrics): numerators, then denominators.
"""

from collections.abc import Iterator

import numpy as np

CONFIDENCE, SIGNIFICANCE = 95, 0.05
CELLS_AT_ONCE = 4_000_000


def chunks(resamples: int, documents: int) -> Iterator[int]:
    size = max(1, CELLS_AT_ONCE // documents)
    return (min(size, resamples - start) for start in range(0, resamples, size))


def interval(fractions: np.ndarray, resamples: int, seed: int) -> np.ndarray:
    """Return the low and the high end of each metric's percentile interval."""
    rng, count = np.random.default_rng(seed), len(fractions)
    estimates = []
    for size in chunks(resamples, count):
        draws = rng.integers(count, size=(size, count)) + count * np.arange(size)[:, None]
        weights = np.bincount(draws.ravel(), minlength=size * count).reshape(size, count)
        sums = np.tensordot(weights.astype(float), fractions, 1)
        estimates.append(sums[:, 0] / sums[:, 1])
    tail = (100 - CONFIDENCE) / 2
    return np.percentile(np.concatenate(estimates), [tail, 100 - tail], axis=0)


def difference(ours: np.ndarray, theirs: np.ndarray) -> np.ndarray:
    """Return the fractions of `ours` minus `theirs`, on the same documents."""
    return np.stack([ours[:, 0] - theirs[:, 0], ours[:, 1]], axis=1)


def p_values(differences: np.ndarray, resamples: int, seed: int) -> np.ndarray:
    """Return two-sided p-values of a randomisation test, which swaps systems within documents."""
    rng, numerators = np.random.default_rng(seed), differences[:, 0]
    observed = np.abs(numerators.sum(axis=0))
    as_large = np.zeros(len(observed))
    for size in chunks(resamples, len(numerators)):
        signs = rng.choice([-1.0, 1.0], (size, len(numerators)))
        as_large += (np.abs(signs @ numerators) >= observed - 1e-9).sum(axis=0)
    return (as_large + 1) / (resamples + 1)
