"""A file that a user names, or standard input, and the options that say how to read it."""

import io
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import BinaryIO, Literal

from sentorder.inputs.encoding import Decoded, decode
from sentorder.inputs.kinds import SUFFIXES, FileKind, kind_of_text, refuse_binary, refuse_source
from sentorder.inputs.layouts import Layout
from sentorder.support.errors import InputError, require_text
from sentorder.support.limits import MAX_LINE_BYTES, check_length
from sentorder.support.schema import SettingsModel
from sentorder.text.sentences import Language

Units = Literal["sentences", "paragraphs", "items"]
BLANK_LINE = rb"\n[ \t\r\0]*\n|\r[ \t\0]*\r"  # in UTF-16 too


class ReadOptions(SettingsModel):
    kind: FileKind | None = None
    layout: Layout | None = None
    units: Units | None = None
    column: str | None = None
    answer: str | None = None  # the column that gives the right order, or "none"
    encoding: str | None = None
    language: Language = "en"


@dataclass(frozen=True)
class UserFile:
    path: Path  # "-" is standard input
    reading: ReadOptions = ReadOptions()  # noqa: RUF009 (it is frozen)
    # Its units are to be moved, so one block of lines may well be one document.
    is_worked_on: bool = False

    @classmethod
    def holding(cls, text: str, name: str, reading: ReadOptions | None = None) -> "UserFile":
        """Return what stands in for a file with this text."""
        require_text(text, name)
        check_length(len(text), name)
        file = cls(Path(name), reading or ReadOptions())
        vars(file)["content"] = text.encode(errors="replace")
        return file

    def __str__(self) -> str:
        return "standard input" if str(self.path) == "-" else str(self.path)

    @property
    def suffix(self) -> str:
        return self.path.suffix.lower()

    @cached_property
    def kind(self) -> FileKind:
        """`--format` says, else the suffix, else the content."""
        if given := self.reading.kind or SUFFIXES.get(self.suffix):
            return given
        if self.reading.layout:
            return "text"
        if self.content.startswith(b"PAR1"):
            return "parquet"
        refuse_source(self.suffix, self.text, self)
        return kind_of_text(self.text, self.reading.language)

    @property
    def is_table(self) -> bool:
        return self.kind not in ("text", "markdown")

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
            is_binary = self.reading.kind == "parquet" or self.suffix in (".parquet", ".npy")
            return stream.read() if is_binary else self.read_lines(stream)

    def read_lines(self, stream: BinaryIO) -> bytes:
        """Refuse an endless document before it fills the memory."""
        has_rows = (self.reading.kind or SUFFIXES.get(self.suffix)) in ("csv", "jsonl")
        has_blocks = self.is_worked_on and not has_rows and self.reading.layout != "lines"
        # A JSON array may well be one line.
        end = BLANK_LINE if has_blocks else rb'[\r\n"]' if self.suffix == ".json" else rb"[\r\n]"
        content, start = io.BytesIO(), 0
        while piece := stream.read(1 << 16):
            if not content.tell():
                refuse_binary(piece, self)
            content.write(piece)
            if found := re.search(end, piece[::-1]):
                start = content.tell() - found.start()
            if content.tell() - start > MAX_LINE_BYTES:
                line = content.getvalue().count(b"\n", 0, start) + 1
                raise InputError(
                    f"{self}, line {line}: the document is longer than the limit of "
                    f"{MAX_LINE_BYTES // 10**6} MB. Cut the text into shorter documents"
                    + (", or give --layout lines or --format." if has_blocks else ".")
                )
        return content.getvalue()

    @cached_property
    def decoded(self) -> Decoded:
        found = decode(self.content, self, self.reading.encoding)
        if "\0" in found.text:
            raise InputError(
                f"{self} holds NUL characters, so it is binary or UTF-16 with no byte-order mark. "
                "Save it as UTF-8 text, or name its encoding."
            )
        return found

    @cached_property
    def text(self) -> str:
        """The text, with every line ending in a plain newline. Spans count `decoded.text`."""
        text = self.decoded.text.replace("\r\n", "\n").replace("\r", "\n")
        # Files that were joined end to end keep their byte-order marks.
        return text.replace("\n\ufeff", "\n")

    @property
    def is_empty(self) -> bool:
        return self.kind != "parquet" and (not self.text or self.text.isspace())

    def encoded(self, text: str) -> bytes:
        """Return `text` in this file's encoding, behind its byte-order mark."""
        old, encoding, _ = self.decoded
        try:
            before, after = old.encode(encoding), text.encode(encoding)
        except UnicodeError as error:
            raise InputError(
                f"{self} is in {encoding}, which cannot hold that text. Save it as UTF-8."
            ) from error
        if not self.content.endswith(before):
            raise InputError(f"{self} would not keep its bytes as {encoding}. Save it as UTF-8.")
        return self.content.removesuffix(before) + after
