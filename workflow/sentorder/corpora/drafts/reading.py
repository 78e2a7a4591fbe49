"""Markdown's passages: a paragraph's sentences, a section's paragraphs, or a list's items."""

import re
from collections.abc import Iterator
from itertools import groupby, pairwise

from markdown_it.tree import SyntaxTreeNode

from sentorder.corpora.drafts.draft import LINE_END, Draft, Passage, Unit, Units
from sentorder.corpora.drafts.markup import is_prose, reading_of, sentence_ends
from sentorder.corpora.readers.markdown import new_parser
from sentorder.limits import check_length

MARKER = re.compile(r" *(?:[-+*]|\d+[.)])[ \t]{0,4}")
CHECK_BOX = re.compile(r"\[[ xX]\] +")
OPENING_MARK = re.compile(rf"{CHECK_BOX.pattern}|\[![A-Za-z]+\]\s+(?=\S)")  # or an alert's
# To the parser these are prose: containers, footnotes' definitions and templates' tags.
DIRECTIVE = re.compile(r"^(:::|\[\^[^\]]+\]:|\{%|\{\{[<%])", re.MULTILINE)
TOML_FRONT_MATTER = re.compile(r"\+\+\+\s*$.*?^\+\+\+\s*?$", re.MULTILINE | re.DOTALL)
CONTAINER_TAG = re.compile(r"<(/?)(?:details|div|section|center|table|figure|blockquote)\b", re.I)
FINISHED = re.compile(r"[.?!…。？！](\[[^\]]*\]|[^\w:])*$")  # noqa: RUF001
DIVIDERS = ("heading", "hr", "front_matter")


def read_draft(
    text: str, kind: Units, name: object, language: str = "en", is_markdown: bool = True
) -> Draft:
    # Outside Markdown, an indented paragraph is no code.
    parser = new_parser() if is_markdown else new_parser().disable("code")
    reader = Reader(text, name, language)
    matter = TOML_FRONT_MATTER.match(text)
    body = len(LINE_END.split(matter[0])) if matter else 0
    blocks = [b for b in SyntaxTreeNode(parser.parse(text)).children if lines_in(b).start >= body]
    return Draft(text, kind, [p for p in getattr(reader, kind)(blocks) if p.units], parser)


def lines_in(block: SyntaxTreeNode) -> range:
    return range(*block.map or (0, 0))


def is_directive(block: SyntaxTreeNode) -> bool:
    return block.type == "paragraph" and bool(DIRECTIVE.search(block.children[0].content))


def divides(block: SyntaxTreeNode) -> bool:
    if block.type == "html_block":
        closings = list(map(bool, CONTAINER_TAG.findall(block.content)))
        return bool(closings) and (closings[0] or 2 * sum(closings) != len(closings))
    return block.type in DIVIDERS or is_directive(block)


class Reader:
    def __init__(self, text: str, name: object, language: str) -> None:
        self.lines, self.name, self.language = LINE_END.split(text), name, language
        self.starts = [0, *(end.end() for end in LINE_END.finditer(text))]

    def unit(self, first: int, column: int, stop: int, text: str, indent: int = 0) -> Unit:
        """Return what runs from a place to the end of the last filled line before `stop`."""
        lines = range(first, min(stop, len(self.lines)))
        last = next(line for line in reversed(lines) if self.lines[line].strip())
        end = self.starts[last] + len(self.lines[last])
        return Unit(self.starts[first] + column, end, first + 1, text, indent)

    def paragraphs(self, blocks: list[SyntaxTreeNode]) -> Iterator[Passage]:
        for is_divider, run in groupby(blocks, divides):
            section = [] if is_divider else list(run)
            openers = [i for i, block in enumerate(section) if self.opens_a_unit(section, i)]
            yield Passage(
                [
                    self.unit(
                        *(lines_in(section[start])[0], 0, lines_in(section[end - 1]).stop),
                        reading_of(section[start]),
                    )
                    for start, end in pairwise([*openers, len(section)])
                ]
            )

    def opens_a_unit(self, section: list[SyntaxTreeNode], index: int) -> bool:
        """Code, tables, images and lists go with the paragraph that introduces them."""
        if not is_prose(block := section[index]):
            return False
        if not index:
            return True
        goes_on = reading_of(block)[0].islower() and not is_prose(section[index - 1])
        return not goes_on and not self.lines[lines_in(block)[0] - 1].strip()

    def items(self, blocks: list[SyntaxTreeNode]) -> Iterator[Passage]:
        for items in (block.children for block in blocks if block.type.endswith("_list")):
            units = []
            for item in items:
                first = lines_in(item)[0]
                marker = MARKER.match(self.lines[first])
                column, text = marker.end() if marker else 0, reading_of(item)
                text = text[box.end() :] if (box := CHECK_BOX.match(text)) else text
                units.append(self.unit(first, column, lines_in(item).stop, text, column))
            # Text cannot take the place of an item that has none beside its marker.
            if all(self.lines[unit.line - 1][unit.indent :].strip() for unit in units):
                yield Passage(units)

    def sentences(self, blocks: list[SyntaxTreeNode]) -> Iterator[Passage]:
        for block in (node for top in blocks for node in top.walk()):
            if is_prose(block) and not is_directive(block):
                yield self.passage_of(block.children[0])

    def passage_of(self, inline: SyntaxTreeNode) -> Passage:
        """The parser gives a paragraph less its quote marks and indents. Find it in its lines."""
        place = f"{self.name}, line {lines_in(inline)[0] + 1}"
        check_length(len(inline.content), place)
        places: list[tuple[int, int]] = []  # the offset and the line of each character
        for line, content in zip(lines_in(inline), inline.content.split("\n"), strict=True):
            start = self.lines[line].rindex(content.strip()) - len(content) + len(content.lstrip())
            places += [(self.starts[line] + start + i, line + 1) for i in range(len(content) + 1)]
        box = OPENING_MARK.match(inline.content)
        start = box.end() if box else 0
        units = []
        for end, text in sentence_ends(inline.content, start, self.language, place):
            piece = inline.content[start:end]
            first, last = end - len(piece.lstrip()), start + len(piece.rstrip()) - 1
            units.append(Unit(places[first][0], places[last][0] + 1, places[first][1], text))
            start = end
        is_small = [unit.text[:1].islower() for unit in units]
        leads_on = not FINISHED.search(inline.content[-200:])
        return Passage(units, is_small[0] and not all(is_small), leads_on)
