"""A user's file or standard input, and the options that say how to read it."""

import io
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import BinaryIO, Literal

from sentorder.inputs.encoding import DecodedText, decode_bytes
from sentorder.inputs.kinds import (
    KIND_BY_SUFFIX,
    FileKind,
    guess_kind,
    refuse_binary_format,
    refuse_source_format,
)
from sentorder.inputs.layouts import Layout
from sentorder.support.errors import InputError, require_text
from sentorder.support.limits import MAX_LINE_BYTES, check_text_length
from sentorder.support.schema import SettingsModel
from sentorder.text.sentences import Language

Units = Literal["sentences", "paragraphs", "items"]
# Two line breaks with only spaces between them. Allowing NUL bytes makes it match in UTF-16 too.
BLANK_LINE_PATTERN = rb"\n[ \t\r\0]*\n|\r[ \t\0]*\r"


class ReadOptions(SettingsModel):
    """How to read a user's file. An option that is None is detected from the file."""

    kind: FileKind | None = None
    layout: Layout | None = None
    units: Units | None = None
    column: str | None = None  # the column that holds the text
    answer: str | None = None  # the column that holds the gold order, or "none"
    encoding: str | None = None
    language: Language = "en"


@dataclass(frozen=True)
class UserFile:
    """An input file, which is read and decoded once, on first use."""

    path: Path  # "-" is standard input
    read_options: ReadOptions = ReadOptions()  # noqa: RUF009 (it is frozen)
    # Set by commands that move the file's units. There, a block of lines may well be one document,
    # whereas in a corpus it is more likely to be a document per line.
    units_will_move: bool = False

    @classmethod
    def from_text(cls, text: str, name: str, read_options: ReadOptions | None = None) -> "UserFile":
        """Return an in-memory file with this text. `name` is its path, and is never opened."""
        require_text(text, name)
        check_text_length(len(text), name)
        file = cls(Path(name), read_options or ReadOptions())
        vars(file)["content"] = text.encode(errors="replace")  # fills the cached property
        return file

    def __str__(self) -> str:
        return "standard input" if str(self.path) == "-" else str(self.path)

    @property
    def suffix(self) -> str:
        return self.path.suffix.lower()

    @property
    def declared_kind(self) -> FileKind | None:
        """The kind that `--format` or else the suffix gives, without reading the file."""
        return self.read_options.kind or KIND_BY_SUFFIX.get(self.suffix)

    @cached_property
    def kind(self) -> FileKind:
        """The kind of file, according to `--format`, else the suffix, else the content."""
        if declared_kind := self.declared_kind:
            return declared_kind
        if self.read_options.layout:
            return "text"
        if self.content.startswith(b"PAR1"):
            return "parquet"
        refuse_source_format(self.suffix, self.text, self)
        return guess_kind(self.text, self.read_options.language)

    @property
    def is_table(self) -> bool:
        """Whether the file is CSV, JSON or Parquet."""
        return self.kind not in ("text", "markdown")

    @contextmanager
    def open_bytes(self) -> Iterator[BinaryIO]:
        """Open the file or standard input, and turn an `OSError` into an `InputError`."""
        try:
            is_stdin = str(self.path) == "-"
            with nullcontext(sys.stdin.buffer) if is_stdin else self.path.open("rb") as stream:
                yield stream
        except OSError as error:
            raise InputError(f"Cannot read {self}: {error.strerror}. Check the path.") from error

    @cached_property
    def content(self) -> bytes:
        """The file's bytes."""
        with self.open_bytes() as stream:
            is_binary = self.read_options.kind == "parquet" or self.suffix in (".parquet", ".npy")
            return stream.read() if is_binary else self.read_within_limit(stream)

    def read_within_limit(self, stream: BinaryIO) -> bytes:
        """Return all the bytes of a text stream, refusing a binary format or an oversized document.

        It reads in chunks, so that it can refuse before memory fills. A document is taken to end at
        a line break or, if blocks of lines may be reordered, at a blank line.
        """
        has_rows = self.declared_kind in ("csv", "jsonl")
        has_blocks = self.units_will_move and not has_rows and self.read_options.layout != "lines"
        if has_blocks:
            boundary_pattern = BLANK_LINE_PATTERN
        elif self.suffix == ".json":
            # A whole JSON array may be on one line, so a quote counts as a boundary too.
            boundary_pattern = rb'[\r\n"]'
        else:
            boundary_pattern = rb"[\r\n]"
        content = io.BytesIO()
        document_start = 0
        while chunk := stream.read(1 << 16):
            if not content.tell():
                refuse_binary_format(chunk, self)
            content.write(chunk)
            # Searching the reversed chunk finds its last boundary.
            if boundary := re.search(boundary_pattern, chunk[::-1]):
                document_start = content.tell() - boundary.start()
            if content.tell() - document_start > MAX_LINE_BYTES:
                line = content.getvalue().count(b"\n", 0, document_start) + 1
                raise InputError(
                    f"{self}, line {line}: the document is longer than the limit of "
                    f"{MAX_LINE_BYTES // 10**6} MB. Cut the text into shorter documents"
                    + (", or give --layout lines or --format." if has_blocks else ".")
                )
        return content.getvalue()

    @cached_property
    def decoded(self) -> DecodedText:
        """The text with its original line endings, and its encoding."""
        decoded = decode_bytes(self.content, self, self.read_options.encoding)
        if "\0" in decoded.text:
            raise InputError(
                f"{self} holds NUL characters, so it is binary or UTF-16 with no byte-order mark. "
                "Save it as UTF-8 text, or name its encoding."
            )
        return decoded

    @cached_property
    def text(self) -> str:
        """The text with line endings normalized. Spans index `decoded.text`, not this text."""
        text = self.decoded.text.replace("\r\n", "\n").replace("\r", "\n")
        # Files that were concatenated keep their byte-order marks.
        return text.replace("\n\ufeff", "\n")

    @property
    def is_empty(self) -> bool:
        """Whether the file holds only whitespace. A Parquet file never counts as empty."""
        return self.kind != "parquet" and (not self.text or self.text.isspace())

    def encode_text(self, text: str) -> bytes:
        """Return `text` in this file's encoding, with the file's byte-order mark if it has one.

        Refuse if the encoding cannot hold `text`, or does not reproduce the file's original bytes.
        """
        old_text, encoding, _ = self.decoded
        try:
            old_bytes = old_text.encode(encoding)
            new_bytes = text.encode(encoding)
        except UnicodeError as error:
            raise InputError(
                f"{self} is in {encoding}, which cannot hold that text. Save it as UTF-8."
            ) from error
        if not self.content.endswith(old_bytes):
            raise InputError(
                f"{self} cannot be written back exactly in {encoding}. Save it as UTF-8."
            )
        byte_order_mark = self.content.removesuffix(old_bytes)
        return byte_order_mark + new_bytes
