"""A text, the passages in it whose units may change places, and the text after they have."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from markdown_it import MarkdownIt

Units = Literal["sentences", "paragraphs", "items"]
LINE_END = re.compile(r"\r\n|\r|\n")
Edit = tuple[int, int, str]


class Unit(NamedTuple):
    start: int
    end: int
    line: int  # from 1
    text: str  # what a model reads
    indent: int = 0  # of an item's lines after its first


@dataclass(frozen=True)
class Passage:
    units: list[Unit]
    # A sentence that goes on from the block before it, or leads into the next, stays at its end.
    is_continued: bool = False
    leads_on: bool = False


@dataclass(frozen=True)
class Draft:
    text: str
    kind: Units
    passages: list[Passage]
    parser: MarkdownIt

    def rewritten(self, orders: Sequence[Sequence[int]]) -> tuple[str, list[Passage]]:
        """Put each passage in its order, but for those returned, whose markup that would break."""
        pairs = zip(self.passages, orders, strict=True)
        changes = [(p, edits) for p, order in pairs if (edits := list(self.edits(p, order)))]
        refused = self.unsafe(changes, self.shape(self.text))
        return self.edited([e for p, edits in changes if p not in refused for e in edits]), refused

    def unsafe(self, changes: list[tuple[Passage, list[Edit]]], shape: Counter) -> list[Passage]:
        if self.shape(self.edited([edit for _, edits in changes for edit in edits])) == shape:
            return []
        if not (half := len(changes) // 2):
            return [changes[0][0]]
        return self.unsafe(changes[:half], shape) + self.unsafe(changes[half:], shape)

    def edits(self, passage: Passage, order: Sequence[int]) -> Iterator[Edit]:
        """What stands between units stays, and so do an item's bullet and number."""
        for slot, unit in zip(passage.units, (passage.units[i] for i in order), strict=True):
            if unit is not slot:
                text = self.text[unit.start : unit.end]
                if unit.indent != slot.indent:
                    indented = rf"(?<=[\r\n]) {{{unit.indent}}}(?=[^\r\n])"
                    text = re.sub(indented, " " * slot.indent, text)
                yield slot.start, slot.end, text

    def edited(self, edits: list[Edit]) -> str:
        pieces: list[str] = []
        done = 0
        for start, end, text in sorted(edits):
            pieces += self.text[done:start], text
            done = end
        return "".join([*pieces, self.text[done:]])

    def shape(self, text: str) -> Counter:
        blocks = self.parser.parse(text)
        inline = (child for block in blocks for child in block.children or ())
        return Counter((t.type, t.level) for t in (*blocks, *inline) if t.type != "text")

    @property
    def line_end(self) -> str:
        found = LINE_END.search(self.text)
        return found[0] if found else "\n"
