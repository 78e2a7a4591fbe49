"""A user's file as the passages to work on, and the file again with its units moved."""

import difflib
import logging
import os
import re
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TextIO

from sentorder.corpora.drafts.draft import Draft, Passage, Units
from sentorder.corpora.own.file import UserFile
from sentorder.corpora.own.plain import Layout
from sentorder.corpora.own.reading import OwnDocument, read_own
from sentorder.errors import InputError
from sentorder.limits import MAX_CHARACTERS, MAX_SENTENCES
from sentorder.mending.constraints import Constraints

MARKDOWN_SUFFIXES = (".md", ".markdown")
# Read as a sentence a line, a heading, fence, table or front matter would be torn apart.
STRUCTURE = re.compile(
    r"\A(---|\+\+\+)$|^ {,3}(#{1,6} (?!confidence |next best )|\||>|(==+|--+) *$)|^[-*+] .*\n +\w",
    re.MULTILINE,
)
FENCE = re.compile(r"^ {,3}(```|~~~)[\w ]*$(?s:.*?)^ {,3}\1$", re.MULTILINE)

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Passages:
    file: UserFile
    documents: list[OwnDocument]
    draft: Draft | None = None

    @classmethod
    def read(
        cls, file: UserFile, units: Units | None, layout: Layout | None, column: str | None
    ) -> "Passages":
        if units and (layout or file.kind != "text"):
            raise InputError("--units is for Markdown or prose. Drop it, or --layout or --format.")
        if not (units := units or (None if layout else usual_units(file))):
            return cls(file, read_own(file, layout or "sentences", column))
        from sentorder.corpora.drafts.reading import read_draft

        file.blank_lines_end_documents = True
        draft = read_draft(
            file.decoded, units, file, file.language, is_markdown(file) or units == "items"
        )
        documents = [
            OwnDocument(str(n), f"{file}, line {p.units[0].line}", [u.text for u in p.units])
            for n, p in enumerate(draft.passages, 1)
        ]
        return cls(file, documents, draft)

    def fixed_ends(self) -> list[Constraints]:
        if not self.draft:
            return [Constraints()] * len(self.documents)
        return list(map(ends_of, self.draft.passages))

    def lines(self, number: int) -> list[int]:
        """Return the line of each unit of a document. A table's have that of their row."""
        if self.draft:
            return [unit.line for unit in self.draft.passages[number].units]
        document = self.documents[number]
        line = int(re.findall(r"\d+", f"1 {document.place.removeprefix(str(self.file))}")[-1])
        if self.file.kind != "text":
            return [line] * len(document.sentences)
        text, start, lines = self.file.text, self.line_starts[line - 1], []
        for sentence in document.sentences:
            # Lines may have been joined, and a hyphen between them dropped.
            opening = r"\s+".join(map(re.escape, sentence[:12].split()))
            if found := re.compile(opening).search(text, start, start + 2 * MAX_CHARACTERS):
                start = found.start()
            lines.append(bisect_right(self.line_starts, start))
            start += len(sentence) - 1 if found else 0
        return lines

    @cached_property
    def line_starts(self) -> list[int]:
        return [0, *(end.end() for end in re.finditer("\n", self.file.text))]

    def as_one(self) -> list[OwnDocument]:
        if not self.documents:
            raise InputError(f"{self.file} has no such units to insert among. Try other --units.")
        if len(units := [s for d in self.documents for s in d.sentences]) >= MAX_SENTENCES:
            raise InputError(
                f"{self.file} has {len(units):,} units in all, and with the new one the limit is "
                f"{MAX_SENTENCES}. Give only the section that it belongs in."
            )
        return [OwnDocument("1", str(self.file), units)]

    def with_unit(self, position: int, new: str) -> str:
        """`position` counts through all passages. Between two, a finished earlier one gets it."""
        from sentorder.corpora.drafts.inserting import with_unit
        from sentorder.corpora.drafts.reading import FINISHED

        assert self.draft
        if self.draft.kind == "sentences" and not FINISHED.search(new.strip()):
            log.warning("Warning: the new sentence ends in no stop, so it runs into the next.")
        *earlier, passage = self.draft.passages
        for other in earlier:
            if position <= len(other.units) - other.leads_on:
                return with_unit(self.draft, other, position, new)
            position -= len(other.units)
        return with_unit(self.draft, passage, position, new)

    def rewritten(self, orders: Sequence[Sequence[int]]) -> str:
        if not self.draft:
            pairs = zip(self.documents, orders, strict=True)
            return as_lines([[d.sentences[i] for i in order] for d, order in pairs])
        text, refused = self.draft.rewritten(orders)
        for passage in refused:
            log.warning(
                "Warning: %s, line %d: left as it is, since the new order would change its markup.",
                *(self.file, passage.units[0].line),
            )
        return text

    def write(self, stream: TextIO, text: str, as_diff: bool) -> None:
        """A draft goes out in the encoding that it came in."""
        if not as_diff:
            content = encoded_as(self.file, text) if self.draft else text.encode()
        elif b"\0" in (old := self.file.content):  # no patch can be in UTF-16
            content = difference(self.file.decoded.encode(), text.encode(), self.file)
        else:
            new = encoded_as(self.file, text) if self.draft else text.encode()
            content = difference(old, new, self.file)
        stream.flush()
        stream.buffer.write(content)


def is_markdown(file: UserFile) -> bool:
    return file.path.suffix.lower() in MARKDOWN_SUFFIXES


def usual_units(file: UserFile) -> Units | None:
    if file.given_kind or file.kind != "text":
        return None
    file.blank_lines_end_documents = True
    is_document = FENCE.search(file.text) or (is_markdown(file) and STRUCTURE.search(file.text))
    return "sentences" if is_document else None


def ends_of(passage: Passage) -> Constraints:
    last = len(passage.units) - 1
    return Constraints(0 if passage.is_continued else None, last if passage.leads_on else None)


def as_lines(documents: Sequence[Sequence[str]]) -> str:
    return "\n".join("".join(f"{sentence}\n" for sentence in document) for document in documents)


def difference(old: bytes, new: bytes, file: UserFile) -> bytes:
    before, after = (re.findall(rb".*\n|.+", content) for content in (old, new))
    name = os.fsencode(str(file))
    lines = difflib.diff_bytes(difflib.unified_diff, before, after, name, name)
    unended = b"\n\\ No newline at end of file\n"
    return b"".join(line if line.endswith(b"\n") else line + unended for line in lines)


def check_diff(file: UserFile, as_diff: bool, as_json: bool) -> None:
    if as_diff and as_json:
        raise InputError("--diff and --json both say what to print. Drop one.")
    if as_diff and file.kind != "text":
        raise InputError(f"--diff is for text, and {file} is {file.kind}. Use --json.")


def encoded_as(file: UserFile, text: str) -> bytes:
    for encoding in filter(None, (file.encoding, "utf-8", "utf-16-le", "utf-16-be", "cp1252")):
        for mark in ("", "\ufeff"):
            if (mark + file.decoded).encode(encoding, "replace") == file.content:
                try:
                    return (mark + text).encode(encoding)
                except UnicodeError as error:
                    raise InputError(
                        f"{file} is in {encoding}, which cannot hold that text. Save it as UTF-8."
                    ) from error
    return text.encode()
