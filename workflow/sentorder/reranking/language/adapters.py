"""Low-rank adapters (LoRA), which are merged into a language model's weights as it is loaded.

An adapter is a pair of matrices, stored as `NAME.left` and `NAME.right`. Their product is added to
the language model's weight `NAME`.
"""

from collections.abc import Iterator

import numpy as np

from sentorder.models.weights import Weights

LEFT = ".left"
RIGHT = ".right"


def adapted_names(adapters: Weights) -> Iterator[str]:
    """Yield the name of each weight that has an adapter."""
    return (name.removesuffix(LEFT) for name in adapters if name.endswith(LEFT))


def weight_update(adapters: Weights, name: str) -> np.ndarray | float:
    """Return what the adapters add to a weight, which is 0 if it has no adapter."""
    if name + LEFT not in adapters:
        return 0.0
    return adapters[name + LEFT] @ adapters[name + RIGHT]


def combine_adapters(old: Weights, new: Weights) -> Weights:
    """Return adapters that have the effect of both. Where both adapt a weight, their ranks add."""
    combined = old | new
    for name in old.keys() & new.keys():
        rank_axis = 1 if name.endswith(LEFT) else 0
        combined[name] = np.concatenate([old[name], new[name]], rank_axis)
    return combined
