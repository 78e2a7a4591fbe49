"""Replace the contents of a user's file, and leave its links, owner and permissions as they are."""

import os
import shutil
import stat
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sentorder.support.errors import InputError

WRITE_PERMISSION_BITS = stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH


@contextmanager
def replace_contents(path: Path) -> Iterator[Path]:
    """Yield a temporary file to write, whose contents go to `path` only if the block succeeds.

    The temporary file is renamed over the target where possible. If that would break a hard link
    or change the owner or permissions, the target is overwritten in place.
    """
    target = path.resolve()
    check_writable(path)
    with tempfile.TemporaryDirectory(prefix=".sentorder-", dir=target.parent) as folder:
        partial = Path(folder, "output")
        yield partial
        check_writable(path)
        if not target.exists() or prepare_replacement(partial, target):
            partial.replace(target)
        else:
            overwrite_in_place(target, partial.read_bytes())


def check_writable(path: Path) -> None:
    """Raise `InputError` if the file exists and is read-only."""
    if not path.exists():
        return
    # `os.access` lets root write to any file, so the permission bits are checked too.
    is_writable = os.access(path, os.W_OK) and path.stat().st_mode & WRITE_PERMISSION_BITS
    if not is_writable:
        raise InputError(f"{path} is read-only. Name another --output, or make it writable.")


def prepare_replacement(new: Path, old: Path) -> bool:
    """Copy the owner and permissions of `old` to `new`, and return whether `new` can replace it.

    It cannot if the copying fails, or if `old` has other hard links.
    """
    status = old.stat()
    if status.st_nlink > 1:
        return False
    try:
        os.chown(new, status.st_uid, status.st_gid)
        shutil.copystat(old, new)  # includes extended attributes, such as access control lists
        os.utime(new)  # `copystat` also copied the old modification time
    except OSError:
        return False
    return True


def overwrite_in_place(path: Path, content: bytes) -> None:
    """Write new contents into an existing file.

    The bytes that lie beyond the file's current end are written first, so that a full disk leaves
    the file unchanged.
    """
    old_size = path.stat().st_size
    try:
        with path.open("ab") as file:
            file.write(content[old_size:])
    except OSError:
        os.truncate(path, old_size)
        raise
    with path.open("r+b") as file:
        file.write(content[:old_size])
        file.truncate(len(content))
