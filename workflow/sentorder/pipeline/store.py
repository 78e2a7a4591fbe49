"""Where the rules write: `data/_store/<place>/<key>/`, with a key file that lists the contents."""

import os
import shutil
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from sentorder.pipeline.hashes import hash_of, remembered_hash
from sentorder.support.errors import InputError
from sentorder.support.storage import Format
from sentorder.support.workspace import building

STORE = Path("data/_store")  # no experiment can have this name
HASHES = STORE / "hashes"
KEY = Format("key", 1)
KEY_FILES = f"{'[0-9a-f]' * 16}.key"  # a glob that a user's `talk.key` does not match
TIMESTAMP = ".snakemake_timestamp"
FRESH, STALE = 1e9, 9e8  # two times, long past


def place_of(result: Path) -> str:
    return result.parent.relative_to(STORE).as_posix()


def files_in(folder: Path) -> list[str]:
    files = (path for path in folder.rglob("*") if path.is_file() and path.name != TIMESTAMP)
    return sorted(path.relative_to(folder).as_posix() for path in files)


def seal(folder: Path, key: str, job: str, inputs: Iterable[Path], made: list[dict]) -> None:
    names = files_in(folder)
    content = {
        "job": job,
        "digest": hash_of(folder, names),
        "files": {name: (folder / name).stat().st_size for name in names},
        "inputs": {path.as_posix(): digest(path, path.name) for path in inputs},
        "made": made,
    }
    KEY.write_json(folder / f"{key}.key", content)


def key_file(folder: Path, key: str) -> dict[str, Any]:
    try:
        return KEY.read_json(folder / f"{key}.key")
    except InputError:
        return {}


def listed_files(folder: Path, key: str) -> list[str]:
    return list(key_file(folder, key).get("files", ()))


def digest(folder: Path, key: str) -> str | None:
    """Return the hash of a result's contents, or None if they are not what its key file lists.

    A packed model keeps the hash that it had with its weights, by which its scores know it.
    """
    content = key_file(folder, key)
    try:
        sizes, expected = content["files"], content.get("packed_digest", content["digest"])
        is_whole = all((folder / name).stat().st_size == size for name, size in sizes.items())
        is_whole = is_whole and remembered_hash(folder, list(sizes), HASHES) == expected
    except (KeyError, OSError):
        return None
    return content["digest"] if is_whole else None


def check_whole(result: Path) -> None:
    if not digest(result, result.name):
        raise InputError(f"{result} is damaged. Run again, which restores it or makes it again.")


def is_fresh(result: Path, stand_ins: Mapping[Path, Path] | None = None) -> bool:
    """Say whether a result is whole, and was made from its inputs as they are now.

    `stand_ins` names, for some results, a copy that is about to replace them.
    """
    copies = stand_ins or {}

    def digest_of(path: Path) -> str | None:
        return digest(copies.get(path, path), path.name)

    made_from = key_file(copies.get(result, result), result.name).get("inputs", {})
    return bool(digest_of(result)) and all(
        digest_of(Path(path)) in (then, None) for path, then in made_from.items()
    )


def set_time(result: Path, is_due: bool) -> None:
    """Make a result older than its inputs if it is due, and else as old.

    Snakemake goes by time, which `dvc pull` and copying do not keep.
    """
    if result.is_dir():
        (result / TIMESTAMP).touch()
        os.utime(result / TIMESTAMP, (STALE, STALE) if is_due else (FRESH, FRESH))


def force_if(is_due: bool) -> list[Path]:
    """Return an input that is newer than any output, if a job must run though its output exists."""
    if not is_due:
        return []
    (now := STORE / "now").mkdir(parents=True, exist_ok=True)
    now.touch()
    return [now]


def work_folder(target: Path) -> Path:
    return STORE / "copying" / target.as_posix().replace("/", ".")


def copy_files(source: Path, target: Path, names: Iterable[str]) -> None:
    for name in names:
        (target / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source / name, target / name)


def copy_result(source: Path, target: Path, key: str) -> None:
    """Replace `target`, once the new copy has itself been read and found whole."""
    with building(target, work_folder(target)) as work:
        copy_files(source, work, [f"{key}.key", *listed_files(source, key)])
        if not digest(work, key):
            shutil.rmtree(HASHES, ignore_errors=True)  # a failing disk changes no file's times
            raise InputError(
                f"{source} is damaged. Run again, which restores it or makes it again."
            )
