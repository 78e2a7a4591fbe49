"""What is read from a file: passages, each a run of units that may change places."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from sentorder.inputs.file import Units, UserFile
from sentorder.inputs.layouts import Layout
from sentorder.inputs.markdown.page import Page
from sentorder.support.limits import MAX_SENTENCES, check_document
from sentorder.text.labels import normalized

HEADING_WORDS, CONTEXT_WORDS = 12, 32


class Span(NamedTuple):
    """Where a unit stands in the decoded text."""

    start: int
    end: int
    line: int  # from 1
    indent: int = 0  # of an item's lines after its first


@dataclass
class Passage:
    id: str
    place: str
    sentences: list[str]  # what a model reads of each unit
    # In text and Markdown:
    spans: list[Span] = field(default_factory=list)
    units: Units = "sentences"
    heading: list[str] = field(default_factory=list)  # lines that stay above it
    footer: list[str] = field(default_factory=list)  # lines that stay below it
    is_labelled: bool = False  # each unit runs from a label to the next
    section: str = ""  # the heading that it stands under
    context: str = ""  # the heading and the paragraph that a reader has just passed
    # A unit that goes on from the block before it, or leads into the next, stays at its end.
    first_stays: bool = False
    last_stays: bool = False
    # In a table:
    row: dict[str, Any] = field(default_factory=dict)
    slots: list[int] | None = None  # each sentence's index in its list, which may have empty items
    listed: int = 0  # the length of that list
    # For each empty column such as `sentence1`, its index among those and the number in its name.
    missing: dict[int, int] = field(default_factory=dict)
    answer: str | None = None  # the cell of `row` that gives the right order
    columns: dict[str, list[Any]] = field(default_factory=dict)  # if it had a row a sentence

    def as_given(self, indices: list[int]) -> list[int]:
        return [self.slots[index] for index in indices] if self.slots else indices

    @property
    def can_move(self) -> bool:
        return len(self.sentences) - self.first_stays - self.last_stays > 1

    @property
    def lines(self) -> list[int]:
        """Return the line of each unit. A table's have the number of their row."""
        row = int(self.place.rpartition(" ")[2])
        return [span.line for span in self.spans] or [row] * len(self.sentences)

    def check_limits(self, text: str = "", most: int = MAX_SENTENCES) -> None:
        """With the `text` that the spans count, a sentence's markup counts too."""
        has_markup = text and self.spans and self.units == "sentences"
        written = [text[span.start : span.end] for span in self.spans] if has_markup else None
        check_document(written or self.sentences, self.place, most)


def context_of(heading: str, paragraph: str) -> str:
    lines = heading.split()[:HEADING_WORDS], paragraph.split()[-CONTEXT_WORDS:]
    return normalized("\n".join(map(" ".join, filter(None, lines))))


@dataclass(frozen=True)
class FileContents:
    file: UserFile
    passages: list[Passage]
    layout: Layout | None = None  # of plain text
    # A draft is one piece of writing, and is printed whole. Other files hold many documents.
    is_draft: bool = False
    # Of Markdown: the parsed text, and how many sentences are held by markup.
    page: Page | None = None
    held: int = 0
    citing: int = 0  # passages that were left out as references

    @property
    def text(self) -> str:
        return "" if self.file.is_table else self.file.decoded.text

    def check_limits(self) -> None:
        for passage in self.passages:
            passage.check_limits(self.text)
