"""Helpers for corpora of many files: list the files, and split them by group.

A group is the article, page or file that a document comes from. All of a group's documents go to
the same split, so that no test document has a neighbor in the training data.
"""

import tarfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from sentorder.corpora.documents import Document, hash_uniform
from sentorder.inputs.encoding import decode_text
from sentorder.support.errors import InputError
from sentorder.support.schema import SettingsModel, Share

EXCERPT_LENGTHS = (4, 5, 5, 6)  # in units; one entry is drawn for each excerpt


class GroupSplitOptions(SettingsModel):
    """Reader options that set the share of groups that go to the dev and test splits."""

    dev_share: Share = 0.1
    test_share: Share = 0.1

    def split_for_group(self, group: str) -> str:
        """Return "train", "dev" or "test", chosen by a hash of the group's name."""
        draw = hash_uniform("group", group)
        if draw < self.test_share:
            return "test"
        if draw < self.test_share + self.dev_share:
            return "dev"
        return "train"

    def cut_into_excerpts(self, group: str, units: list[str]) -> Iterator[Document]:
        """Cut a long text into consecutive documents of 4 to 6 units, in the split of `group`.

        A shorter remainder is dropped.
        """
        start = 0
        while len(units) - start >= min(EXCERPT_LENGTHS):
            draw = hash_uniform("run", group, start)
            end = start + EXCERPT_LENGTHS[int(draw * len(EXCERPT_LENGTHS))]
            yield Document(f"{group}-{start}", units[start:end], self.split_for_group(group))
            start = end


def list_corpus_files(files: dict[str, Path], suffix: str = "") -> list[Path]:
    """Return a corpus's paths, with each folder expanded to the files in it that end in `suffix`.

    Folders are searched recursively, and hidden files are skipped. A folder with no such file
    raises `InputError`.
    """
    corpus_files = []
    for root in files.values():
        if root.is_file():
            corpus_files.append(root)
            continue
        paths = [
            path
            for path in sorted(root.rglob("[!.]*"))
            if path.name.lower().endswith(suffix) and path.is_file()
        ]
        if not paths:
            raise InputError(f"{root} contains no *{suffix} file. Give the corpus's folder.")
        corpus_files += paths
    return corpus_files


def read_tar_texts(
    path: Path, suffixes: tuple[str, ...], folders: tuple[str, ...] = ("",)
) -> list[tuple[str, str]]:
    """Return the name and text of each file in a tar archive's `folders` that has a suffix.

    Names are relative to the archive's top-level folder, and the list is sorted by them.
    """
    texts = []
    with tarfile.open(path) as archive:
        for member in archive:
            name = member.name.partition("/")[2]
            is_wanted = name.startswith(folders) and member.name.lower().endswith(suffixes)
            file = archive.extractfile(member) if member.isfile() and is_wanted else None
            if file:
                texts.append((name, decode_text(file.read(), f"{path}, {name}")))
    return sorted(texts)


def random_span(size: int, lengths: Sequence[int], *seed: int | str) -> range:
    """Return consecutive positions out of `size`, with a length drawn from `lengths`."""
    length = lengths[int(hash_uniform("length", *seed) * len(lengths))]
    start = int(hash_uniform("start", *seed) * (size - length + 1))
    return range(start, start + length)
