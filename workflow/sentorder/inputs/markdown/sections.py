"""A page's sections, for titles: a heading and the prose up to the next, less code and maths."""

import re
from collections.abc import Iterator
from itertools import pairwise

from sentorder.inputs.markdown.inline import words_of
from sentorder.inputs.markdown.page import Page
from sentorder.inputs.markdown.parser import parser

# Stands where code or maths was, so that the words around it do not read as neighbours.
GAP = " … "
ATTRIBUTES = re.compile(r"\{\s*(?:[:#.]|[\w-]+=).*\}\s*$")


def sections(page: Page) -> Iterator[tuple[str, str]]:
    """Yield each title, which is empty above the first heading, and its text, a block a line."""
    title = ""
    blocks: list[str] = []
    for before, token in pairwise(page.tokens):
        if token.type != "inline" or page.is_fixed(token):
            continue
        if before.type == "heading_open":
            if title or blocks:
                yield title, "\n".join(filter(None, blocks))
            heading = parser().parseInline(ATTRIBUTES.sub("", token.content))[0]
            title, blocks = words_of(heading.children or (), " "), []
        else:
            blocks.append(words_of(token.children or (), GAP))
    if title or blocks:
        yield title, "\n".join(filter(None, blocks))
