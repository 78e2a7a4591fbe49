"""Stored files. Each carries its format's version, and is read only if this release knows it."""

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

PARQUET_KEY = b"sentorder"


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Make a failed write an OSError that names its file.

    Python and pyarrow leave the name out. safetensors and tokenizers raise errors of their own.
    """
    try:
        yield
    except Exception as error:
        if isinstance(error, OSError) and error.errno:
            name = error.filename2 or error.filename or str(path)
            raise OSError(error.errno, os.strerror(error.errno), name) from error
        if found := re.search(r"\(os error (\d+)\)", str(error)):
            raise OSError(int(found[1]), os.strerror(int(found[1])), str(path)) from error
        raise


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """Yield a path to write to, which becomes `path` only if the block finishes."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f"{path.name}.partial")
    try:
        with writing(path):
            yield partial
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


@dataclass(frozen=True)
class FileFormat:
    name: str
    version: int

    @property
    def stamp(self) -> dict[str, Any]:
        return {"format": self.name, "version": self.version}

    def check(self, stamp: Any, path: Path) -> None:
        if not isinstance(stamp, dict) or stamp.get("format") != self.name:
            raise InputError(f"{path} is not a sentorder {self.name} file. Check the path.")
        if stamp.get("version") not in range(1, self.version + 1):
            raise InputError(
                f"{path} has {self.name} format version {stamp.get('version')}, and this release "
                f"reads up to {self.version}. Upgrade sentorder."
            )

    def schema(self, fields: dict[str, pa.DataType]) -> pa.Schema:
        return pa.schema(fields, metadata={PARQUET_KEY: json.dumps(self.stamp)})

    def open_parquet(self, path: Path) -> pq.ParquetFile:
        try:
            file = pq.ParquetFile(path)
        except (OSError, pa.ArrowInvalid) as error:
            raise unreadable(path, error) from error
        self.check(json.loads((file.schema_arrow.metadata or {}).get(PARQUET_KEY, "{}")), path)
        return file

    def write_json(self, path: Path, content: dict[str, Any]) -> None:
        with atomic(path) as partial:
            partial.write_text(json.dumps(self.stamp | content, indent=2) + "\n", encoding="utf-8")

    def read_json(self, path: Path) -> dict[str, Any]:
        try:
            content = json.loads(path.read_bytes())
        except (OSError, ValueError, RecursionError) as error:
            raise unreadable(path, error) from error
        self.check(content, path)
        return content


def is_stamped(parquet: Path) -> bool:
    return parquet.is_file() and PARQUET_KEY in (pq.read_schema(parquet).metadata or {})


def unreadable(path: Path, error: Exception) -> InputError:
    cause = "it does not exist" if isinstance(error, FileNotFoundError) else str(error)
    return InputError(f"Cannot read {path}: {cause}. Check the path, or make the file again.")
