"""The layout of Logeswaran et al., as a folder or a zip file.

`txt_tokenized/` holds a file a document and a sentence a line, and `split/` lists the files.
"""

import zipfile
from collections.abc import Iterator
from importlib.resources.abc import Traversable
from pathlib import Path

from sentorder.corpora.documents import Document
from sentorder.inputs.encoding import decode_text
from sentorder.support.errors import InputError
from sentorder.support.schema import SettingsModel
from sentorder.text.sentences import lines_of, tidy

LISTS = {
    "train": ("train", "2013le_papers"),
    "dev": ("valid", "dev", "2014_papers"),
    "test": ("test", "2015_papers"),
}


class Options(SettingsModel):
    pass


def read(files: dict[str, Path], options: Options) -> Iterator[Document]:
    for path in files.values():
        root = find_root(path)
        lists = {file.name.lower(): file for file in (root / "split").iterdir()}
        for split, names in LISTS.items():
            for listing in (lists[name] for name in names if name in lists):
                for entry in read_lines(listing):
                    yield Document(entry, read_lines(find_text(root, entry, listing)), split)


def find_root(path: Path) -> Traversable:
    top: Traversable = path if path.is_dir() else zipfile.Path(path)
    for folder in (top, *(child for child in top.iterdir() if child.is_dir())):
        if {"split", "txt_tokenized"} <= {child.name for child in folder.iterdir()}:
            return folder
    raise InputError(f"{path} has no split/ beside txt_tokenized/. Name the folder that has both.")


def find_text(root: Traversable, entry: str, listing: Traversable) -> Traversable:
    for name in (entry, f"a{entry}.txt"):
        if (file := root / "txt_tokenized" / name).is_file():
            return file
    raise InputError(
        f"{listing} lists '{entry}', which txt_tokenized/ lacks. Add the file or delete the line."
    )


def read_lines(file: Traversable) -> list[str]:
    return tidy(lines_of(decode_text(file.read_bytes(), file)))
