"""Read FairytaleQA (Xu et al., 2022): one CSV file per tale, in a folder named for its split."""

import csv
import io
from collections.abc import Iterator
from pathlib import Path

from sentorder.corpora.documents import Document
from sentorder.corpora.groups import list_corpus_files
from sentorder.inputs.encoding import decode_text
from sentorder.support.errors import InputError
from sentorder.support.schema import SettingsModel
from sentorder.text.sentences import split_sentences

SPLIT_BY_FOLDER = {"train": "train", "val": "dev", "test": "test"}


class Options(SettingsModel):
    """The options of the `fairytales` format, which has none."""


def read(files: dict[str, Path], options: Options) -> Iterator[Document]:
    """Yield each section of each tale as a document."""
    for path in list_corpus_files(files, ".csv"):
        split = SPLIT_BY_FOLDER.get(path.parent.name.lower())
        if not split:
            raise InputError(f"{path} is not in a split's folder. Put it in train/, val/ or test/.")
        text = decode_text(path.read_bytes(), path)
        rows = [row for row in csv.reader(io.StringIO(text, newline="")) if "".join(row).strip()]
        if not rows or [name.strip().lower() for name in rows[0]] != ["section", "text"]:
            raise InputError(f"{path} does not start with the header section,text. Add it.")
        # The rows are numbered here, because upstream uses some section numbers twice.
        for number, row in enumerate(rows[1:], 1):
            section = ",".join(row[1:])  # an unquoted text is spread over several cells
            yield Document(f"{path.stem}-{number}", split_sentences(section), split)
