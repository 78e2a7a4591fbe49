"""A model's weights as arrays, read without torch."""

from pathlib import Path

import numpy as np
from safetensors import SafetensorError, safe_open

from sentorder.support.storage import unreadable

ENCODER_FILE = "model.safetensors"

Weights = dict[str, np.ndarray]


def read_weights(path: Path) -> Weights:
    try:
        with safe_open(path, "np") as file:
            names = file.keys()
            if any(file.get_slice(name).get_dtype() == "BF16" for name in names):
                import ml_dtypes  # noqa: F401 (it teaches NumPy bfloat16, and is slow to import)
            return {name: file.get_tensor(name).astype(np.float32, copy=False) for name in names}
    except (OSError, SafetensorError) as error:
        raise unreadable(path, error) from error


def encoder_part(weights: Weights) -> Weights:
    """Name the weights as the network does. A file may have a prefix, and BERT's first names."""
    embeddings = (name for name in weights if "embeddings." in name)
    prefix = next(embeddings, "").partition("embeddings.")[0]
    return {
        name.removeprefix(prefix).replace(".gamma", ".weight").replace(".beta", ".bias"): array
        for name, array in weights.items()
        if name.startswith(prefix)
    }
