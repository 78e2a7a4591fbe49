"""Build a folder of results in a work folder, so that it appears complete or not at all."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def atomic_folder(out: Path, work: Path) -> Iterator[Path]:
    """Yield the folder `work`, and move it to `out` if the block succeeds.

    Files in `work/resume/` survive an interruption, and are deleted on success.
    """
    clear_work_folder(work)
    yield work
    remove_path(work / "resume")
    # The old result is moved aside first: a kill while deleting it would leave half a result.
    previous = work.with_name(f"{work.name}.previous")
    remove_path(previous)
    if out.exists():
        shutil.move(out, previous)
    out.parent.mkdir(parents=True, exist_ok=True)
    shutil.move(work, out)
    remove_path(previous)


def clear_work_folder(work: Path) -> None:
    """Create or empty a folder, keeping only the `resume/` of an interrupted run."""
    work.mkdir(parents=True, exist_ok=True)
    for leftover in set(work.iterdir()) - {work / "resume"}:
        remove_path(leftover)


def remove_path(path: Path) -> None:
    """Delete a file, a symbolic link or a whole folder, if it exists."""
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)
