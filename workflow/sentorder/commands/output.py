"""Write a command's results to standard output or a file, without overwriting the user's text."""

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
from sentorder.support.replacing import replace_contents

RECORD_SUFFIXES = (".jsonl", ".ndjson", ".json", ".csv", ".tsv", ".parquet")
TRUNCATION_WARNING = "the model read a truncated copy of a sentence"
OUTPUT_IS_COMPLETE = "The output has the full sentence"

log = logging.getLogger(__name__)


class ReportKind(NamedTuple):
    """A kind of output that describes a text, and so must not overwrite one."""

    name: str
    pattern: bytes  # matches a file that holds an earlier report of this kind


# Every line is a JSON object.
JSON_REPORT = ReportKind("JSON", rb'\A(\{".*\}\r?\n)+\Z')
# The header of a unified diff: a `---` line, a `+++` line and the start of a hunk.
DIFF_REPORT = ReportKind("a diff", rb"(?m)^--- .*\n\+\+\+ .*\n@@ ")
# A comment line written by `order --confidence`.
CONFIDENCE_REPORT = ReportKind("confidence figures", rb"(?m)^# confidence (\d|unknown)")


@dataclass(frozen=True)
class Output:
    """The destination and format of a command's results, as set by `--output` and `--json`."""

    path: Path | None = None
    json_flag: bool = False
    report: ReportKind | None = None  # set if the command writes a report other than JSON

    @property
    def suffix(self) -> str:
        """The output file's suffix in lower case, or an empty string."""
        return self.path.suffix.lower() if self.path else ""

    @property
    def is_json(self) -> bool:
        """Whether to write JSON Lines: `--json` was given, or the suffix names a record format.

        `open_stream` may convert them to that format afterwards.
        """
        return self.json_flag or self.suffix in RECORD_SUFFIXES

    @property
    def writes_json_unchanged(self) -> bool:
        """Whether `--json` was given, and the suffix does not ask for CSV, TSV or Parquet."""
        return self.json_flag and ("json" in self.suffix or self.suffix not in RECORD_SUFFIXES)

    def overwrites(self, file: Path) -> bool:
        """Return whether the output is the same file as `file`, where `-` is standard input."""
        with suppress(OSError):
            if self.path and self.path.is_file():
                status = os.fstat(sys.stdin.fileno()) if str(file) == "-" else file.stat()
                return os.path.samestat(status, self.path.stat())
        return False

    def refuse_overwriting(self, *inputs: Path | str | None) -> None:
        """Raise an error if the output is an input file, or a model file in an input folder."""
        if not self.path or not self.path.is_file():
            return
        has_model_suffix = self.suffix in (".json", ".safetensors")
        for source in map(Path, filter(None, inputs)):
            may_be_model = has_model_suffix and source.is_dir()
            if self.overwrites(source) or (may_be_model and source.samefile(self.path.parent)):
                raise InputError(
                    f"{self.path} is an input, and would be lost. Name another --output."
                )

    @contextmanager
    def open_stream(self) -> Iterator[TextIO]:
        """Yield a UTF-8 stream to the output file, or to standard output if that is None or `-`.

        A regular file is replaced only if the block succeeds. JSON Lines are then converted to the
        format that its suffix names. A report may not replace a text: see
        `refuse_report_over_text`.
        """
        path = self.path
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
            self.refuse_report_over_text(path)
            with replace_contents(path) as temporary_path:
                with temporary_path.open("w", encoding="utf-8") as stream:
                    yield stream
                if self.suffix in RECORD_SUFFIXES and not self.writes_json_unchanged:
                    convert_json_lines(temporary_path, self.suffix)

    def refuse_report_over_text(self, path: Path) -> None:
        """Raise an error if a report would replace anything but an earlier report of its kind.

        A blank file, or one whose suffix is meant for reports, may always be replaced.
        """
        report = JSON_REPORT if self.json_flag else self.report
        if not report or self.suffix in (*RECORD_SUFFIXES, ".diff", ".patch") or not path.exists():
            return
        content = path.read_bytes()
        if content.strip() and not re.search(report.pattern, content):
            raise InputError(
                f"{path} holds text that would be lost, replaced by {report.name}. Name another "
                "--output, or delete that file."
            )


def convert_json_lines(path: Path, suffix: str) -> None:
    """Convert a file of JSON Lines, in place, to the format that `suffix` names."""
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
            writer = csv.writer(file, delimiter="," if suffix == ".csv" else "\t")
            if records:
                writer.writerow(records[0].keys())
            for record in records:
                writer.writerow(map(format_csv_cell, record.values()))


def format_csv_cell(value: Any) -> str:
    """Format a value for CSV. Text is escaped so that a spreadsheet will not run it as a formula.

    None becomes an empty cell, and any other value is written as JSON.
    """
    if isinstance(value, str):
        is_integer = value.removeprefix("-").isdecimal()
        return value if is_integer else csv_text(value)
    return "" if value is None else json.dumps(value, ensure_ascii=False)


def require_single_lines(sentences: list[str], place: str) -> None:
    """Raise an error if the sentences cannot be printed one per line."""
    if any("\n" in sentence or "\r" in sentence for sentence in sentences):
        raise InputError(f"{place}: a sentence contains a line break. Use --json.")


def json_line(content: dict[str, Any]) -> str:
    """Return a record as one line of JSON with its newline, leaving non-ASCII text unescaped."""
    return json.dumps(content, ensure_ascii=False) + "\n"


def warn_at(places: list[str], message: str) -> None:
    """Log one warning that names the first place and counts the rest, if there are any places."""
    if places:
        others = f" and {len(places) - 1:,} more" if len(places) > 1 else ""
        log.warning("Warning: %s%s: %s.", places[0], others, message)
