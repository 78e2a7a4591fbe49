"""Markdown's passages: a paragraph's sentences, a section's paragraphs, or a list's items."""

import logging
import re
from bisect import bisect_right
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import accumulate, groupby, pairwise

from markdown_it.token import Token
from markdown_it.tree import SyntaxTreeNode

from sentorder.inputs.file import Units, UserFile
from sentorder.inputs.layouts import has_several
from sentorder.inputs.markdown.captions import CAPTION_LABEL, is_caption
from sentorder.inputs.markdown.inline import has_words, sentences_in, words_in, words_of
from sentorder.inputs.markdown.page import Page, body_end, body_start, inline_of, lines_in
from sentorder.inputs.passages import FileContents, Passage, Span, context_of
from sentorder.support.limits import check_length
from sentorder.text.endings import is_finished
from sentorder.text.labels import labelled_groups, labels_of
from sentorder.text.prose import NARROWEST_WRAP

MARKER = re.compile(r" *(?:[-+*]|\d+[.)])[ \t]{0,4}")
CHECK_BOX = re.compile(r"\[[ xX]\] +")
LEAD_IN = re.compile(r"(\*\*|__)[^*_]+([:.]\1|\1 ?[:\u2013\u2014-])")
# A comment may govern the block after it, unless it ends what another began.
GOVERNING_COMMENT = re.compile(r"(?is)\s*(<!--|\{/\*)(?!.*\b(on|enable|end|stop)\b)")
POINTS_ON = re.compile(
    r"(?i)\bthe following\b(?! (day|morning|night|week|month|year|decade))[^:]*$|as follows\W*$"
)
REFERENCES = re.compile(r"(?i)(references|bibliography|works cited|further reading):?(\n|$)")
OWN_LABEL = re.compile(r"[(\[]?(\w|\d+|[ivx]+)[)\]] ")
LONE_RUN = 3

log = logging.getLogger(__name__)


def markdown_contents(file: UserFile, page: Page, with_steps: bool = False) -> FileContents:
    """With no units named, take the first sort of which there is anything to move."""
    reader, named = Reader(page, file), file.reading.units
    passages = reader.of(named or "sentences")
    if with_steps and not named:
        passages += [*filter(reader.is_numbered, reader.of("items")), *reader.lone_sentences()]
    if not named and not any(passage.can_move for passage in passages):
        for units in ("items", "paragraphs"):
            others = reader.of(units)
            if any(passage.can_move for passage in others):
                log.info("Reading %s by %s, since no paragraph has two sentences.", file, units)
                passages = others
                break
    passages.sort(key=lambda passage: passage.spans[0].start)
    placed = enumerate(zip(passages, contexts(page, passages), strict=True), 1)
    numbered = [
        replace(passage, id=str(number), section=heading, context=context_of(heading, paragraph))
        for number, (passage, (heading, paragraph)) in placed
    ]
    # The parts of a citation are no sentences.
    kept = [each for each in numbered if not (with_steps and REFERENCES.match(each.context))]
    citing = len(numbered) - len(kept)
    return FileContents(file, kept, is_draft=True, page=page, held=reader.held(), citing=citing)


def contexts(page: Page, passages: list[Passage]) -> Iterator[tuple[str, str]]:
    """Yield the heading of each passage, and the paragraph before it if under that heading."""
    blocks = deque(pair for pair in pairwise(page.tokens) if pair[1].type == "inline")
    heading = paragraph = ""
    for passage in passages:
        while blocks and lines_in(blocks[0][1]).stop < passage.spans[0].line:
            kind, inline = blocks.popleft()
            if kind.type == "heading_open":
                heading, paragraph = words_of(inline.children or ()), ""
            elif kind.type == "paragraph_open" and not page.is_fixed(inline):
                paragraph = words_of(inline.children or ())
        yield heading, paragraph


@dataclass(frozen=True)
class Reader:
    page: Page
    file: UserFile

    def of(self, units: Units) -> list[Passage]:
        return [passage for passage in getattr(self, units)() if passage.spans]

    def passage(self, units: Units, found: list[tuple[str, Span]]) -> Passage:
        place = f"{self.file}, line {found[0][1].line if found else 0}"
        return Passage("", place, [text for text, _ in found], [span for _, span in found], units)

    def held(self) -> int:
        page = self.page
        fixed = (t for t in page.paragraphs() if page.is_fixed(t) and not page.off[lines_in(t)[0]])
        html = (t for t in page.tokens if t.type == "html_block" and not page.off[lines_in(t)[0]])
        texts = (t.content for t in (*fixed, *html) if not t.content.lstrip().startswith("<!--"))
        return sum(len(re.findall(r"\w\w[.?!](?:[\s<]|$)", text)) for text in texts)

    def sentences(self) -> Iterator[Passage]:
        for inline in self.page.paragraphs():
            if not self.page.is_fixed(inline) and body_of(inline).strip():
                yield self.paragraph(inline)

    def paragraph(self, inline: Token) -> Passage:
        """The parser gives a paragraph less its quote marks and indents. Find it in its lines."""
        source = inline.content
        start = body_start(inline)
        stop = body_end(inline)
        check_length(len(source), f"{self.file}, line {lines_in(inline)[0] + 1}")
        lines = source.split("\n")
        starts = list(accumulate((len(line) + 1 for line in lines), initial=0))
        origins = list(self.origins(lines, lines_in(inline)))
        if len(origins) < len(lines):
            return self.passage("sentences", [])

        def offset(index: int) -> int:
            line = bisect_right(starts, index) - 1
            return origins[line] + index - starts[line]

        cuts = sentences_in(inline, start, self.file.reading.language)
        sentences = [(first, min(end, stop)) for first, end in cuts if first < stop]
        groups = labelled_groups([source[first:end] for first, end in sentences])
        found = []
        for group in groups:
            first = sentences[group[0]][0]
            end = sentences[group[-1]][1]
            line = bisect_right(self.page.starts, offset(first))
            span = Span(offset(first), offset(end - 1) + 1, line)
            found.append((words_in(source[first:end], self.page.links), span))
        passage = self.passage("sentences", found)
        is_small = [text[:1].islower() for text in passage.sentences]
        passage.first_stays = (is_small[0] and not all(is_small)) or leads_in(source[start:])
        labels = labels_of(passage.sentences)
        # A paragraph's own label, such as "(A)", must stay at its head.
        passage.first_stays |= bool(OWN_LABEL.match(source, start)) and not any(labels)
        ending = source[:stop][-300:]
        passage.last_stays = not is_finished(words_in(ending, {}) + ending[-1:].strip("`$"))
        passage.last_stays |= bool(POINTS_ON.search(passage.sentences[-1]))
        return passage

    def origins(self, lines: list[str], numbers: range) -> Iterator[int]:
        remaining = iter(numbers)
        for line in lines:
            for number in remaining:
                if (written := self.page.lines[number].rstrip()).endswith(line.strip()):
                    yield self.page.starts[number] + len(written) - len(line.rstrip())
                    break

    def span(self, first: int, stop: int, column: int = 0) -> Span:
        """Return what runs from a place to the end of the last filled line before `stop`."""
        lines, starts = self.page.lines, self.page.starts
        filled = (n for n in reversed(range(first, min(stop, len(lines)))) if lines[n].strip())
        last = next(filled, first)
        return Span(starts[first] + column, starts[last] + len(lines[last]), first + 1, column)

    def paragraphs(self) -> Iterator[Passage]:
        blocks = self.page.blocks
        has_sentences = any(is_finished(words_of(t.children or ())) for t in self.page.paragraphs())

        def divides(index: int) -> bool:
            block = blocks[index]
            if self.is_caption(block):
                return False
            is_heading = block.type == "heading" or (has_sentences and is_label_line(block))
            return is_heading or block.type == "hr" or self.page.is_fixed(block)

        for is_divider, run in groupby(range(len(blocks)), divides):
            first, *_ = indices = list(run)
            if not is_divider:
                before, after = blocks[max(first - 1, 0) : first], blocks[indices[-1] + 1 :][:1]
                yield self.section([blocks[index] for index in indices], before, after)

    def section(
        self, run: list[SyntaxTreeNode], before: list[SyntaxTreeNode], after: list[SyntaxTreeNode]
    ) -> Passage:
        openers = [index for index in range(len(run)) if self.opens_a_unit(run, index)]
        found = [
            (reading_of(run[i]), self.span(lines_in(run[i]).start, lines_in(run[end - 1]).stop))
            for i, end in pairwise([*openers, len(run)])
        ]
        passage = self.passage("paragraphs", found)
        if found and before and self.page.is_fixed(before[0]) and not openers[0]:
            governs = GOVERNING_COMMENT.match(self.page.lines[lines_in(before[0]).start])
            is_small = [text[0].islower() for text, _ in found]
            passage.first_stays = bool(governs) or (is_small[0] and not all(is_small))
        if found and after and self.page.is_fixed(after[0]) and is_prose(run[-1]):
            passage.last_stays = not is_finished(reading_of(run[-1])) or self.is_caption(run[-1])
        if found and after and is_figure(run[-1]) and is_label_line(after[0]):
            passage.last_stays = True  # the line may be a heading, or a caption with no label
        return passage

    def is_caption(self, block: SyntaxTreeNode) -> bool:
        if block.type not in ("paragraph", "html_block"):
            return False
        above, below = (self.can_have(block, other) for other in self.page.neighbours[block])
        lines = lines_in(block)
        source = "\n".join(self.page.lines[lines.start : lines.stop]).strip()
        return (above or below) and is_caption(source, follows_its_subject=above)

    def can_have(self, caption: SyntaxTreeNode, block: SyntaxTreeNode | None) -> bool:
        """Say whether a block can have this caption. A fixed one may be a picture in any markup."""
        if block and self.page.is_fixed(block):
            is_labelled = CAPTION_LABEL.match(self.page.lines[lines_in(caption).start])
            return bool(is_labelled) and not self.page.is_fixed(caption)
        return bool(block and is_figure(block))

    def opens_a_unit(self, section: list[SyntaxTreeNode], index: int) -> bool:
        """Code, tables, images, captions and lists go with the paragraph before them."""
        block = section[index]
        if not is_prose(block) or self.is_caption(block):
            return False
        if not index:
            return True
        goes_on = reading_of(block)[0].islower() and not is_prose(section[index - 1])
        return not goes_on and not self.page.lines[lines_in(block)[0] - 1].strip()

    def items(self) -> Iterator[Passage]:
        for block in (block for block in self.page.blocks if block.type.endswith("_list")):
            for is_fixed, run in groupby(block.children, self.page.is_fixed):
                found = [] if is_fixed else list(map(self.item, run))
                # Text cannot take the place of an item that has none beside its marker.
                if all(self.page.lines[s.line - 1][s.indent :].strip() for _, s in found):
                    yield self.passage("items", found)

    def item(self, item: SyntaxTreeNode) -> tuple[str, Span]:
        lines, text = lines_in(item), reading_of(item)
        marker, box = MARKER.match(self.page.lines[lines.start]), CHECK_BOX.match(text)
        span = self.span(lines.start, lines.stop, marker.end() if marker else 0)
        return text[box.end() :] if box else text, span

    def is_numbered(self, items: Passage) -> bool:
        return self.page.lines[items.spans[0].line - 1].lstrip()[0].isdigit()

    def lone_sentences(self) -> Iterator[Passage]:
        """Yield the sections that are written a sentence a paragraph."""
        for section in self.of("paragraphs"):
            lone = sum(not has_several(s, self.file.reading.language) for s in section.sentences)
            if lone >= LONE_RUN and 2 * lone > len(section.sentences):
                yield section


def leads_in(source: str) -> bool:
    """Say whether a paragraph opens with words in bold, or with a short line of its own."""
    first, _, rest = source.partition("\n")
    is_short = len(first) < NARROWEST_WRAP or first.endswith(("  ", "\\"))
    stands_alone = is_short and rest.lstrip()[:1].isupper() and not is_finished(first)
    return stands_alone or bool(LEAD_IN.match(source))


def is_prose(block: SyntaxTreeNode) -> bool:
    inline = inline_of(block) if block.type == "paragraph" else None
    return bool(inline and has_words(inline))


def is_figure(block: SyntaxTreeNode) -> bool:
    """Say whether a block can have a caption: a table, a listing, or a picture or formula alone."""
    return block.type in ("table", "fence") or (block.type == "paragraph" and not is_prose(block))


def body_of(inline: Token) -> str:
    return inline.content[body_start(inline) : body_end(inline)]


def is_label_line(block: SyntaxTreeNode) -> bool:
    """A few words with no stop, such as "**Topics**" or a term, serve as a heading."""
    if not is_prose(block):
        return False
    text = reading_of(block)
    return len(text.split()) < 7 and not re.search(r"[.?!:,。]", text) and not text[0].islower()


def reading_of(block: SyntaxTreeNode) -> str:
    """Return a block's first paragraph without its markup, or else whatever it holds."""
    words = words_of(inline.children or ()) if (inline := inline_of(block)) else ""
    return words or " ".join(" ".join(t.content for t in block.to_tokens()).split()) or "…"
