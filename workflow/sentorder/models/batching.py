"""Group examples of similar length into batches, so that little compute is spent on padding."""

from collections.abc import Iterator

import numpy as np

BATCHES_SORTED_TOGETHER = 50


def training_batches(
    lengths: np.ndarray, batch_size: int, rng: np.random.Generator
) -> list[np.ndarray]:
    """Return ceil(len(lengths) / batch_size) batches of example indices, in random order.

    The examples are shuffled, and then sorted by length within pools of several batches.
    """
    shuffled = rng.permutation(len(lengths))
    pool_size = batch_size * BATCHES_SORTED_TOGETHER
    batches = []
    for start in range(0, len(shuffled), pool_size):
        pool = shuffled[start : start + pool_size]
        pool = pool[np.argsort(lengths[pool], kind="stable")]
        batches += np.split(pool, range(batch_size, len(pool), batch_size))
    return [batches[i] for i in rng.permutation(len(batches))]


def token_batches(lengths: np.ndarray, batch_tokens: int) -> Iterator[np.ndarray]:
    """Yield batches of indices, longest example first, that pad to about `batch_tokens` tokens."""
    longest_first = np.argsort(-lengths, kind="stable")
    start = 0
    while start < len(longest_first):
        padded_length = max(1, int(lengths[longest_first[start]]))
        batch_size = max(1, batch_tokens // padded_length)
        yield longest_first[start : start + batch_size]
        start += batch_size
