"""A file that a user names, or standard input."""

import io
import re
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
BLANK_LINE = rb"\n[ \t\r\0]*\n|\r[ \t\0]*\r"  # in UTF-16 too


@dataclass
class UserFile:
    path: Path  # "-" is standard input
    encoding: str | None = None
    given_kind: str | None = None
    language: str = "en"
    blank_lines_end_documents: bool = False

    def __str__(self) -> str:
        return "standard input" if str(self.path) == "-" else str(self.path)

    @property
    def kind(self) -> str:
        return self.given_kind or KINDS.get(self.path.suffix.lower(), "text")

    @property
    def may_be_misread(self) -> bool:
        """Whether its encoding is a guess, which a byte-order mark is not."""
        is_known = self.encoding or self.content.startswith((b"\xff\xfe", b"\xfe\xff"))
        return not is_known and self.content.decode("utf-8", "ignore").encode() != self.content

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
        """Refuse an endless document before it fills the memory."""
        # A JSON array may well be one line.
        end = rb'[\r\n"]' if self.path.suffix.lower() == ".json" else rb"[\r\n]"
        end = BLANK_LINE if self.blank_lines_end_documents else end
        content, start = io.BytesIO(), 0
        while piece := stream.read(1 << 16):
            content.write(piece)
            if found := re.search(end, piece[::-1]):
                start = content.tell() - found.start()
            if content.tell() - start > MAX_LINE_BYTES:
                line = content.getvalue().count(b"\n", 0, start) + 1
                raise InputError(
                    f"{self}, line {line}: the document is longer than the limit of "
                    f"{MAX_LINE_BYTES // 10**6} MB. Cut the text into shorter documents."
                )
        return content.getvalue()

    @cached_property
    def decoded(self) -> str:
        text = decode_text(self.content, self, self.encoding)
        if "\0" in text:
            raise InputError(
                f"{self} holds NUL characters, so it is binary or UTF-16 with no byte-order mark. "
                "Save it as UTF-8 text, or name its encoding."
            )
        if not text or text.isspace():
            raise InputError(f"{self} is empty. Give a file with text in it.")
        return text

    @cached_property
    def text(self) -> str:
        """The text, with every line ending in a plain newline."""
        # Files that were joined end to end keep their byte-order marks.
        return self.decoded.replace("\r\n", "\n").replace("\r", "\n").replace("\n\ufeff", "\n")
