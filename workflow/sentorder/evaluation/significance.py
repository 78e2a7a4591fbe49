"""Bootstrap confidence intervals and paired randomization tests, over documents.

Metrics are given as fractions of the shape (documents, 2, metrics), where the middle axis holds
the numerator and the denominator.
"""

import math

import numpy as np
from scipy.stats import bootstrap

SIGNIFICANCE_LEVEL = 0.05
Z_95 = 1.96  # the half-width of a 95% normal interval, in standard errors
MAX_BATCH_CELLS = 4_000_000  # resamples times documents in one batch, which bounds the memory


def bootstrap_interval(fractions: np.ndarray, resamples: int, seed: int) -> np.ndarray:
    """Return the two ends of each metric's 95% percentile interval, with the shape (2, metrics)."""
    count = len(fractions)
    if count == 1:
        value = fractions[0, 0] / fractions[0, 1]
        return np.array([value, value])

    def resampled_metrics(indices: np.ndarray, axis: int) -> np.ndarray:
        multiplicities = np.apply_along_axis(np.bincount, axis, indices, minlength=count)
        sums = np.tensordot(multiplicities.astype(float), fractions, 1)
        return (sums[..., 0, :] / sums[..., 1, :]).T

    result = bootstrap(
        [np.arange(count)],
        resampled_metrics,
        method="percentile",
        n_resamples=resamples,
        batch=max(1, MAX_BATCH_CELLS // count),
        rng=seed,
    )
    return np.array(result.confidence_interval)


def proportion_interval(proportions: np.ndarray, trials: float) -> np.ndarray:
    """Return the two ends of Wilson's 95% interval for each proportion, with the shape (2, n)."""
    correction = Z_95**2 / trials
    center = proportions + correction / 2
    margin = np.sqrt(correction * proportions * (1 - proportions) + correction**2 / 4)
    return np.array([center - margin, center + margin]) / (1 + correction)


def paired_differences(system: np.ndarray, baseline: np.ndarray) -> np.ndarray:
    """Return fractions whose numerators are those of `system` minus those of `baseline`.

    Both must be on the same documents, so that they share their denominators.
    """
    return np.stack([system[:, 0] - baseline[:, 0], system[:, 1]], axis=1)


def paired_test(
    differences: np.ndarray, resamples: int, seed: int, null_value: float = 0
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the low and high ends of each metric's 95% interval, and its two-sided p-value.

    The null hypothesis is that the difference equals `null_value`. Each resample swaps the two
    systems on a random half of the documents. Its difference is at least as extreme as the observed
    one exactly when `null_value` lies between the differences on the two halves. So the same
    resamples give the interval of all values that the test does not reject. A bootstrap interval
    would be too narrow when few documents differ.
    """
    rng = np.random.default_rng(seed)
    count = len(differences)
    batch_size = max(1, MAX_BATCH_CELLS // count)
    batches = []
    for start in range(0, resamples, batch_size):
        is_swapped = rng.choice([0.0, 1.0], (min(batch_size, resamples - start), count))
        batches.append(np.tensordot(is_swapped, differences, 1))
    swapped_sums = np.concatenate(batches)
    unswapped_sums = differences.sum(axis=0) - swapped_sums
    # Rounding keeps ties exact. The shape is (2 halves, resamples, 2, metrics).
    sums = np.stack([swapped_sums, unswapped_sums]).round(9)
    numerators = sums[:, :, 0]
    denominators = sums[:, :, 1]

    has_empty_half = (denominators == 0).any(axis=0)
    # Adding 0.0 turns -0.0 into 0.0.
    half_differences = numerators / np.where(has_empty_half, 1, denominators) + 0.0
    lows = np.where(has_empty_half, -np.inf, half_differences.min(axis=0))
    highs = np.where(has_empty_half, np.inf, half_differences.max(axis=0))

    extreme_count = ((lows <= null_value) & (null_value <= highs)).sum(axis=0)
    p_values = (extreme_count + 1) / (resamples + 1)
    rank = math.ceil(SIGNIFICANCE_LEVEL * (resamples + 1)) - 1
    low = np.sort(lows, axis=0)[rank - 1]
    high = np.sort(highs, axis=0)[-rank]
    return low, high, p_values
