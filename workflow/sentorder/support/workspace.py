"""How a folder of results is made, so that it appears whole or not at all."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def building(out: Path, work: Path) -> Iterator[Path]:
    """Yield `work`, which becomes `out` on success. Its `resume/` outlives an interruption."""
    clear(work)
    yield work
    remove(work / "resume")
    # Set aside first, because a kill in the midst of deleting would leave half a result.
    remove(previous := work.with_name(f"{work.name}.previous"))
    if out.exists():
        shutil.move(out, previous)
    out.parent.mkdir(parents=True, exist_ok=True)
    shutil.move(work, out)
    remove(previous)


def clear(work: Path) -> None:
    """Make a folder that is empty, apart from the `resume/` of an interrupted run."""
    work.mkdir(parents=True, exist_ok=True)
    for leftover in set(work.iterdir()) - {work / "resume"}:
        remove(leftover)


def remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)
