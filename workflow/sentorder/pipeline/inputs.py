"""Arguments of a job that stand for something outside the workflow."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sentorder.models.card import sha256
from sentorder.models.hub import hub_file
from sentorder.pipeline.hashes import hash_of
from sentorder.support.errors import InputError


@dataclass(frozen=True)
class Input:
    """A `value` for the job to receive, of which only `identity` goes into its key."""

    value: Any
    identity: Any = None


def local_input(folder: Path, name: str) -> Input:
    path = folder / name
    if not path.absolute().is_relative_to(folder.absolute()) or ".." in Path(name).parts:
        raise InputError(
            f"params.yaml: {name} lies outside `local_folder` ({folder}), where DVC would miss an "
            "edit. Move it there, or set `local_folder` to a folder that holds it."
        )
    if not path.exists():
        raise InputError(f"params.yaml: {path} does not exist. Correct `local` or `local_folder`.")
    return Input(path, content_hash(path))


def content_hash(path: Path) -> str:
    """Hash a file, or a folder's files but for the hidden ones."""
    files = path.rglob("*") if path.is_dir() else [path]
    return hash_of(path, (file.relative_to(path).as_posix() for file in files if file.is_file()))


def sha256_of(path: Path) -> str:
    """A file's can be checked with `sha256sum`."""
    return content_hash(path) if path.is_dir() else sha256(path)


def encoder_input(encoder: str, local_folder: Path) -> Input:
    """Identify a folder by its contents, and a hub model by its commit."""
    for folder in (local_folder / encoder, Path(encoder)):
        if folder.is_dir():
            return Input(str(folder.resolve()), content_hash(folder))
    name, _, revision = encoder.partition("@")
    if not re.fullmatch("[0-9a-f]{40}", revision):
        # The commit that the hub's cache holds. The hub is asked only if it holds none.
        revision = hub_file(name, "config.json", revision or None).parent.name
    return Input(f"{name}@{revision}", [name, revision])
