"""The folder in which graphs are kept, since building one takes seconds."""

import json
import mmap
import os
import re
import secrets
import shutil
import time
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from platformdirs import user_cache_path

from sentorder.models.int8.graph import GRAPH_FILE, WEIGHTS_FILE

CHECKSUMS_FILE = "checksums.json"
OWN_FILES = {GRAPH_FILE, WEIGHTS_FILE, CHECKSUMS_FILE}
OWN_FOLDER = re.compile(r"[0-9a-f]{32}(\.[0-9a-f]{16}\.partial)?")
SECONDS_KEPT_UNUSED = 14 * 24 * 3600


def graphs_folder() -> Path | None:
    """Return the cache of graphs, or None for an account that has no home to keep it in."""
    try:
        root = Path(os.environ.get("SENTORDER_CACHE") or user_cache_path("sentorder"))
        return root.expanduser() / "graphs"
    except RuntimeError:
        return None


def is_whole(folder: Path) -> bool:
    """Say whether a kept graph is as it was written. Damaged weights would load without error."""
    try:
        return json.loads((folder / CHECKSUMS_FILE).read_bytes()) == checksums(folder)
    except (OSError, ValueError):
        return False


def checksums(folder: Path) -> dict[str, int]:
    """Return each file's CRC-32, which is quick enough to be checked at every start."""
    found = {}
    for path in (folder / GRAPH_FILE, folder / WEIGHTS_FILE):
        if path.exists():
            with path.open("rb") as file, mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ) as data:
                found[path.name] = zlib.crc32(data)
    return found


@contextmanager
def adding(folder: Path) -> Iterator[Path]:
    """Yield a folder to write a graph in, which then replaces `folder`."""
    # tempfile would make a folder that no other user of a shared cache can read.
    work = folder.with_name(f"{folder.name}.{secrets.token_hex(8)}.partial")
    work.mkdir(parents=True)
    try:
        drop_unused(folder.parent)
        yield work
        (work / CHECKSUMS_FILE).write_text(json.dumps(checksums(work)), "ascii")
        if not is_whole(folder):  # else another process was quicker
            drop(folder)
            with suppress(OSError):
                work.rename(folder)
    finally:
        shutil.rmtree(work, ignore_errors=True)


def drop_unused(graphs: Path) -> None:
    for folder in graphs.iterdir():
        with suppress(OSError):
            if folder.stat().st_mtime < time.time() - SECONDS_KEPT_UNUSED:
                drop(folder)


def drop(folder: Path) -> None:
    """Delete a folder only if its name and all its files show that this module wrote it."""
    with suppress(OSError):
        if OWN_FOLDER.fullmatch(folder.name) and not folder.is_symlink():
            files = list(folder.iterdir())
            if files and all(file.name in OWN_FILES and file.is_file() for file in files):
                shutil.rmtree(folder)
