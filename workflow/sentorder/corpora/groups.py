"""For corpora of many files, in which the documents of one article must stay in one split."""

import tarfile
from collections.abc import Iterator
from pathlib import Path

from sentorder.corpora.documents import Document, hash_uniform
from sentorder.support.errors import InputError
from sentorder.support.schema import SettingsModel, Share

RUN_LENGTHS = (4, 5, 5, 6)


class GroupShares(SettingsModel):
    dev_share: Share = 0.1
    test_share: Share = 0.1

    def split_of(self, group: str) -> str:
        lot = hash_uniform("group", group)
        if lot < self.test_share:
            return "test"
        return "dev" if lot < self.test_share + self.dev_share else "train"

    def runs_of(self, group: str, units: list[str]) -> Iterator[Document]:
        """Cut a long text into short documents, end to end."""
        start = 0
        while len(units) - start >= min(RUN_LENGTHS):
            end = start + RUN_LENGTHS[int(hash_uniform("run", group, start) * len(RUN_LENGTHS))]
            yield Document(f"{group}-{start}", units[start:end], self.split_of(group))
            start = end


def files_under(files: dict[str, Path], suffix: str = "") -> list[Path]:
    """Return the files that are named, and those with this suffix in the folders that are."""
    found = []
    for root in files.values():
        inside = (p for p in sorted(root.rglob("[!.]*")) if p.name.lower().endswith(suffix))
        if not (paths := [root] if root.is_file() else [p for p in inside if p.is_file()]):
            raise InputError(f"{root} holds no *{suffix} file. Name the corpus's folder.")
        found += paths
    return found


def archived(path: Path, suffixes: tuple[str, ...]) -> Iterator[tuple[str, bytes]]:
    """Yield the files of a tar archive, named from below its top folder."""
    with tarfile.open(path) as archive:
        for member in archive:
            is_wanted = member.isfile() and member.name.lower().endswith(suffixes)
            if is_wanted and (file := archive.extractfile(member)):
                yield member.name.partition("/")[2], file.read()
