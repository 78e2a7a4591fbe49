"""Inside a paragraph: whether it is plain prose, what a model reads of it, and where to cut it."""

import re
from collections.abc import Iterable, Iterator
from itertools import accumulate

from markdown_it.token import Token

from sentorder.inputs.markdown.dialects import MODULE_LINE, is_foreign
from sentorder.inputs.markdown.parser import parser
from sentorder.text.sentences import segment

Stretch = tuple[int, int]
MARKUP = re.compile(r"[*_`$<\[\\&~]")
TEXT, CODE = ("text", "text_special"), ("code_inline", "math_inline", "math_inline_double")
TAG = re.compile(r"<(/?)(\w*)")
PHRASE_TAGS = {"a", "abbr", "b", "br", "cite", "code", "del", "em", "i", "img", "ins", "kbd"}
PHRASE_TAGS |= {"mark", "q", "s", "samp", "small", "span", "strong", "sub", "sup", "tt", "u", "var"}
# An attribute list that touches a link or an emphasis belongs to it, and moves with it.
ATTACHED = re.compile(r"(?<=[*_)\]`])\{(?::|[.#]\w|\w+=)[^{}\n]*\}")
TEMPLATE = re.compile(r"(?<!\\)[{}]|<[%?]|\$\$")
UNCUT = re.compile(r"\\\(.{,500}?\\\)|\\\[.{,500}?\\\]|\[\[.{,500}?\]\]|(==|%%|\+\+)\S.{,500}?\1")
OPENS_A_BLOCK = re.compile(r"([-+*]|\d+[.)])(\s|$)|```|~~~|\[[^\]]*\]:")


def words_of(tokens: Iterable[Token], for_code: str | None = None) -> str:
    def read(token: Token) -> str:
        if token.type in CODE:
            return token.content if for_code is None else for_code
        return token.content if token.type in TEXT else " " * token.type.endswith("break")

    return " ".join(re.sub(r"\{(?::|[.#]\w)[^{}]*\}", "", "".join(map(read, tokens))).split())


def words_in(source: str, links: dict) -> str:
    if not MARKUP.search(source):
        return " ".join(source.split())
    return words_of(parser().parseInline(source, links)[0].children or ()) or source.strip()


def has_words(inline: Token) -> bool:
    """A paragraph that is only an image or a formula has none."""
    return bool(re.search(r"\w", words_of(inline.children or (), "")))


def is_plain(inline: Token, start: int, end: int) -> bool:
    """Say whether the parser accounts for all of a paragraph between `start` and `end`."""
    source = inline.content
    tags = (TAG.match(t.content) for t in inline.children or () if t.type == "html_inline")
    if MODULE_LINE.match(source) or not all(tag and tag[2] in PHRASE_TAGS for tag in tags):
        return False
    if any(map(is_foreign, source[start:end].rstrip().splitlines())):
        return False
    return not TEMPLATE.search(source) or not TEMPLATE.search(simplified(inline, "x")[0])


def stand_ins(inline: Token, for_escapes: str | None) -> Iterator[tuple[int, int, str]]:
    """Yield each stretch of markup that the splitter must not see, and what it sees instead."""
    for token in inline.children or ():
        start, end = token.meta.get("span", (0, 0))
        if token.type == "text_special":
            yield start, end, for_escapes or token.content
        elif token.type == "html_inline":
            yield start, end, ""
        elif token.type == "math_inline_double":
            yield start, end, "$$"
        elif token.type in (*CODE, "image"):
            yield start, end, "Code"
        elif token.type == "link_open" and (initial := inline.content[start + 1]) != "^":
            yield start, end, "link" if initial.islower() else "Link"
    yield from ((*found.span(), "") for found in ATTACHED.finditer(inline.content))


def simplified(inline: Token, for_escapes: str | None = None) -> tuple[str, list[int]]:
    """Return the text less its code, links and escapes, and where each character came from."""
    pieces: list[str] = []
    origins: list[int] = []
    done, size = 0, len(inline.content)
    for start, end, text in [*sorted(stand_ins(inline, for_escapes)), (size, size, "")]:
        if start >= done:
            pieces += inline.content[done:start], text
            origins += [*range(done, start), *[start] * len(text)]
            done = end
    return "".join(pieces).replace("\n", " "), origins


def unbreakable(inline: Token) -> Iterator[Stretch]:
    """Yield the stretches of emphasis, links and tags."""
    opened: list[int] = []
    for token in inline.children or ():
        tag = TAG.match(token.content) if token.type == "html_inline" else None
        nesting = token.nesting
        if tag and tag[2] not in ("br", "img") and not token.content.endswith("/>"):
            nesting = -1 if tag[1] else 1
        if nesting > 0:
            opened.append(token.meta["span"][0])
        elif nesting < 0:
            yield opened.pop() if opened else 0, token.meta["span"][1]
    yield from ((start, len(inline.content)) for start in opened)
    yield from (found.span() for found in UNCUT.finditer(inline.content.replace("\n", " ")))


def sentences_in(inline: Token, start: int, language: str) -> Iterator[Stretch]:
    """Yield the sentences from `start` on. Each can stand anywhere in the paragraph."""
    source, (text, origins) = inline.content, simplified(inline)
    skipped = sum(origin < start for origin in origins)
    inside = bytearray(len(source))
    for first, end in unbreakable(inline):
        inside[first + 1 : end] = b"\1" * (end - first - 1)
    pieces = segment(text[skipped:], language)[:-1]
    for cut in (origins[skipped + end] for end in accumulate(map(len, pieces))):
        following = source[cut : cut + 200].lstrip().partition("\n")[0]
        is_apart = source[cut].isspace() or not source[cut - 1].isascii()
        opens_a_line = not (is_foreign(following) or OPENS_A_BLOCK.match(following))
        if is_apart and opens_a_line and not inside[cut] and not MODULE_LINE.match(following):
            yield trimmed(source, start, cut)
            start = cut
    yield trimmed(source, start, len(source))


def trimmed(source: str, start: int, end: int) -> Stretch:
    piece = source[start:end]
    return end - len(piece.lstrip()), start + len(piece.rstrip())
