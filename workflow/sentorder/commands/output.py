"""Where results go. A file is replaced only by a run that finishes."""

import io
import json
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TextIO

from sentorder.errors import InputError


@contextmanager
def opened(path: Path | None) -> Iterator[TextIO]:
    if path is None or str(path) == "-":
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(encoding="utf-8")
        yield sys.stdout
        sys.stdout.flush()
    elif path.is_dir() or not path.parent.is_dir():
        raise InputError(f"Cannot write {path}. Name a file in a folder that exists.")
    elif path.exists() and not path.is_file():  # a pipe or a device, which must not be replaced
        with path.open("w", encoding="utf-8") as stream:
            yield stream
    else:
        target = path.resolve()
        with tempfile.TemporaryDirectory(prefix=".sentorder-", dir=target.parent) as folder:
            with (partial := Path(folder, "output")).open("w", encoding="utf-8") as stream:
                yield stream
            if target.exists():
                shutil.copymode(target, partial)
            partial.replace(target)


def check_printable(sentences: list[str], place: str) -> None:
    if any("\n" in sentence or "\r" in sentence for sentence in sentences):
        raise InputError(f"{place}: a sentence holds a line break. Use --json.")


def json_line(content: dict[str, Any]) -> str:
    return json.dumps(content, ensure_ascii=False) + "\n"
