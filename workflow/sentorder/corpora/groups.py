"""For corpora of many files, in which the documents of one article must stay in one split."""

from pathlib import Path

from sentorder.corpora.documents import draw
from sentorder.support.errors import InputError
from sentorder.support.schema import Section, Share


class GroupShares(Section):
    dev_share: Share = 0.1
    test_share: Share = 0.1

    def split_of(self, group: str) -> str:
        lot = draw("group", group)
        if lot < self.test_share:
            return "test"
        return "dev" if lot < self.test_share + self.dev_share else "train"


def files_under(files: dict[str, Path], suffix: str = "") -> list[Path]:
    """Return the files that are named, and those with this suffix in the folders that are."""
    found = []
    for root in files.values():
        inside = (p for p in sorted(root.rglob("[!.]*")) if p.name.lower().endswith(suffix))
        if not (paths := [root] if root.is_file() else [p for p in inside if p.is_file()]):
            raise InputError(f"{root} holds no *{suffix} file. Name the corpus's folder.")
        found += paths
    return found
