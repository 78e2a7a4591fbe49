"""Work inside one paragraph: check that it is plain prose, strip its markup, and split it.

A paragraph is given as markdown-it's `inline` token, and offsets index its `content`.
"""

import re
from collections.abc import Iterable, Iterator
from itertools import accumulate

from markdown_it.token import Token

from sentorder.inputs.markdown.dialects import MDX_STATEMENT_PATTERN, is_non_prose_line
from sentorder.inputs.markdown.parser import get_markdown_parser
from sentorder.text.sentences import segment

Offsets = tuple[int, int]  # (start, end)
TEXT_TOKEN_TYPES = ("text", "text_special")
CODE_TOKEN_TYPES = ("code_inline", "math_inline", "math_inline_double")
# The HTML tags that may appear inside a sentence.
PHRASE_TAGS = {"a", "abbr", "b", "br", "cite", "code", "del", "em", "i", "img", "ins", "kbd"}
PHRASE_TAGS |= {"mark", "q", "s", "samp", "small", "span", "strong", "sub", "sup", "tt", "u", "var"}

# Any character that can start inline markup.
MARKUP_CHARACTER_PATTERN = re.compile(r"[*_`$<\[\\&~]")
# The start of a tag. The groups are the slash of a closing tag, and the name.
TAG_PATTERN = re.compile(r"<(/?)(\w*)")
# An attribute list, such as {: .wide}, {.wide} or {#id}.
ATTRIBUTES_PATTERN = re.compile(r"\{(?::|[.#]\w)[^{}]*\}")
# An attribute list that touches a link, code or emphasis, as in [text](url){target=_blank}. It
# belongs to that element, and moves with it.
ATTACHED_ATTRIBUTES_PATTERN = re.compile(r"(?<=[*_)\]`])\{(?::|[.#]\w|\w+=)[^{}\n]*\}")
# A sign of a template or of display math: an unescaped brace, "<%", "<?" or "$$".
TEMPLATE_PATTERN = re.compile(r"(?<!\\)[{}]|<[%?]|\$\$")
# Inline markup that the parser does not know, and that must not be split: \(math\), \[math\],
# [[wiki link]], ==highlight==, %%comment%% and ++insertion++.
UNPARSED_MARKUP_PATTERN = re.compile(
    r"\\\(.{,500}?\\\)|\\\[.{,500}?\\\]|\[\[.{,500}?\]\]|(==|%%|\+\+)\S.{,500}?\1"
)
# Text that would open a block at the start of a line: a list marker, a code fence, or a link
# definition such as "[name]:".
BLOCK_START_PATTERN = re.compile(r"([-+*]|\d+[.)])(\s|$)|```|~~~|\[[^\]]*\]:")


def tokens_to_text(tokens: Iterable[Token], for_code: str | None = None) -> str:
    """Return the text of inline tokens on one line, without markup.

    If `for_code` is given, it replaces each piece of inline code or math.
    """
    pieces = []
    for token in tokens:
        if token.type in CODE_TOKEN_TYPES:
            pieces.append(token.content if for_code is None else for_code)
        elif token.type in TEXT_TOKEN_TYPES:
            pieces.append(token.content)
        elif token.type.endswith("break"):
            pieces.append(" ")
    text = ATTRIBUTES_PATTERN.sub("", "".join(pieces))
    return " ".join(text.split())


def strip_markup(source: str, parser_env: dict) -> str:
    """Return inline Markdown as plain text, or its source if no text would remain.

    `parser_env` is markdown-it's environment, which holds the page's link definitions.
    """
    if not MARKUP_CHARACTER_PATTERN.search(source):
        return " ".join(source.split())
    inline = get_markdown_parser().parseInline(source, parser_env)[0]
    return tokens_to_text(inline.children or ()) or source.strip()


def has_words(inline: Token) -> bool:
    """Return whether a paragraph has any word outside its images, code and math."""
    return bool(re.search(r"\w", tokens_to_text(inline.children or (), "")))


def is_plain_prose(inline: Token, start: int, end: int) -> bool:
    """Return whether a paragraph has only markup that the parser understands.

    Tags and templates are searched for in the whole paragraph. Lines that start like markup are
    searched for only between the offsets `start` and `end`.
    """
    source = inline.content
    if MDX_STATEMENT_PATTERN.match(source):
        return False
    for token in inline.children or ():
        if token.type == "html_inline":
            tag = TAG_PATTERN.match(token.content)
            if not tag or tag[2] not in PHRASE_TAGS:
                return False
    if any(map(is_non_prose_line, source[start:end].rstrip().splitlines())):
        return False
    if not TEMPLATE_PATTERN.search(source):
        return True
    # A brace is harmless inside code, math, a link or an escape.
    masked_text, _ = mask_markup(inline, "x")
    return not TEMPLATE_PATTERN.search(masked_text)


def find_placeholders(inline: Token, for_escapes: str | None) -> Iterator[tuple[int, int, str]]:
    """Yield (start, end, placeholder) for the markup that the sentence splitter must not see.

    `for_escapes` is as in `mask_markup`.
    """
    for token in inline.children or ():
        start, end = token.meta.get("span", (0, 0))
        if token.type == "text_special":
            yield start, end, for_escapes or token.content
        elif token.type == "html_inline":
            yield start, end, ""
        elif token.type == "math_inline_double":
            yield start, end, "$$"
        elif token.type in (*CODE_TOKEN_TYPES, "image"):
            yield start, end, "Code"
        elif token.type == "link_open":
            initial = inline.content[start + 1]
            # "[^1]" is a footnote. A link keeps its case, which shows whether a sentence starts.
            if initial != "^":
                yield start, end, "link" if initial.islower() else "Link"
    for attributes in ATTACHED_ATTRIBUTES_PATTERN.finditer(inline.content):
        yield attributes.start(), attributes.end(), ""


def mask_markup(inline: Token, for_escapes: str | None = None) -> tuple[str, list[int]]:
    """Replace a paragraph's code, links, tags and escapes by placeholders.

    Return the masked text on one line, and the source offset of each of its characters. An escape
    becomes `for_escapes` if that is given, and else the character that it stands for.
    """
    size = len(inline.content)
    placeholders = sorted(find_placeholders(inline, for_escapes))
    placeholders.append((size, size, ""))  # makes the loop copy the text after the last one
    pieces = []
    source_offsets: list[int] = []
    copied_until = 0
    for start, end, placeholder in placeholders:
        if start >= copied_until:  # otherwise it is nested in markup that is already masked
            pieces += [inline.content[copied_until:start], placeholder]
            source_offsets += range(copied_until, start)
            source_offsets += [start] * len(placeholder)
            copied_until = end
    return "".join(pieces).replace("\n", " "), source_offsets


def find_unsplittable_ranges(inline: Token) -> Iterator[Offsets]:
    """Yield the ranges of emphasis, links, paired tags and other markup that must stay whole."""
    open_starts: list[int] = []
    for token in inline.children or ():
        tag = TAG_PATTERN.match(token.content) if token.type == "html_inline" else None
        nesting = token.nesting
        if tag and tag[2] not in ("br", "img") and not token.content.endswith("/>"):
            nesting = -1 if tag[1] else 1
        if nesting > 0:
            open_starts.append(token.meta["span"][0])
        elif nesting < 0:
            start = open_starts.pop() if open_starts else 0
            yield start, token.meta["span"][1]
    for start in open_starts:  # a tag that is never closed extends to the end
        yield start, len(inline.content)
    for markup in UNPARSED_MARKUP_PATTERN.finditer(inline.content.replace("\n", " ")):
        yield markup.span()


def find_sentence_offsets(inline: Token, start: int, language: str) -> Iterator[Offsets]:
    """Yield the offsets of a paragraph's sentences, from `start` on.

    Each must be able to move anywhere in the paragraph. So there is no split inside markup, or
    before text that would be parsed differently at the start of a line.
    """
    source = inline.content
    masked_text, source_offsets = mask_markup(inline)
    masked_start = sum(offset < start for offset in source_offsets)
    is_inside_markup = bytearray(len(source))
    for first, end in find_unsplittable_ranges(inline):
        is_inside_markup[first + 1 : end] = b"\1" * (end - first - 1)
    sentences = segment(masked_text[masked_start:], language)
    for masked_length in accumulate(map(len, sentences[:-1])):
        cut = source_offsets[masked_start + masked_length]
        # Scripts such as Chinese have no space between sentences.
        is_separated = source[cut].isspace() or not source[cut - 1].isascii()
        next_line = source[cut : cut + 200].lstrip().partition("\n")[0]
        if is_separated and not is_inside_markup[cut] and can_start_paragraph(next_line):
            yield strip_offsets(source, start, cut)
            start = cut
    yield strip_offsets(source, start, len(source))


def can_start_paragraph(line: str) -> bool:
    """Return whether a text would still be read as prose at the start of a paragraph."""
    return not (
        is_non_prose_line(line)
        or BLOCK_START_PATTERN.match(line)
        or MDX_STATEMENT_PATTERN.match(line)
    )


def strip_offsets(source: str, start: int, end: int) -> Offsets:
    """Narrow a range of the source to exclude its leading and trailing whitespace."""
    piece = source[start:end]
    return end - len(piece.lstrip()), start + len(piece.rstrip())
