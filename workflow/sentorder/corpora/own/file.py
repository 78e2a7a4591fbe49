"""A file that a user names, or standard input."""

import io
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import BinaryIO

from sentorder.corpora.text import decode_text
from sentorder.errors import InputError
from sentorder.limits import MAX_LINE_BYTES

KINDS = {".csv": "csv", ".tsv": "csv", ".parquet": "parquet"}
KINDS |= dict.fromkeys((".jsonl", ".ndjson", ".json"), "jsonl")


@dataclass
class UserFile:
    path: Path  # "-" is standard input
    encoding: str | None = None
    given_kind: str | None = None
    language: str = "en"

    def __str__(self) -> str:
        return "standard input" if str(self.path) == "-" else str(self.path)

    @property
    def kind(self) -> str:
        return self.given_kind or KINDS.get(self.path.suffix.lower(), "text")

    @contextmanager
    def opened(self) -> Iterator[BinaryIO]:
        try:
            is_piped = str(self.path) == "-"
            with nullcontext(sys.stdin.buffer) if is_piped else self.path.open("rb") as stream:
                yield stream
        except OSError as error:
            raise InputError(f"Cannot read {self}: {error.strerror}. Check the path.") from error

    @cached_property
    def content(self) -> bytes:
        with self.opened() as stream:
            is_binary = self.kind == "parquet" or self.path.suffix == ".npy"
            return stream.read() if is_binary else self.read_lines(stream)

    def read_lines(self, stream: BinaryIO) -> bytes:
        """Refuse an endless line before it fills the memory. A JSON array may well be one line."""
        ends = (b"\n", b"\r", *[b'"'] * (self.path.suffix.lower() == ".json"))
        content, run = io.BytesIO(), 0
        while piece := stream.read(1 << 16):
            content.write(piece)
            end = max(map(piece.rfind, ends))
            run = len(piece) - end - 1 if end >= 0 else run + len(piece)
            if run > MAX_LINE_BYTES:
                line = content.getvalue().count(b"\n") + 1
                raise InputError(
                    f"{self}, line {line}: it is longer than the limit of "
                    f"{MAX_LINE_BYTES // 10**6} MB. Cut the text into shorter documents."
                )
        return content.getvalue()

    @cached_property
    def text(self) -> str:
        """The text, with every line ending in a plain newline."""
        text = decode_text(self.content, self, self.encoding)
        if "\0" in text:
            raise InputError(
                f"{self} holds NUL characters, so it is binary or UTF-16 with no byte-order mark. "
                "Save it as UTF-8 text, or name its encoding."
            )
        if not text or text.isspace():
            raise InputError(f"{self} is empty. Give a file with text in it.")
        # Files that were joined end to end keep their byte-order marks.
        return text.replace("\r\n", "\n").replace("\r", "\n").replace("\n\ufeff", "\n")
