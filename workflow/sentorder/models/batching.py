"""Batches of examples of similar length, so that little of the work is padding."""

from collections.abc import Iterator

import numpy as np

BATCHES_SORTED_TOGETHER = 50


def training_batches(lengths: np.ndarray, size: int, rng: np.random.Generator) -> list[np.ndarray]:
    """Return ceil(len(lengths) / size) batches of indices, in random order."""
    shuffled = rng.permutation(len(lengths))
    batches = []
    for start in range(0, len(shuffled), size * BATCHES_SORTED_TOGETHER):
        pool = shuffled[start : start + size * BATCHES_SORTED_TOGETHER]
        pool = pool[np.argsort(lengths[pool], kind="stable")]
        batches += np.split(pool, range(size, len(pool), size))
    return [batches[i] for i in rng.permutation(len(batches))]


def token_batches(lengths: np.ndarray, tokens: int) -> Iterator[np.ndarray]:
    """Yield indices, longest first, in batches that pad to about `tokens` tokens."""
    order = np.argsort(-lengths, kind="stable")
    start = 0
    while start < len(order):
        size = max(1, tokens // max(1, int(lengths[order[start]])))
        yield order[start : start + size]
        start += size
