"""The on-disk cache of ONNX graphs, which take seconds to build. Each graph has its own folder."""

import json
import re
import secrets
import shutil
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from sentorder.models.int8.graph import GRAPH_FILE, WEIGHTS_FILE
from sentorder.support.cache import is_expired

CHECKSUMS_FILE = "checksums.json"
ENTRY_FILES = {GRAPH_FILE, WEIGHTS_FILE, CHECKSUMS_FILE}
CHUNK_BYTES = 1 << 20  # a file may have gigabytes, so it is never read whole
# An entry is one graph's folder. It is named by a hash, with `.RANDOM.partial` while it is written.
ENTRY_NAME_PATTERN = re.compile(r"[0-9a-f]{32}(\.[0-9a-f]{16}\.partial)?")


def is_intact(entry: Path) -> bool:
    """Return whether a cached graph matches its checksums. Damaged weights would load silently."""
    try:
        return json.loads((entry / CHECKSUMS_FILE).read_bytes()) == compute_checksums(entry)
    except (OSError, ValueError):
        return False


def compute_checksums(entry: Path) -> dict[str, int]:
    """Return the CRC-32 of each file of a graph, which is fast enough to check at every start."""
    checksums = {}
    for path in (entry / GRAPH_FILE, entry / WEIGHTS_FILE):
        if path.exists():
            checksum = 0
            with path.open("rb") as file:
                while chunk := file.read(CHUNK_BYTES):
                    checksum = zlib.crc32(chunk, checksum)
            checksums[path.name] = checksum
    return checksums


@contextmanager
def add_entry(entry: Path) -> Iterator[Path]:
    """Yield a temporary folder to write a graph in, and then rename it to `entry`.

    Entries that have long been unused are deleted first. If an intact `entry` exists by the end,
    it is kept and the new graph is discarded.
    """
    # tempfile would make a folder that no other user of a shared cache can read.
    partial_folder = entry.with_name(f"{entry.name}.{secrets.token_hex(8)}.partial")
    partial_folder.mkdir(parents=True)
    try:
        delete_unused_entries(entry.parent)
        yield partial_folder
        checksums = compute_checksums(partial_folder)
        (partial_folder / CHECKSUMS_FILE).write_text(json.dumps(checksums), "ascii")
        if not is_intact(entry):  # another process may have added it in the meantime
            delete_entry(entry)
            with suppress(OSError):
                partial_folder.rename(entry)
    finally:
        shutil.rmtree(partial_folder, ignore_errors=True)


def delete_unused_entries(cache_folder: Path) -> None:
    """Delete the graphs that have long been unused."""
    for entry in cache_folder.iterdir():
        with suppress(OSError):
            if is_expired(entry):
                delete_entry(entry)


def delete_entry(entry: Path) -> None:
    """Delete a folder, but only if its name and all its files show that this module wrote it."""
    with suppress(OSError):
        if ENTRY_NAME_PATTERN.fullmatch(entry.name) and not entry.is_symlink():
            files = list(entry.iterdir())
            if files and all(file.name in ENTRY_FILES and file.is_file() for file in files):
                shutil.rmtree(entry)
