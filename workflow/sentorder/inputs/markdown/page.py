"""Parse a Markdown text into blocks, and mark the lines that are fixed and must not move.

Line numbers count from 0, as markdown-it's do.
"""

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import pairwise

from markdown_it.token import Token
from markdown_it.tree import SyntaxTreeNode

from sentorder.inputs.layouts import guess_layout, is_hard_wrapped, is_multi_sentence_prose
from sentorder.inputs.markdown.captions import CAPTION_LABEL_PATTERN
from sentorder.inputs.markdown.dialects import find_enclosed_ranges, find_switched_off_ranges
from sentorder.inputs.markdown.inline import TEXT_TOKEN_TYPES, has_words, is_plain_prose
from sentorder.inputs.markdown.parser import get_markdown_parser
from sentorder.text.endings import has_sentence_ending
from sentorder.text.sentences import LINE_END_PATTERN

VERBATIM_TOKEN_TYPES = ("fence", "math_block", "math_block_label", "front_matter")
FIXED_TOKEN_TYPES = ("html_block", "definition", "front_matter")
PARAGRAPH_TOKEN_TYPES = ("paragraph_open", "paragraph_close", "inline")
TEXT_BLOCK_PREFIXES = ("paragraph", "inline", "heading", "ordered_list", "bullet_list", "list_item")

# Front matter that the parser misses, since it looks only on the first line and between dashes.
FRONT_MATTER_PATTERN = re.compile(
    # YAML that may follow blank lines, and that ends in "---" or "..." (group 1),
    r"\s*---\s*\n[\w\"-]+:(?s:.*?)\n(---|\.\.\.)\s*?$"
    # or two or more bare lines such as "Title: Garden".
    r"|\s*([\w -]{1,30}: .*\n){2,}",
    re.MULTILINE,
)
# What stays at the start of a paragraph: a check box ("[x] "), a callout's first line ("[!NOTE]"),
# or a whole line in bold, unless the next line continues it in lowercase.
PARAGRAPH_PREFIX_PATTERN = re.compile(
    r"\[[ xX]\] +|\[!\w.*\n?|(\*\*|__)[^*_\n]+\1:?\\?[ ]*\n(?=[^a-z])"
)
# What stays at the end of a paragraph: Obsidian's tags after the last sentence (" #garden #to/do"),
# and its block id (" ^note"). Both are optional, so it can match the empty string.
PARAGRAPH_SUFFIX_PATTERN = re.compile(
    r"(?:(?<=[.?!\"')*_])(?:\s+#[^\W\d][\w/-]*)+)?(?:\s+\^[\w-]+)?\Z"
)
MAX_SUFFIX_CHARACTERS = 200
MAX_FRONT_MATTER_CHARACTERS = 20_000


class Page:
    """A parsed Markdown text. Without `has_code`, indented text is prose and not a code block."""

    def __init__(self, text: str, has_code: bool = True) -> None:
        self.text = text
        self.has_code = has_code
        self.lines = LINE_END_PATTERN.split(text)
        self.line_starts = [0, *(line_end.end() for line_end in LINE_END_PATTERN.finditer(text))]
        self.parser_env: dict = {}  # the parser stores the link definitions here
        markdown = get_markdown_parser() if has_code else get_markdown_parser("code")
        self.tokens = markdown.parse(text, self.parser_env)
        # The top-level blocks, each as a tree.
        self.blocks = SyntaxTreeNode([without_children(token) for token in self.tokens]).children

        verbatim_lines = self.find_verbatim_lines()
        other_lines = [
            (number, line) for number, line in enumerate(self.lines) if number not in verbatim_lines
        ]
        switched_off_ranges = list(find_switched_off_ranges(other_lines, len(self.lines)))
        fixed_ranges = [
            *find_enclosed_ranges(other_lines),
            *self.find_non_prose_ranges(verbatim_lines),
            *switched_off_ranges,
        ]
        self.is_line_switched_off = make_line_mask(len(self.lines), switched_off_ranges)
        self.is_line_fixed = make_line_mask(len(self.lines), fixed_ranges)

    def find_verbatim_lines(self) -> set[int]:
        """Return the lines of fenced code, display math and front matter."""
        tokens = self.tokens
        if any(token.type == "html_block" for token in tokens):
            # In MDX a fence may directly follow a tag. CommonMark reads all of that as HTML, so
            # parse again without HTML blocks.
            tokens = get_markdown_parser("html_block", "inline").parse(self.text)
        verbatim_tokens = (token for token in tokens if token.type in VERBATIM_TOKEN_TYPES)
        return {line for token in verbatim_tokens for line in line_range(token)}

    def find_non_prose_ranges(self, verbatim_lines: set[int]) -> Iterator[tuple[int, int]]:
        """Yield the first and last line of front matter, HTML, and blocks with unknown markup."""
        front_matter = FRONT_MATTER_PATTERN.match(
            LINE_END_PATTERN.sub("\n", self.text[:MAX_FRONT_MATTER_CHARACTERS]) + "\n"
        )
        if front_matter:
            # Bare lines that all end as sentences do are prose, such as "Ann: Hello."
            are_sentences = all(map(has_sentence_ending, front_matter[0].strip().split("\n")))
            if front_matter[1] or not are_sentences:
                yield 0, front_matter[0].rstrip().count("\n")
        for token, next_token in zip(self.tokens, [*self.tokens[1:], None], strict=True):
            lines = line_range(token)
            if token.type == "paragraph_open" and next_token:
                is_understood = verbatim_lines.isdisjoint(lines) and is_plain_prose(
                    next_token, prefix_end(next_token), body_end(next_token)
                )
            elif token.type == "fence":
                # The two parses of `find_verbatim_lines` must agree that it is code.
                is_understood = verbatim_lines.issuperset(lines)
            else:
                is_understood = token.type not in FIXED_TOKEN_TYPES
            if not is_understood:
                yield lines.start, lines.stop - 1

    def is_fixed(self, block: SyntaxTreeNode | Token) -> bool:
        """Return whether any line of a block is fixed."""
        lines = line_range(block)
        return any(self.is_line_fixed[lines.start : lines.stop])

    def iter_paragraphs(self) -> Iterator[Token]:
        """Yield the inline token of each paragraph that has words, at any depth, fixed or not."""
        for opening, inline in pairwise(self.tokens):
            if opening.type == "paragraph_open" and has_words(inline):
                yield inline

    @property
    def has_only_text(self) -> bool:
        """Whether all the blocks are paragraphs, headings or lists."""
        return all(token.type.startswith(TEXT_BLOCK_PREFIXES) for token in self.tokens)

    def has_markup(self) -> bool:
        """Return whether the page has anything besides paragraphs of unformatted text."""
        if any(self.is_line_fixed):
            return True
        if any(token.type not in PARAGRAPH_TOKEN_TYPES for token in self.tokens):
            return True
        children = (child for token in self.tokens for child in token.children or ())
        if any(child.type not in (*TEXT_TOKEN_TYPES, "softbreak") for child in children):
            return True
        return any(body_end(inline) < len(inline.content) for inline in self.iter_paragraphs())

    def is_sentence_per_line(self, language: str) -> bool:
        """Return whether the page is really plain text: one sentence per line, and no markup."""
        if self.has_markup():
            return False
        blocks = [inline.content.split("\n") for inline in self.iter_paragraphs()]
        lines = [line for block in blocks for line in block]
        if len(lines) == len(blocks) or any(is_hard_wrapped([block]) for block in blocks):
            return False
        if guess_layout(self.text, language).layout != "sentences":
            return False
        return not is_multi_sentence_prose(lines, 0, language)

    @cached_property
    def neighbors(self) -> dict[SyntaxTreeNode, tuple[SyntaxTreeNode | None, ...]]:
        """The previous and next block of each top-level block. The tree's own lookup is linear."""
        padded = [None, *self.blocks, None]
        return {block: (padded[i], padded[i + 2]) for i, block in enumerate(self.blocks)}

    @cached_property
    def block_boundaries(self) -> list[int]:
        """The sorted offsets at which blocks of the top two levels start, and the text's ends."""
        first_lines = {token.map[0] for token in self.tokens if token.map and token.level < 2}
        return sorted({0, len(self.text), *(self.line_starts[line] for line in first_lines)})

    def surrounding_range(self, start: int, end: int) -> tuple[int, int]:
        """Widen a range of offsets to whole blocks, with one more block on each side."""
        boundaries = self.block_boundaries
        first = bisect_right(boundaries, start) - 2
        last = bisect_left(boundaries, end) + 1
        return boundaries[max(first, 0)], boundaries[min(last, len(boundaries) - 1)]

    def markup_signature(self, text: str) -> Counter:
        """Count the markup tokens and fixed lines of `text`, which reordering must not change.

        `text` is this page's text, an edited version or an excerpt, and is parsed in the same way.
        """
        page = self if text is self.text else Page(text, self.has_code)
        children = (child for token in page.tokens for child in token.children or ())
        signature: Counter = Counter()
        for token in (*page.tokens, *children):
            if token.type not in ("text", "softbreak"):
                content = "" if token.type == "inline" else "".join(token.content.split())
                signature[token.type, token.level, content] += 1
        flagged_lines = zip(page.lines, page.is_line_fixed, strict=True)
        signature.update(line for line, is_fixed in flagged_lines if is_fixed)
        return signature


def without_children(token: Token) -> Token:
    """Return a childless copy of a token, with the original in `meta["inline"]`.

    This keeps inline markup out of the tree of blocks. A token with no children is returned as is.
    """
    return token.copy(children=None, meta={"inline": token}) if token.children else token


def first_inline(block: SyntaxTreeNode) -> Token | None:
    """Return the inline token of a block's first paragraph, heading or table cell, or None."""
    return next((node.meta.get("inline") for node in block.walk() if node.type == "inline"), None)


def line_range(block: SyntaxTreeNode | Token) -> range:
    """Return the numbers of a block's lines. A closing token has none."""
    return range(*block.map) if block.map else range(0)


def prefix_end(inline: Token) -> int:
    """Return the offset after a paragraph's check box, callout line or bold first line, or 0."""
    prefix = PARAGRAPH_PREFIX_PATTERN.match(inline.content)
    return prefix.end() if prefix else 0


def body_start(inline: Token) -> int:
    """Return the offset where a paragraph's sentences start, after any prefix or caption label."""
    label = CAPTION_LABEL_PATTERN.match(inline.content)
    # A label that opens an emphasis around the whole caption cannot be separated from it.
    if label and label[0].count("*") % 2 == 0 and label[0].count("_") % 2 == 0:
        return label.end()
    return prefix_end(inline)


def body_end(inline: Token) -> int:
    """Return the offset where a paragraph's sentences end, before any tags or block id."""
    search_start = max(len(inline.content) - MAX_SUFFIX_CHARACTERS, 0)
    suffix = PARAGRAPH_SUFFIX_PATTERN.search(inline.content, search_start)
    return suffix.start() if suffix else len(inline.content)


def make_line_mask(line_count: int, ranges: Iterable[tuple[int, int]]) -> bytearray:
    """Return a flag for each line, which is 1 inside any of the inclusive (first, last) ranges."""
    mask = bytearray(line_count)
    marked_until = 0  # nested ranges would otherwise take quadratic time
    for first, last in sorted(ranges):
        start = max(first, marked_until)
        end = min(last + 1, line_count)
        mask[start:end] = b"\1" * (end - start)
        marked_until = max(marked_until, end)
    return mask
