"""Split a page into headings and the prose under them, without code or math, for titling."""

import re
from collections.abc import Iterator
from itertools import pairwise

from sentorder.inputs.markdown.inline import tokens_to_text
from sentorder.inputs.markdown.page import Page
from sentorder.inputs.markdown.parser import get_markdown_parser

# Replaces code or math, so that the words on either side do not read as adjacent.
INLINE_CODE_PLACEHOLDER = " … "
# An attribute list at the end of a heading, such as {#setup}, {: .wide} or {lang=en}.
HEADING_ATTRIBUTES_PATTERN = re.compile(r"\{\s*(?:[:#.]|[\w-]+=).*\}\s*$")


def iter_page_sections(page: Page) -> Iterator[tuple[str, str]]:
    """Yield each section's title, and its text with one block per line.

    Text above the first heading has an empty title. Fixed blocks and code blocks are left out, and
    inline code or math in the text becomes an ellipsis.
    """
    title = ""
    blocks: list[str] = []
    for opening, token in pairwise(page.tokens):
        if token.type != "inline" or page.is_fixed(token):
            continue
        if opening.type == "heading_open":
            if title or blocks:
                yield title, "\n".join(filter(None, blocks))
            source = HEADING_ATTRIBUTES_PATTERN.sub("", token.content)
            heading = get_markdown_parser().parseInline(source)[0]
            title = tokens_to_text(heading.children or (), " ")
            blocks = []
        else:
            blocks.append(tokens_to_text(token.children or (), INLINE_CODE_PLACEHOLDER))
    if title or blocks:
        yield title, "\n".join(filter(None, blocks))
