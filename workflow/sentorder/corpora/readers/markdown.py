"""Markdown files: a section is a heading and the prose up to the next one, less code and maths."""

import re
from collections.abc import Iterator
from pathlib import Path

from markdown_it import MarkdownIt
from markdown_it.token import Token
from mdit_py_plugins.admon import admon_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin
from mdit_py_plugins.front_matter import front_matter_plugin

from sentorder.corpora.records import Source
from sentorder.corpora.text import decode_text, tidy
from sentorder.errors import InputError
from sentorder.schema import Section

SUFFIXES = {".md", ".markdown"}
# Stands where code or maths was, so that the words around it do not read as neighbours.
GAP = " … "
ATTRIBUTES = re.compile(r"\{\s*(?:[:#.]|[\w-]+=).*\}\s*$")


def new_parser() -> MarkdownIt:
    parser = MarkdownIt().enable("table").use(front_matter_plugin).use(admon_plugin)
    return parser.use(dollarmath_plugin, double_inline=True, allow_digits=False)


PARSER = new_parser()


class Options(Section):
    encoding: str | None = None


def read_sections(files: dict[str, Path], options: Options) -> Iterator[Source]:
    for role, root in files.items():
        paths = [root] if root.is_file() else sorted(root.rglob("*"))
        paths = [p for p in paths if p == root or (p.suffix.lower() in SUFFIXES and p.is_file())]
        if not paths:
            raise InputError(f"{root} holds no .md file. Name a folder of Markdown.")
        for path in paths:
            name = (role / path.relative_to(root)).as_posix()
            markdown = decode_text(path.read_bytes(), path, options.encoding)
            for number, (title, text) in enumerate(sections(markdown)):
                yield Source(f"{name}#{number}", name, [text], [title])


def sections(markdown: str) -> Iterator[tuple[str, str]]:
    """Yield each title, which is empty above the first heading, and its text, a block a line."""
    title, in_heading = "", False
    blocks: list[str] = []
    for token in PARSER.parse(markdown):
        if token.type == "inline" and in_heading:
            if title or blocks:
                yield title, "\n".join(tidy(blocks))
            heading = PARSER.parseInline(ATTRIBUTES.sub("", token.content))[0]
            title, blocks = " ".join(prose(heading).replace(GAP, " ").split()), []
        elif token.type == "inline":
            blocks.append(prose(token))
        in_heading = token.type == "heading_open"
    if title or blocks:
        yield title, "\n".join(tidy(blocks))


def prose(inline: Token) -> str:
    parts = []
    for child in inline.children or []:
        if child.type == "text":
            parts.append(child.content)
        elif child.type.endswith("break"):
            parts.append(" ")
        elif child.type.startswith(("code", "math")):
            parts.append(GAP)
    return "".join(parts)
