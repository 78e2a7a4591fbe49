"""The location of the user's cache, and how long its entries are kept."""

import os
import time
from pathlib import Path

from platformdirs import user_cache_path

MAX_UNUSED_SECONDS = 14 * 24 * 3600


def cache_folder(name: str) -> Path | None:
    """Return a folder in the cache, or None for an account that has no home folder to put it in."""
    try:
        root = Path(os.environ.get("SENTORDER_CACHE") or user_cache_path("sentorder"))
        return root.expanduser() / name
    except RuntimeError:
        return None


def is_expired(entry: Path) -> bool:
    """Return whether an entry has long been unused. Whoever uses an entry must touch it."""
    return entry.stat().st_mtime < time.time() - MAX_UNUSED_SECONDS
