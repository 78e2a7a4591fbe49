"""Bootstrap intervals and paired tests, over documents.

`fractions` has the shape (documents, 2, metrics): numerators, then denominators.
"""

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


def p_values(differences: np.ndarray, resamples: int, seed: int) -> np.ndarray:
    """Return two-sided p-values of a randomisation test, which swaps systems within documents.

    All metrics share each swap. SciPy's tests would draw or copy the documents for each.
    """
    rng, gains = np.random.default_rng(seed), differences[:, 0]
    observed, batch = np.abs(gains.sum(axis=0)), max(1, CELLS_AT_ONCE // len(gains))
    as_large = np.zeros(len(observed))
    for start in range(0, resamples, batch):
        signs = rng.choice([-1.0, 1.0], (min(batch, resamples - start), len(gains)))
        as_large += (np.abs(signs @ gains) >= observed - 1e-9).sum(axis=0)
    return (as_large + 1) / (resamples + 1)
