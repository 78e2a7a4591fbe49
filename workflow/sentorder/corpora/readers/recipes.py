"""Markdown files, in which each numbered list is a document and each of its steps a unit."""

from collections.abc import Iterator
from pathlib import Path

from markdown_it.tree import SyntaxTreeNode

from sentorder.corpora.documents import Document
from sentorder.corpora.groups import GroupShares, files_under
from sentorder.inputs.encoding import decode_text
from sentorder.inputs.markdown.inline import words_of
from sentorder.inputs.markdown.parser import parser
from sentorder.inputs.markdown.sections import GAP
from sentorder.text.sentences import tidy


class Options(GroupShares):
    pass


def read(files: dict[str, Path], options: Options) -> Iterator[Document]:
    for path in files_under(files, ".md"):
        blocks = SyntaxTreeNode(parser().parse(decode_text(path.read_bytes(), path))).children
        for number, steps in enumerate(b for b in blocks if b.type == "ordered_list"):
            units = tidy(map(text_of, steps.children))
            yield Document(f"{path.stem}-{number}", units, options.split_of(path.stem))


def text_of(step: SyntaxTreeNode) -> str:
    inline = (token for token in step.to_tokens() if token.type == "inline")
    return " ".join(words_of(token.children or (), GAP) for token in inline)
