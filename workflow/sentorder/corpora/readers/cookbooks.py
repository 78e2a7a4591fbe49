"""Read the Open Recipe Archive: a tar archive of Markdown recipes from old cookbooks."""

import re
from collections.abc import Iterator
from pathlib import Path

from sentorder.corpora.documents import Document
from sentorder.corpora.groups import GroupSplitOptions, read_tar_texts
from sentorder.corpora.readers.recipes import numbered_lists
from sentorder.text.endings import has_sentence_ending

COOKBOOK_PATTERN = re.compile(r"^source_title: *(.*\S)", re.MULTILINE)  # in the front matter


class Options(GroupSplitOptions):
    """The options of the `cookbooks` format, in which each cookbook is one group."""

    folders: tuple[str, ...] = ("",)  # the folders to read, below the archive's top-level one


def read(files: dict[str, Path], options: Options) -> Iterator[Document]:
    """Yield each recipe's numbered steps as a document."""
    for path in files.values():
        for name, text in read_tar_texts(path, (".md",), options.folders):
            cookbook = COOKBOOK_PATTERN.search(text)
            if not cookbook:  # the file is not a recipe
                continue
            split = options.split_for_group(cookbook[1])
            for index, steps in enumerate(numbered_lists(text)):
                yield Document(f"{name}-{index}", list(map(with_full_stop, steps)), split)


def with_full_stop(step: str) -> str:
    """Return a step that ends as a sentence does. Often only a recipe's last step has a stop."""
    if has_sentence_ending(step):
        return step
    return step.rstrip(",;: ") + "."
