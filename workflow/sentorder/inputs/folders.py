"""Find the Markdown files in a folder, and the documents there in other formats."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from sentorder.inputs.kinds import MARKDOWN_SUFFIXES, UNSUPPORTED_DOCUMENT_SUFFIXES
from sentorder.support.errors import InputError

PLAIN_TEXT_NAME_PATTERN = re.compile(
    r"""
    # A .txt or .text file, unless it configures a tool, as requirements.txt does.
    (?!.*requirements|constraints|cmakelists|robots) .*\.te?xt
    # A conventional name with no suffix.
    | readme | install | news | notes | changes | changelog | contributing | faq""",
    re.IGNORECASE | re.VERBOSE,
)


def find_markdown_files(folder: Path) -> Iterator[Path]:
    """Yield the Markdown files in a folder, at any depth."""
    return (path for path in walk_files(folder) if path.suffix.lower() in MARKDOWN_SUFFIXES)


def find_other_documents(folder: Path) -> Iterator[Path]:
    """Yield the files in a folder that hold prose but are not Markdown, at any depth."""
    for path in walk_files(folder):
        has_document_suffix = path.suffix.lower() in UNSUPPORTED_DOCUMENT_SUFFIXES
        if has_document_suffix or PLAIN_TEXT_NAME_PATTERN.fullmatch(path.name):
            yield path


def walk_files(folder: Path) -> Iterator[Path]:
    """Yield a folder's files at any depth, by name, skipping hidden ones and `node_modules`."""

    def raise_input_error(error: OSError) -> None:
        raise InputError(f"Cannot read {error.filename}: {error.strerror}. Check the path.")

    for parent, folders, names in os.walk(folder, onerror=raise_input_error):
        folders[:] = sorted(name for name in folders if name[0] != "." and name != "node_modules")
        yield from (Path(parent, name) for name in sorted(names) if name[0] != ".")
