"""SHA-256 hashes of files, of folders and of JSON values."""

import hashlib
import json
import re
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

# A path with a hidden file or folder in it, such as ".gitignore" or "a/.cache/b".
HIDDEN_PATH_PATTERN = re.compile(r"(^|/)\.\w")


def sha256(path: Path) -> str:
    """Return the SHA-256 hash of a file's contents, in hexadecimal."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def file_hashes(folder: Path, without: str | None = None) -> dict[str, str]:
    """Return the hash of each non-hidden file under a folder, keyed by its relative path.

    `without` names a top-level subfolder to leave out.
    """
    files = sorted(path for path in folder.rglob("*") if path.is_file())
    relative_paths = (file.relative_to(folder) for file in files)
    names = (path.as_posix() for path in relative_paths if path.parts[0] != without)
    return {name: sha256(folder / name) for name in names if not HIDDEN_PATH_PATTERN.search(name)}


def combined_hash(hashes: Mapping[str, str]) -> str:
    """Return one hash for several files, given the hash of each by its name.

    Stored job records contain this hash, so the way it is computed must not change.
    """
    digest = hashlib.sha256()
    for name in sorted(hashes, key=Path):
        digest.update(name.encode() + bytes.fromhex(hashes[name]))
    return digest.hexdigest()


def content_hash(path: Path) -> str:
    """Return the hash of a file or of a folder."""
    return combined_hash(file_hashes(path)) if path.is_dir() else sha256(path)


@cache
def source_hash(*subpackages: str) -> str:
    """Return a hash of the Python source of these subpackages, or by default of all sentorder."""
    package = Path(__file__).parents[1]
    folders = [package / name for name in subpackages] or [package]
    sources = sorted(path for folder in folders for path in folder.rglob("*.py"))
    return hashlib.sha256(b"".join(map(Path.read_bytes, sources))).hexdigest()


def value_hash(value: Any) -> str:
    """Return a 16-character hash of a JSON-serializable value, whatever the order of its keys."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]
