"""Read a tar archive of stories from Pratham Books, with one Markdown file per story."""

import re
from collections.abc import Iterator
from pathlib import Path

from sentorder.corpora.documents import Document
from sentorder.corpora.groups import GroupSplitOptions, read_tar_texts
from sentorder.text.sentences import collapse_whitespace, split_at_line_ends, split_sentences

PAGE_BREAK_PATTERN = re.compile(r"^##\s*$", re.MULTILINE)  # a line with only "##"


class Options(GroupSplitOptions):
    """The options of the `storybooks` format, in which each story is one group."""

    folder: str = "en/"  # the folder to read in the archive, below its top-level one


def read(files: dict[str, Path], options: Options) -> Iterator[Document]:
    """Yield documents of a few consecutive sentences from each story."""
    for path in files.values():
        for name, story in read_tar_texts(path, (".md",), (options.folder,)):
            sentences = []
            # The title comes before the first page break, and the credits after the last.
            for page in PAGE_BREAK_PATTERN.split(story)[1:-1]:
                lines = collapse_whitespace(split_at_line_ends(page))
                sentences += split_sentences(" ".join(lines))
            yield from options.cut_into_excerpts(name, sentences)
