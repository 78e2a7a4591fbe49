"""Read a model's weights as NumPy arrays without torch, and hash them.

A pretrained model is identified by the hash of its weights, and not by its name or path.
"""

import hashlib
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError, safe_open

from sentorder.support.hashes import sha256
from sentorder.support.storage import unreadable_file_error

MODEL_FILE = "model.safetensors"
SHA256_PATTERN = re.compile(r"[0-9a-f]{64}")

Weights = dict[str, np.ndarray]


@contextmanager
def open_weights(path: Path) -> Iterator[Any]:
    """Open a safetensors file for NumPy, and raise a short error if it cannot be read."""
    try:
        with safe_open(path, "np") as file:
            yield file
    except (OSError, SafetensorError) as error:
        raise unreadable_file_error(path, error) from error


def read_weights(path: Path) -> Weights:
    """Return every tensor of a safetensors file, as float32."""
    with open_weights(path) as file:
        names = file.keys()
        if any(file.get_slice(name).get_dtype() == "BF16" for name in names):
            import ml_dtypes  # noqa: F401 (it adds bfloat16 to NumPy, and is slow to import)
        return {name: file.get_tensor(name).astype(np.float32, copy=False) for name in names}


def extract_encoder_weights(weights: Weights) -> Weights:
    """Return the encoder's weights from a checkpoint, under the names that `AutoModel` uses.

    A checkpoint may put a prefix such as `bert.` before them, and the original BERT calls the
    parameters of LayerNorm `gamma` and `beta`.
    """
    embedding_names = (name for name in weights if "embeddings." in name)
    prefix = next(embedding_names, "").partition("embeddings.")[0]
    return {
        name.removeprefix(prefix).replace(".gamma", ".weight").replace(".beta", ".bias"): array
        for name, array in weights.items()
        if name.startswith(prefix)
    }


def file_sha256(file: Path) -> str:
    """Return a file's SHA-256. For a file in the hub's cache, take it from the link's target.

    A cached snapshot links to `blobs/SHA256`. With Xet storage that is a link too, to a file that
    is named by another kind of hash, so only the first link is followed.
    """
    if file.is_symlink():
        blob = file.readlink()
        if blob.parent.name == "blobs" and SHA256_PATTERN.fullmatch(blob.name):
            return blob.name
    return sha256(file)


def weights_sha256(folder: Path) -> str:
    """Return the SHA-256 of a model's weight file or, if it is sharded, of the shards' hashes."""
    files = list(folder.glob("model*.safetensors"))
    if not files:
        files = list(folder.glob("pytorch_model*.bin"))
    hashes = sorted(map(file_sha256, files))
    if len(hashes) == 1:
        return hashes[0]
    return hashlib.sha256("".join(hashes).encode()).hexdigest()
