"""The result of reading a file: passages, each a run of units that may be reordered together."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from sentorder.inputs.file import Units, UserFile
from sentorder.inputs.layouts import Layout
from sentorder.inputs.markdown.page import Page
from sentorder.support.limits import MAX_SENTENCES, check_document_size
from sentorder.text.labels import normalize_unicode

MAX_CONTEXT_HEADING_WORDS = 12
MAX_CONTEXT_PARAGRAPH_WORDS = 32


class Span(NamedTuple):
    """The position of a unit in a file's decoded text, as `text[start:end]`."""

    start: int
    end: int
    line: int  # the line that it starts on, from 1
    indent: int = 0  # for a list item, the width of its marker, by which later lines are indented


# A unit's text as a model reads it, and its position in the file.
LocatedUnit = tuple[str, Span]


@dataclass
class Passage:
    """A run of units that may be reordered together, and where they came from."""

    id: str
    place: str  # where it was read, for messages only, such as "a.txt, line 3"
    sentences: list[str]  # the text of each unit as a model reads it, whatever the kind of unit

    # For text and Markdown:
    spans: list[Span] = field(default_factory=list)  # one for each unit
    units: Units = "sentences"
    heading: list[str] = field(default_factory=list)  # lines that stay above it
    footer: list[str] = field(default_factory=list)  # lines that stay below it
    is_labeled: bool = False  # each unit runs from one label, such as "(A)", to the next
    section: str = ""  # the heading that it is under
    context: str = ""  # that heading, and the end of the paragraph before the passage
    # Whether the first or last unit must stay in place, because it continues the previous block
    # or leads into the next one.
    first_stays: bool = False
    last_stays: bool = False

    # For tables:
    row: dict[str, Any] = field(default_factory=dict)  # its first row, if it has several
    row_number: int = 1  # the number of that row's line, or else of the row itself, from 1
    slots: list[int] | None = None  # each sentence's index in the input list, which may have blanks
    input_length: int = 0  # the length of that list
    # For each empty cell such as `sentence1`: its index in that list, and its number for messages.
    missing_sentences: dict[int, int] = field(default_factory=dict)
    answer: str | None = None  # the key in `row` that holds the gold order
    # If it has one row per sentence: the cells of each column.
    columns: dict[str, list[Any]] = field(default_factory=dict)

    def to_input_indices(self, indices: list[int]) -> list[int]:
        """Convert indices into `sentences` to indices into the input list, which counts blanks."""
        return [self.slots[index] for index in indices] if self.slots else indices

    @property
    def can_move(self) -> bool:
        """Whether at least two units are free to move."""
        return len(self.sentences) - self.first_stays - self.last_stays > 1

    @property
    def lines(self) -> list[int]:
        """The line number of each unit. In a table, every unit has the passage's `row_number`."""
        if self.spans:
            return [span.line for span in self.spans]
        return [self.row_number] * len(self.sentences)

    def check_limits(self, text: str = "", max_sentences: int = MAX_SENTENCES) -> None:
        """Refuse a passage that has too many units, or a unit that is too long.

        Given the `text` that the spans index, a sentence's markup counts toward its length.
        """
        sentences = self.sentences
        if text and self.spans and self.units == "sentences":
            sentences = [text[span.start : span.end] for span in self.spans]
        check_document_size(sentences, self.place, max_sentences)


def make_passage(file: UserFile, units: Units, located_units: list[LocatedUnit]) -> Passage:
    """Return a passage of one or more units, with no id yet."""
    texts = [text for text, _ in located_units]
    spans = [span for _, span in located_units]
    return Passage("", f"{file}, line {spans[0].line}", texts, spans, units)


def format_context(heading: str, paragraph: str) -> str:
    """Return a passage's context: the start of its heading, then the previous paragraph's end."""
    heading_start = " ".join(heading.split()[:MAX_CONTEXT_HEADING_WORDS])
    paragraph_end = " ".join(paragraph.split()[-MAX_CONTEXT_PARAGRAPH_WORDS:])
    return normalize_unicode("\n".join(line for line in (heading_start, paragraph_end) if line))


@dataclass(frozen=True)
class FileContents:
    """A file's passages, and what is needed to write the file back."""

    file: UserFile
    passages: list[Passage]
    layout: Layout | None = None  # set for plain text only
    # A draft is one piece of writing, and is printed whole. Other files hold many documents.
    is_draft: bool = False

    # For Markdown:
    page: Page | None = None
    fixed_sentence_count: int = 0  # sentences that cannot move because of the markup around them
    reference_passage_count: int = 0  # passages that were left out as lists of references

    @property
    def text(self) -> str:
        """The text that the passages' spans index. It is empty for a table."""
        return "" if self.file.is_table else self.file.decoded.text

    def check_limits(self) -> None:
        """Refuse the file if a passage has too many units, or a unit that is too long."""
        for passage in self.passages:
            passage.check_limits(self.text)
