"""Read the numbered steps of recipes from Markdown files."""

from collections.abc import Iterator
from pathlib import Path

from markdown_it.tree import SyntaxTreeNode

from sentorder.corpora.documents import Document
from sentorder.corpora.groups import GroupSplitOptions, list_corpus_files
from sentorder.inputs.encoding import decode_text
from sentorder.inputs.markdown.inline import tokens_to_text
from sentorder.inputs.markdown.parser import get_markdown_parser
from sentorder.inputs.markdown.sections import INLINE_CODE_PLACEHOLDER
from sentorder.text.sentences import collapse_whitespace


class Options(GroupSplitOptions):
    """The options of the `recipes` format, in which each file is one group."""


def read(files: dict[str, Path], options: Options) -> Iterator[Document]:
    """Yield each top-level numbered list as a document, with one unit for each of its steps."""
    for path in list_corpus_files(files, ".md"):
        text = decode_text(path.read_bytes(), path)
        for index, steps in enumerate(numbered_lists(text)):
            yield Document(f"{path.stem}-{index}", steps, options.split_for_group(path.stem))


def numbered_lists(markdown: str) -> Iterator[list[str]]:
    """Yield the text of the steps of each top-level numbered list."""
    for block in SyntaxTreeNode(get_markdown_parser().parse(markdown)).children:
        if block.type == "ordered_list":
            yield collapse_whitespace(map(step_text, block.children))


def step_text(step: SyntaxTreeNode) -> str:
    """Return the text of a list item without its markup, including that of any nested list."""
    inline_tokens = (token for token in step.to_tokens() if token.type == "inline")
    return " ".join(
        tokens_to_text(token.children or (), INLINE_CODE_PLACEHOLDER) for token in inline_tokens
    )
