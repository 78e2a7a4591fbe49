"""The documents in a folder: its Markdown, and the text files that are not."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from sentorder.inputs.kinds import DOCUMENT_SUFFIXES, MARKDOWN_SUFFIXES
from sentorder.support.errors import InputError

SENTENCE_END = re.compile(rb"[a-z]{2}[.?!]\s")
BYTES_SAMPLED = 100_000


def markdown_under(folder: Path) -> Iterator[Path]:
    return (path for path in files_under(folder) if path.suffix.lower() in MARKDOWN_SUFFIXES)


def other_documents_under(folder: Path) -> Iterator[Path]:
    """Yield the files that hold prose in another form. A list such as requirements.txt has none."""
    for path in files_under(folder):
        is_plain = path.suffix.lower() in (".txt", ".text") or path.name.lower() == "readme"
        if path.suffix.lower() in DOCUMENT_SUFFIXES or (is_plain and may_hold_prose(path)):
            yield path


def may_hold_prose(path: Path) -> bool:
    with suppress(OSError), path.open("rb") as file:
        opening = file.read(BYTES_SAMPLED).replace(b"\0", b"")  # as in UTF-16
        return len(SENTENCE_END.findall(opening + b"\n")) > 1
    return True


def files_under(folder: Path) -> Iterator[Path]:
    """Yield a folder's files at any depth, but for hidden ones and installed packages."""

    def refuse(error: OSError) -> None:
        raise InputError(f"Cannot read {error.filename}: {error.strerror}. Check the path.")

    for parent, folders, names in os.walk(folder, onerror=refuse):
        folders[:] = sorted(name for name in folders if name[0] != "." and name != "node_modules")
        yield from (Path(parent, name) for name in sorted(names) if name[0] != ".")
