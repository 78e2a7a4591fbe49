"""Replace the contents of a user's file, and leave its links, owner and permissions as they are."""

import os
import shutil
import stat
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sentorder.support.errors import InputError

ANY_WRITE = stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a file to write, whose contents go to `path` only if the block finishes."""
    target = path.resolve()
    check_writable(path)
    with tempfile.TemporaryDirectory(prefix=".sentorder-", dir=target.parent) as folder:
        partial = Path(folder, "output")
        yield partial
        check_writable(path)
        if not target.exists() or takes_the_place(partial, target):
            partial.replace(target)
        else:
            overwrite(target, partial.read_bytes())


def check_writable(path: Path) -> None:
    # The system lets root write anything, so the file's mode is asked too.
    if path.exists() and not (os.access(path, os.W_OK) and path.stat().st_mode & ANY_WRITE):
        raise InputError(f"{path} is read-only. Name another --output, or make it writable.")


def takes_the_place(new: Path, old: Path) -> bool:
    """Give a new file an old one's owner and permissions, and say whether it can stand for it."""
    status = old.stat()
    if status.st_nlink > 1:
        return False
    try:
        os.chown(new, status.st_uid, status.st_gid)
        shutil.copystat(old, new)  # with its extended attributes, such as an access list
        os.utime(new)
    except OSError:
        return False
    return True


def overwrite(path: Path, content: bytes) -> None:
    """Write into the file itself. It grows first, so that a full disk leaves it as it was."""
    size = path.stat().st_size
    try:
        with path.open("ab") as file:
            file.write(content[size:])
    except OSError:
        os.truncate(path, size)
        raise
    with path.open("r+b") as file:
        file.write(content[:size])
        file.truncate(len(content))
