"""Atomic writes, and versioned JSON and Parquet files.

Each stored file carries a stamp with the name and version of its format. It is read only if this
release supports that version.
"""

import json
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from sentorder.support.errors import InputError

PARQUET_STAMP_KEY = b"sentorder"  # in the metadata of the Parquet schema


@contextmanager
def explain_write_errors(path: Path) -> Iterator[None]:
    """Convert a failed write into an `OSError` that names the file.

    Python and pyarrow leave out the name, and safetensors and tokenizers raise other exceptions.
    """
    try:
        yield
    except Exception as error:
        if isinstance(error, OSError) and error.errno:
            name = error.filename2 or error.filename or str(path)
            raise OSError(error.errno, os.strerror(error.errno), name) from error
        # Libraries written in Rust report "No space left on device (os error 28)".
        if match := re.search(r"\(os error (\d+)\)", str(error)):
            errno = int(match[1])
            raise OSError(errno, os.strerror(errno), str(path)) from error
        raise


@contextmanager
def atomic_write(path: Path) -> Iterator[Path]:
    """Yield a temporary path to write to, which is renamed to `path` only if the block succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f"{path.name}.partial")
    try:
        with explain_write_errors(path):
            yield partial
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


@dataclass(frozen=True)
class FileFormat:
    """A kind of stored file. `version` is the one written; it and all earlier ones can be read."""

    name: str
    version: int

    @property
    def stamp(self) -> dict[str, Any]:
        """The fields that identify this format and version inside a file."""
        return {"format": self.name, "version": self.version}

    def check(self, stamp: Any, path: Path) -> None:
        """Raise `InputError` unless a file's stamp names this format and a supported version."""
        if not isinstance(stamp, dict) or stamp.get("format") != self.name:
            raise InputError(f"{path} is not a sentorder {self.name} file. Check the path.")
        if stamp.get("version") not in range(1, self.version + 1):
            raise InputError(
                f"{path} has {self.name} format version {stamp.get('version')}, and this release "
                f"reads up to {self.version}. Upgrade sentorder."
            )

    def schema(self, fields: dict[str, pa.DataType]) -> pa.Schema:
        """Return an Arrow schema with these fields, and the stamp in its metadata."""
        return pa.schema(fields, metadata={PARQUET_STAMP_KEY: json.dumps(self.stamp)})

    def open_parquet(self, path: Path) -> pq.ParquetFile:
        """Open a Parquet file and check its stamp."""
        try:
            file = pq.ParquetFile(path)
        except (OSError, pa.ArrowInvalid) as error:
            raise unreadable_file_error(path, error) from error
        metadata = file.schema_arrow.metadata or {}
        stamp = json.loads(metadata.get(PARQUET_STAMP_KEY, "{}"))
        self.check(stamp, path)
        return file

    def write_json(self, path: Path, content: dict[str, Any]) -> None:
        """Atomically write one JSON object that holds the stamp and `content`."""
        with atomic_write(path) as partial:
            partial.write_text(json.dumps(self.stamp | content, indent=2) + "\n", encoding="utf-8")

    def read_json(self, path: Path) -> dict[str, Any]:
        """Read a JSON file and check its stamp. The result includes the stamp's fields."""
        try:
            content = json.loads(path.read_bytes())
        except (OSError, ValueError, RecursionError) as error:
            raise unreadable_file_error(path, error) from error
        self.check(content, path)
        return content


def has_format_stamp(parquet: Path) -> bool:
    """Return whether a Parquet file exists and carries the stamp of any sentorder format."""
    return parquet.is_file() and PARQUET_STAMP_KEY in (pq.read_schema(parquet).metadata or {})


def unreadable_file_error(path: Path, error: Exception) -> InputError:
    """Return the `InputError` to raise when reading a stored file has failed with `error`."""
    cause = "it does not exist" if isinstance(error, FileNotFoundError) else str(error)
    return InputError(f"Cannot read {path}: {cause}. Check the path, or make the file again.")
