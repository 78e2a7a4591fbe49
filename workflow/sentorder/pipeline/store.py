"""Where the rules write: `data/_store/<place>/<key>/`, with a key file that lists the contents."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from sentorder.errors import InputError
from sentorder.pipeline.inputs import content_hash
from sentorder.storage import Format
from sentorder.workspace import remove

STORE = Path("data/_store")  # no experiment can have this name
KEY = Format("key", 1)
TIMESTAMP = ".snakemake_timestamp"
FRESH, STALE = 1e9, 9e8  # two times, long past


def place_of(result: Path) -> str:
    return result.parent.relative_to(STORE).as_posix()


def files_in(folder: Path) -> list[str]:
    files = (path for path in folder.rglob("*") if path.is_file() and path.name != TIMESTAMP)
    return sorted(path.relative_to(folder).as_posix() for path in files)


def seal(folder: Path, key: str, job: str, inputs: Iterable[Path]) -> None:
    content = {
        "job": job,
        "digest": content_hash(folder),
        "files": {name: (folder / name).stat().st_size for name in files_in(folder)},
        "inputs": {path.as_posix(): digest(path, path.name) for path in inputs},
    }
    KEY.write_json(folder / f"{key}.key", content)


def key_file(folder: Path, key: str) -> dict[str, Any]:
    try:
        return KEY.read_json(folder / f"{key}.key")
    except InputError:
        return {}


def digest(folder: Path, key: str) -> str | None:
    """Return the hash of a result's contents, or None if a file is missing or of another size."""
    content = key_file(folder, key)
    for name, size in content.get("files", {}).items():
        if not (folder / name).is_file() or (folder / name).stat().st_size != size:
            return None
    return content.get("digest")


def is_fresh(result: Path) -> bool:
    """Say whether a result is whole, and was made from its inputs as they are now."""
    made_from = key_file(result, result.name).get("inputs", {})
    return bool(digest(result, result.name)) and all(
        digest(Path(path), Path(path).name) in (then, None) for path, then in made_from.items()
    )


def set_time(result: Path, forced: bool = False) -> None:
    """Make a result older than its inputs if it is stale, and else as old, or remove it if damaged.

    Snakemake goes by time, which `dvc pull` and copying do not keep.
    """
    if not digest(result, result.name):
        return remove(result)
    time = FRESH if is_fresh(result) and not forced else STALE
    (result / TIMESTAMP).touch()
    os.utime(result / TIMESTAMP, (time, time))
