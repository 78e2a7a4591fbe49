"""A file that a user names, or standard input."""

import re
import sys
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from sentorder.corpora.text import decode_text
from sentorder.errors import InputError

KINDS = {".csv": "csv", ".tsv": "csv", ".parquet": "parquet"}
KINDS |= dict.fromkeys((".jsonl", ".ndjson", ".json"), "jsonl")


@dataclass
class UserFile:
    path: Path  # "-" is standard input
    encoding: str | None = None
    given_kind: str | None = None

    def __str__(self) -> str:
        return "standard input" if str(self.path) == "-" else str(self.path)

    @property
    def kind(self) -> str:
        return self.given_kind or KINDS.get(self.path.suffix.lower(), "text")

    @cached_property
    def content(self) -> bytes:
        try:
            return sys.stdin.buffer.read() if str(self.path) == "-" else self.path.read_bytes()
        except OSError as error:
            raise InputError(f"Cannot read {self}: {error.strerror}. Check the path.") from error

    @cached_property
    def text(self) -> str:
        """The text, with every line ending in a plain newline."""
        text = decode_text(self.content, self, self.encoding)
        if "\0" in text:
            raise InputError(
                f"{self} holds NUL characters, so it is binary or UTF-16 with no byte-order mark. "
                "Save it as UTF-8 text, or name its encoding."
            )
        if not text.strip():
            raise InputError(f"{self} is empty. Give a file with text in it.")
        # Files that were joined end to end keep their byte-order marks.
        return re.sub("(?:\r\n?|\n)\ufeff?", "\n", text)
