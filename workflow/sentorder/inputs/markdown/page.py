"""A Markdown text's blocks, and which of its lines are fixed."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cached_property

from markdown_it.token import Token
from markdown_it.tree import SyntaxTreeNode

from sentorder.inputs.layouts import guess_layout, is_prose, is_wrapped
from sentorder.inputs.markdown.captions import CAPTION_LABEL
from sentorder.inputs.markdown.dialects import enclosures, switched_off
from sentorder.inputs.markdown.inline import TEXT, has_words, is_plain
from sentorder.inputs.markdown.parser import parser
from sentorder.text.endings import is_finished
from sentorder.text.sentences import LINE_END

VERBATIM = ("fence", "math_block", "math_block_label", "front_matter")
NEVER_MOVED = ("html_block", "definition", "front_matter")
BARE = ("paragraph_open", "paragraph_close", "inline")
# The parser finds front matter only on the first line, and only between dashes.
FRONT_MATTER = re.compile(
    r"\s*---\s*\n[\w\"-]+:(?s:.*?)\n(---|\.\.\.)\s*?$|\s*([\w -]{1,30}: .*\n){2,}", re.MULTILINE
)
# A task's box, a callout's first line, or a line in bold, which stay at the head of a paragraph.
LEAD = re.compile(r"\[[ xX]\] +|\[!\w.*\n?|(\*\*|__)[^*_\n]+\1:?\\?[ ]*\n(?=[^a-z])")
# Obsidian's block id, and tags after the last sentence, which stay at the end of a paragraph.
TRAIL = re.compile(r"(?:(?<=[.?!\"')*_])(?:\s+#[^\W\d][\w/-]*)+)?(?:\s+\^[\w-]+)?\Z")
TRAIL_CHARACTERS = 200
TEXT_BLOCKS = ("paragraph", "inline", "heading", "ordered_list", "bullet_list", "list_item")


class Page:
    def __init__(self, text: str, has_code: bool = True) -> None:
        self.text, self.lines = text, LINE_END.split(text)
        self.starts = [0, *(end.end() for end in LINE_END.finditer(text))]
        self.has_code, self.links = has_code, {}  # type: bool, dict
        self.tokens = (parser() if has_code else parser("code")).parse(text, self.links)
        self.blocks = SyntaxTreeNode([flat(token) for token in self.tokens]).children
        self.off, self.fixed = bytearray(len(self.lines)), bytearray(len(self.lines))
        verbatim = self.verbatim_lines()
        outside = [(n, line) for n, line in enumerate(self.lines) if n not in verbatim]
        mark(self.off, switched_off(outside, len(self.lines)))
        mark(self.fixed, [*enclosures(outside), *self.foreign_blocks(verbatim)])
        mark(self.fixed, ((n, n) for n, is_off in enumerate(self.off) if is_off))

    def verbatim_lines(self) -> set[int]:
        """To MDX, a fence may follow a tag at once. To CommonMark, that is all HTML."""
        has_html = any(token.type == "html_block" for token in self.tokens)
        tokens = parser("html_block", "inline").parse(self.text) if has_html else self.tokens
        return {line for t in tokens if t.type in VERBATIM for line in lines_in(t)}

    def foreign_blocks(self, verbatim: set[int]) -> Iterator[tuple[int, int]]:
        matter = FRONT_MATTER.match(LINE_END.sub("\n", self.text[:20_000]) + "\n")
        if matter and (matter[1] or not all(map(is_finished, matter[0].strip().split("\n")))):
            yield 0, matter[0].rstrip().count("\n")
        for before, token in zip(self.tokens, [*self.tokens[1:], None], strict=True):
            lines = lines_in(before)
            if before.type == "paragraph_open" and token:
                is_own = verbatim.isdisjoint(lines) and is_plain(
                    token, lead_end(token), body_end(token)
                )
            else:
                is_own = before.type not in NEVER_MOVED
                is_own &= before.type != "fence" or verbatim.issuperset(lines)
            if not is_own:
                yield lines.start, lines.stop - 1

    def is_fixed(self, block: SyntaxTreeNode | Token) -> bool:
        lines = lines_in(block)
        return any(self.fixed[lines.start : lines.stop])

    def paragraphs(self) -> Iterator[Token]:
        """Yield the inline token of each paragraph with words, at any depth, fixed or not."""
        pairs = zip(self.tokens, self.tokens[1:], strict=False)
        return (t for before, t in pairs if before.type == "paragraph_open" and has_words(t))

    @property
    def has_only_text(self) -> bool:
        """Say whether all of its blocks are paragraphs, headings or lists."""
        return all(token.type.startswith(TEXT_BLOCKS) for token in self.tokens)

    def is_bare_lines(self, language: str) -> bool:
        """Say whether it is a sentence a line and has no markup, so that it is plain text."""
        inline = (child for token in self.tokens for child in token.children or ())
        if any(self.fixed) or any(token.type not in BARE for token in self.tokens):
            return False
        if any(child.type not in (*TEXT, "softbreak") for child in inline):
            return False
        if any(body_end(token) < len(token.content) for token in self.paragraphs()):
            return False
        blocks = [token.content.split("\n") for token in self.paragraphs()]
        lines = [line for block in blocks for line in block]
        if len(lines) == len(blocks) or any(is_wrapped([block]) for block in blocks):
            return False
        is_by_line = guess_layout(self.text, language).layout == "sentences"
        return is_by_line and not is_prose(lines, 0, language)

    @cached_property
    def neighbours(self) -> dict[SyntaxTreeNode, tuple[SyntaxTreeNode | None, ...]]:
        """Return the block before and the block after each. The tree would search for them."""
        padded = [None, *self.blocks, None]
        return {block: (padded[i], padded[i + 2]) for i, block in enumerate(self.blocks)}

    @cached_property
    def cuts(self) -> list[int]:
        """Return the offsets at which a block of the top two levels begins, and the text's end."""
        lines = {token.map[0] for token in self.tokens if token.map and token.level < 2}
        return sorted({0, len(self.text), *(self.starts[line] for line in lines)})

    def surroundings(self, start: int, end: int) -> tuple[int, int]:
        """Widen a stretch of the text to whole blocks, with one more block on each side."""
        first = bisect_right(self.cuts, start) - 2
        last = bisect_left(self.cuts, end) + 1
        return self.cuts[max(first, 0)], self.cuts[min(last, len(self.cuts) - 1)]

    def shape(self, text: str) -> Counter:
        """Return what must be the same in this text, or an excerpt of it, after any move."""
        page = self if text is self.text else Page(text, self.has_code)
        inline = (child for token in page.tokens for child in token.children or ())
        shape: Counter = Counter(
            (
                token.type,
                token.level,
                "" if token.type == "inline" else "".join(token.content.split()),
            )
            for token in (*page.tokens, *inline)
            if token.type not in ("text", "softbreak")
        )
        return shape + Counter(
            line for line, held in zip(page.lines, page.fixed, strict=True) if held
        )


def flat(token: Token) -> Token:
    """A tree of blocks needs no nodes for what is inside their paragraphs."""
    return token.copy(children=None, meta={"inline": token}) if token.children else token


def inline_of(block: SyntaxTreeNode) -> Token | None:
    """Return the inline token of a block's first paragraph."""
    return next((node.meta.get("inline") for node in block.walk() if node.type == "inline"), None)


def lines_in(block: SyntaxTreeNode | Token) -> range:
    return range(*block.map or (0, 0))


def lead_end(inline: Token) -> int:
    lead = LEAD.match(inline.content)
    return lead.end() if lead else 0


def body_start(inline: Token) -> int:
    """Return where a paragraph's sentences begin, after its lead or the label of a caption."""
    label = CAPTION_LABEL.match(inline.content)
    # A label that opens an emphasis around the whole caption cannot be parted from it.
    if label and not label[0].count("*") % 2 and not label[0].count("_") % 2:
        return label.end()
    return lead_end(inline)


def body_end(inline: Token) -> int:
    trail = TRAIL.search(inline.content, max(len(inline.content) - TRAIL_CHARACTERS, 0))
    return trail.start() if trail else len(inline.content)


def mark(lines: bytearray, stretches: Iterable[tuple[int, int]]) -> None:
    done = 0
    for first, last in sorted(stretches):
        first, end = max(first, done), min(last + 1, len(lines))
        lines[first:end], done = b"\1" * (end - first), max(done, end)
