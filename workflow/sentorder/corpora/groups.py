"""Helpers for corpora of many files: list the files, and split them by group.

A group is the article, page or file that a document comes from. All of a group's documents go to
the same split, so that no test document has a neighbor in the training data.
"""

import tarfile
from collections.abc import Iterator
from pathlib import Path

from sentorder.corpora.documents import Document, hash_uniform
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


def read_tar_members(path: Path, suffixes: tuple[str, ...]) -> Iterator[tuple[str, bytes]]:
    """Yield the name and contents of each file in a tar archive that has one of the suffixes.

    Names are relative to the archive's top-level folder.
    """
    with tarfile.open(path) as archive:
        for member in archive:
            if not member.isfile() or not member.name.lower().endswith(suffixes):
                continue
            if file := archive.extractfile(member):
                yield member.name.partition("/")[2], file.read()
