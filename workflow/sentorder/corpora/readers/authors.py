"""Read a corpus in the layout of Logeswaran et al., from a folder or a zip file.

`txt_tokenized/` has one file per document, with one sentence per line. Each file in `split/` lists
the documents of one split.
"""

import zipfile
from collections.abc import Iterator
from importlib.resources.abc import Traversable
from pathlib import Path

from sentorder.corpora.documents import Document
from sentorder.inputs.encoding import decode_text
from sentorder.support.errors import InputError
from sentorder.support.schema import SettingsModel
from sentorder.text.sentences import collapse_whitespace, split_at_line_ends

# The names that each split's list may have in split/. The NIPS corpus names its lists by year.
LIST_NAMES = {
    "train": ("train", "2013le_papers"),
    "dev": ("valid", "dev", "2014_papers"),
    "test": ("test", "2015_papers"),
}


class Options(SettingsModel):
    """The options of the `authors` format, which has none."""


def read(files: dict[str, Path], options: Options) -> Iterator[Document]:
    """Yield each document that a list in `split/` names, assigned to that list's split."""
    for path in files.values():
        root = find_root(path)
        lists_by_name = {file.name.lower(): file for file in (root / "split").iterdir()}
        for split, names in LIST_NAMES.items():
            list_files = [lists_by_name[name] for name in names if name in lists_by_name]
            for list_file in list_files:
                for document_id in read_lines(list_file):
                    text_file = find_text_file(root, document_id, list_file)
                    yield Document(document_id, read_lines(text_file), split)


def find_root(path: Path) -> Traversable:
    """Return the folder with `split/` and `txt_tokenized/`: the top one, or one just below it."""
    top: Traversable = path if path.is_dir() else zipfile.Path(path)
    subfolders = [child for child in top.iterdir() if child.is_dir()]
    for folder in (top, *subfolders):
        if {"split", "txt_tokenized"} <= {child.name for child in folder.iterdir()}:
            return folder
    raise InputError(f"{path} has no split/ beside txt_tokenized/. Give the folder that has both.")


def find_text_file(root: Traversable, document_id: str, list_file: Traversable) -> Traversable:
    """Return a document's file. A list gives either its name, or a number: "7" for "a7.txt"."""
    for name in (document_id, f"a{document_id}.txt"):
        file = root / "txt_tokenized" / name
        if file.is_file():
            return file
    raise InputError(
        f"{list_file} lists '{document_id}', which is not in txt_tokenized/. "
        "Add the file or delete the line."
    )


def read_lines(file: Traversable) -> list[str]:
    """Return the non-blank lines of a file, with their whitespace collapsed."""
    text = decode_text(file.read_bytes(), file)
    return collapse_whitespace(split_at_line_ends(text))
