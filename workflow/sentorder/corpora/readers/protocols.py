"""Read a tar archive of lab protocols. Each text file has a title, and then one step per line."""

from collections.abc import Iterator
from pathlib import Path

from sentorder.corpora.documents import Document
from sentorder.corpora.groups import GroupSplitOptions, read_tar_texts
from sentorder.text.sentences import collapse_whitespace, split_at_line_ends


class Options(GroupSplitOptions):
    """The options of the `protocols` format, in which each protocol is one group."""


def read(files: dict[str, Path], options: Options) -> Iterator[Document]:
    """Yield documents of a few consecutive steps from each protocol."""
    for path in files.values():
        for name, text in read_tar_texts(path, (".txt",)):
            lines = collapse_whitespace(split_at_line_ends(text))
            yield from options.cut_into_excerpts(name, lines[1:])  # without the title
