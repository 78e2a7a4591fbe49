"""The documents in a folder: its Markdown, and the text files that are not."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from sentorder.inputs.kinds import DOCUMENT_SUFFIXES, MARKDOWN_SUFFIXES
from sentorder.support.errors import InputError

PLAIN_TEXT = re.compile(
    r"""(?!.*requirements|constraints|cmakelists|robots) .*\.te?xt
    | readme | install | news | notes | changes | changelog | contributing | faq""",
    re.IGNORECASE | re.VERBOSE,
)


def markdown_under(folder: Path) -> Iterator[Path]:
    return (path for path in files_under(folder) if path.suffix.lower() in MARKDOWN_SUFFIXES)


def other_documents_under(folder: Path) -> Iterator[Path]:
    """Yield the text files that are not Markdown, but for programs and the lists of tools."""
    for path in files_under(folder):
        if path.suffix.lower() in DOCUMENT_SUFFIXES or PLAIN_TEXT.fullmatch(path.name):
            yield path


def files_under(folder: Path) -> Iterator[Path]:
    """Yield a folder's files at any depth, but for hidden ones and installed packages."""

    def refuse(error: OSError) -> None:
        raise InputError(f"Cannot read {error.filename}: {error.strerror}. Check the path.")

    for parent, folders, names in os.walk(folder, onerror=refuse):
        folders[:] = sorted(name for name in folders if name[0] != "." and name != "node_modules")
        yield from (Path(parent, name) for name in sorted(names) if name[0] != ".")
