"""What identifies a pretrained model: the hash of its weights, and not its name or its path."""

import hashlib
import re
from pathlib import Path

from sentorder.support.hashes import sha256

SHA256 = re.compile(r"[0-9a-f]{64}")
PINNED = re.compile(r"[\w.-]+(/[\w.-]+)?@[0-9a-f]{40}")


def file_sha256(file: Path) -> str:
    """Return a file's SHA-256, without reading it if the hub's cache has named it so.

    A snapshot links to `blobs/SHA256`. Under Xet that is a link too, to a file that is named by
    another kind of hash, so only the first link is followed.
    """
    if file.is_symlink():
        blob = file.readlink()
        if blob.parent.name == "blobs" and SHA256.fullmatch(blob.name):
            return blob.name
    return sha256(file)


def weights_sha256(folder: Path) -> str:
    """Return the SHA-256 of a model's file of weights, or a hash of those of its shards."""
    files = list(folder.glob("model*.safetensors")) or list(folder.glob("pytorch_model*.bin"))
    hashes = sorted(map(file_sha256, files))
    return hashes[0] if len(hashes) == 1 else hashlib.sha256("".join(hashes).encode()).hexdigest()


def is_pinned(source: str) -> bool:
    """Say whether a name is that of one commit on the hub, whose contents cannot change."""
    return bool(PINNED.fullmatch(source))
