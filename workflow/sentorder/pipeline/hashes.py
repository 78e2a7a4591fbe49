"""The hash of a result's files, which is remembered until one of them is touched."""

import hashlib
import re
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

HIDDEN = re.compile(r"(^|/)\.\w")
# A second write within one tick of a file system's clock would leave the times as they were.
TICK_SECONDS = 2


def hash_of(folder: Path, names: Iterable[str]) -> str:
    """Every stored key file holds this hash, so its recipe cannot change."""
    digest = hashlib.sha256()
    for name in sorted((name for name in names if not HIDDEN.search(name)), key=Path):
        with (folder / name).open("rb") as stream:
            digest.update(name.encode() + hashlib.file_digest(stream, "sha256").digest())
    return digest.hexdigest()


def remembered_hash(folder: Path, names: list[str], memory: Path) -> str:
    """Unlike its time of modification, a file's time of change cannot be set back."""
    stats = {name: (folder / name).stat() for name in names}
    state = [(name, s.st_size, s.st_ino, s.st_mtime_ns, s.st_ctime_ns) for name, s in stats.items()]
    signature = hashlib.sha256(ascii(state).encode()).hexdigest()
    note = memory / hashlib.sha256(bytes(folder)).hexdigest()[:16]
    with suppress(OSError, ValueError):
        remembered, then = note.read_text("ascii").split()
        if then == signature:
            return remembered
    is_at_rest = all(time.time() - s.st_ctime > TICK_SECONDS for s in stats.values())
    found = hash_of(folder, names)
    if is_at_rest:
        with suppress(OSError):
            memory.mkdir(parents=True, exist_ok=True)
            note.write_text(f"{found} {signature}", "ascii")
    return found
