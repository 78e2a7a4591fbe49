"""Remember the results of `check`, so that a passage is read again only if it has changed.

Each result is a small file, named by a hash of everything that the result depends on. It holds
indices and scores, and none of the user's text.
"""

import hashlib
import json
import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import astuple
from pathlib import Path
from typing import Any

from sentorder.mending.constraints import Constraints
from sentorder.mending.files import CheckFunction
from sentorder.mending.moves import Checked, Move
from sentorder.support.cache import cache_folder, is_expired
from sentorder.support.errors import InputError
from sentorder.support.hashes import source_hash
from sentorder.support.storage import FileFormat

RESULT_FORMAT = FileFormat("check result", 1)
ENTRY_GLOB = "[0-9a-f]" * 64 + ".json"


def check_with_cache(
    check: CheckFunction,
    settings: Any,
    documents: list[list[str]],
    constraints: list[Constraints],
    contexts: list[str],
) -> Iterator[Checked]:
    """Return an iterator over each passage's result, running `check` only on those not cached.

    `settings` is a JSON value that identifies the model and the options that `check` uses. If every
    passage is cached, `check` is not called. A cache that cannot be read or written is ignored.
    """
    folder = cache_folder("checks")
    if folder is None:
        return check(documents, constraints, contexts)
    run_key = json.dumps([source_hash(), settings], sort_keys=True)
    passages = zip(documents, constraints, contexts, strict=True)
    entries = [folder / entry_name(run_key, *passage) for passage in passages]
    cached = list(map(read_entry, entries, documents))
    missing = [index for index, result in enumerate(cached) if result is None]
    fresh: Iterator[Checked] = iter(())
    if missing:
        delete_expired_entries(folder)
        fresh = check(
            [documents[index] for index in missing],
            [constraints[index] for index in missing],
            [contexts[index] for index in missing],
        )

    def results() -> Iterator[Checked]:
        for entry, result in zip(entries, cached, strict=True):
            if result is None:
                result = next(fresh)
                write_entry(entry, result)
            yield result

    return results()


def entry_name(run_key: str, units: list[str], constraints: Constraints, context: str) -> str:
    """Return the name of the file that holds one passage's result."""
    key = json.dumps([run_key, units, astuple(constraints), context])
    return f"{hashlib.sha256(key.encode()).hexdigest()}.json"


def read_entry(entry: Path, units: list[str]) -> Checked | None:
    """Return a cached result, with its texts taken from `units`, or None if it cannot be read."""
    try:
        stored = RESULT_FORMAT.read_json(entry)
    except InputError:
        return None
    with suppress(OSError):
        os.utime(entry)  # so that it is not deleted as unused
    moves = [
        Move(unit, to, probability, units[unit], units[to])
        for unit, to, probability in stored["moves"]
    ]
    return Checked(stored["coherence"], moves, stored["truncated"])


def write_entry(entry: Path, result: Checked) -> None:
    """Store a result without its texts, unless the cache is read-only or full."""
    moves = [(move.sentence, move.to, move.probability) for move in result.moves]
    stored = {"coherence": result.coherence, "moves": moves, "truncated": result.truncated}
    with suppress(OSError):
        RESULT_FORMAT.write_json(entry, stored)


def delete_expired_entries(folder: Path) -> None:
    """Delete the results that have long been unused. Other files in the folder are left alone."""
    for entry in folder.glob(ENTRY_GLOB):
        with suppress(InputError, OSError):
            if is_expired(entry):
                RESULT_FORMAT.read_json(entry)  # raises an error if this module did not write it
                entry.unlink()
