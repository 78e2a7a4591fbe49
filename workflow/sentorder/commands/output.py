"""Where results go. A file is replaced only by a run that finishes."""

import csv
import io
import json
import logging
import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, TextIO

from sentorder.report.rendering.escaping import csv_text
from sentorder.support.errors import InputError
from sentorder.support.replacing import replacing

RECORD_SUFFIXES = (".jsonl", ".ndjson", ".json", ".csv", ".tsv", ".parquet")
TRUNCATED = "the model read a truncated copy of a sentence"

log = logging.getLogger(__name__)


class Report(NamedTuple):
    """A kind of output that must not replace a text, and the sign of a file of that kind."""

    name: str
    sign: bytes


JSON = Report("JSON", rb'\A(\{".*\}\r?\n)+\Z')
DIFF = Report("a diff", rb"(?m)^--- .*\n\+\+\+ .*\n@@ ")
CONFIDENCE = Report("confidence figures", rb"(?m)^# confidence (\d|unknown)")


@dataclass(frozen=True)
class Output:
    """What `--output` and `--json` ask for."""

    path: Path | None = None
    json_is_asked: bool = False
    report: Report | None = None  # what is written in place of the text, if not JSON

    @property
    def suffix(self) -> str:
        return self.path.suffix.lower() if self.path else ""

    @property
    def is_json(self) -> bool:
        """Whether a command writes JSON Lines, which then become what the suffix names."""
        return self.json_is_asked or self.suffix in RECORD_SUFFIXES

    def replaces(self, file: Path) -> bool:
        with suppress(OSError):
            if self.path and self.path.is_file():
                status = os.fstat(sys.stdin.fileno()) if str(file) == "-" else file.stat()
                return os.path.samestat(status, self.path.stat())
        return False

    def protect(self, *inputs: Path | str | None) -> None:
        """Refuse to write over a file that is read, or over one in a model's folder."""
        if not self.path or not self.path.is_file():
            return
        for given in (Path(given) for given in inputs if given):
            is_model = self.suffix in (".json", ".safetensors") and given.is_dir()
            if self.replaces(given) or (is_model and given.samefile(self.path.parent)):
                raise InputError(
                    f"{self.path} is an input, and would be lost. Name another --output."
                )

    @contextmanager
    def opened(self) -> Iterator[TextIO]:
        if (path := self.path) is None or str(path) == "-":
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
            self.protect_text(path)
            with replacing(path) as partial:
                with partial.open("w", encoding="utf-8") as stream:
                    yield stream
                if self.suffix in RECORD_SUFFIXES and not self.keeps_json:
                    rewrite(partial, self.suffix)

    def protect_text(self, path: Path) -> None:
        """Refuse to write a report over a file that is not an earlier report of the same kind."""
        report = JSON if self.json_is_asked else self.report
        if not report or self.suffix in (*RECORD_SUFFIXES, ".diff", ".patch") or not path.exists():
            return
        content = path.read_bytes()
        if content.strip() and not re.search(report.sign, content):
            raise InputError(
                f"{path} holds text that would be lost, replaced by {report.name}. Name another "
                "--output, or delete that file."
            )

    @property
    def keeps_json(self) -> bool:
        """Under `--json`, a file of JSON gets just what would be printed."""
        return self.json_is_asked and ("json" in self.suffix or self.suffix not in RECORD_SUFFIXES)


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


def warn(places: list[str], what: str) -> None:
    if places:
        others = f" and {len(places) - 1:,} more" if len(places) > 1 else ""
        log.warning("Warning: %s%s: %s.", places[0], others, what)
