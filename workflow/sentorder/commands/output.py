"""Where results go. A file is replaced only by a run that finishes."""

import csv
import io
import json
import logging
import os
import shutil
import sys
import tempfile
import textwrap
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TextIO

from sentorder.errors import InputError
from sentorder.report.escaping import csv_text

RECORD_SUFFIXES = (".jsonl", ".ndjson", ".json", ".csv", ".tsv", ".parquet")
TRUNCATED = "the model read a truncated copy of a sentence"

log = logging.getLogger(__name__)


def holds_records(path: Path | None) -> bool:
    return bool(path and path.suffix.lower() in RECORD_SUFFIXES)


def is_same_file(output: Path | None, path: Path) -> bool:
    with suppress(OSError):
        if output and output.is_file():
            status = os.fstat(sys.stdin.fileno()) if str(path) == "-" else path.stat()
            return os.path.samestat(status, output.stat())
    return False


def protect(output: Path | None, *inputs: Path | str | None) -> None:
    """Refuse to write over a file that is read, or over one in a model's folder."""
    if not output or not output.is_file():
        return
    for path in (Path(path) for path in inputs if path):
        is_model = output.suffix in (".json", ".safetensors") and path.is_dir()
        if is_same_file(output, path) or (is_model and path.samefile(output.parent)):
            raise InputError(f"{output} is an input, and would be lost. Name another --output.")


@contextmanager
def opened(path: Path | None, convert: bool = False) -> Iterator[TextIO]:
    """JSON Lines become what the path's suffix names, but an array in `.json` only if `convert`."""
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
            if holds_records(path) and (convert or path.suffix.lower() != ".json"):
                rewrite(partial, path.suffix.lower())
            if target.exists():
                shutil.copymode(target, partial)
            partial.replace(target)


def rewrite(path: Path, suffix: str) -> None:
    if suffix in (".jsonl", ".ndjson"):
        return
    records = list(map(json.loads, path.read_bytes().splitlines()))
    if suffix == ".json":
        path.write_text(json.dumps(records, ensure_ascii=False, indent=2) + "\n", encoding="utf-8")
    elif suffix == ".parquet":
        import pyarrow as pa
        import pyarrow.parquet as pq

        pq.write_table(pa.Table.from_pylist(records), path)
    else:
        with path.open("w", encoding="utf-8", newline="") as file:
            table = csv.writer(file, delimiter="," if suffix == ".csv" else "\t")
            table.writerows([*records[:1], *(map(cell, record.values()) for record in records)])


def cell(value: Any) -> str:
    if isinstance(value, str):
        return value if value.removeprefix("-").isdecimal() else csv_text(value)
    return "" if value is None else json.dumps(value, ensure_ascii=False)


def check_printable(sentences: list[str], place: str) -> None:
    if any("\n" in sentence or "\r" in sentence for sentence in sentences):
        raise InputError(f"{place}: a sentence holds a line break. Use --json.")


def json_line(content: dict[str, Any]) -> str:
    return json.dumps(content, ensure_ascii=False) + "\n"


def opening(text: str) -> str:
    short = textwrap.shorten(text[:200], 36, placeholder="…")
    return f'"{short if len(short) > 1 else text[:35] + "…"}"'


def warn(places: list[str], what: str) -> None:
    if places:
        others = f" and {len(places) - 1:,} more" if len(places) > 1 else ""
        log.warning("Warning: %s%s: %s.", places[0], others, what)
