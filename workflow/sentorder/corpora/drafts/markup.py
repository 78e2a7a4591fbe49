"""What a model reads of marked-up text, and where that text can be cut."""

import re
from collections.abc import Iterable, Iterator
from itertools import accumulate

from markdown_it.token import Token
from markdown_it.tree import SyntaxTreeNode

from sentorder.corpora.readers.markdown import PARSER
from sentorder.corpora.sentences import segment
from sentorder.limits import check_document

MARKUP = re.compile(r"[*_`$<\[\\]")
READ = ("text", "code_inline", "math_inline")


def words_of(tokens: Iterable[Token]) -> str:
    pieces = (t.content if t.type in READ else " " * t.type.endswith("break") for t in tokens)
    return " ".join("".join(pieces).split())


def reading_of(block: SyntaxTreeNode) -> str:
    """Return a block's first paragraph without its markup, or else whatever it holds."""
    tokens = block.to_tokens()
    first = next((token for token in tokens if token.type == "inline"), None)
    words = words_of(first.children or ()) if first else ""
    return words or " ".join(" ".join(token.content for token in tokens).split()) or "…"


def is_prose(block: SyntaxTreeNode) -> bool:
    """A paragraph that is only an image or a formula is none."""
    if block.type != "paragraph":
        return False
    parts = (node for node in block.children[0].walk() if node.type == "text")
    return any(re.search(r"\w", n.content) and n.parent and n.parent.type != "image" for n in parts)


def inline(text: str) -> list[Token]:
    return PARSER.parseInline(text)[0].children or []


def markup_of(text: str) -> list[str]:
    tokens = inline(text) if MARKUP.search(text) else []
    return [token.type for token in tokens if token.type not in ("text", "softbreak")]


def sentence_ends(
    paragraph: str, start: int, language: str, place: str
) -> Iterator[tuple[int, str]]:
    """Yield where each sentence ends, and its words. Each can stand anywhere in the paragraph."""
    pieces = segment(paragraph[start:].replace("\n", " "), language)
    check_document(pieces, place)
    *cuts, _ = list(accumulate(map(len, pieces), initial=start))[1:]
    for cut, piece in zip(cuts, pieces[1:], strict=True):
        left, right = paragraph[start:cut], paragraph[cut:]
        # No emphasis, link, code or formula may span the cut, and "1. " must not open a line.
        is_whole = markup_of(left) + markup_of(right) == markup_of(left + right)
        opening = PARSER.parse(piece.strip())
        is_apart = right[0].isspace() or not left[-1].isascii()
        if is_apart and is_whole and opening and opening[0].type == "paragraph_open":
            yield cut, words_of(inline(left)) or left.strip()
            start = cut
    yield len(paragraph), words_of(inline(paragraph[start:])) or paragraph[start:].strip()
