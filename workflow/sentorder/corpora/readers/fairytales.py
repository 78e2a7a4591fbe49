"""FairytaleQA (Xu et al., 2022): a CSV file a tale, in a folder named for its split.

A document is one section of a tale.
"""

import csv
import io
from collections.abc import Iterator
from pathlib import Path

from sentorder.corpora.documents import Document
from sentorder.corpora.groups import files_under
from sentorder.inputs.encoding import decode_text
from sentorder.support.errors import InputError
from sentorder.support.schema import SettingsModel
from sentorder.text.sentences import split_sentences

SPLIT_OF = {"train": "train", "val": "dev", "test": "test"}


class Options(SettingsModel):
    pass


def read(files: dict[str, Path], options: Options) -> Iterator[Document]:
    for path in files_under(files, ".csv"):
        if not (split := SPLIT_OF.get(path.parent.name.lower())):
            raise InputError(f"{path} is in no split. Put it in train/, val/ or test/.")
        table = csv.reader(io.StringIO(decode_text(path.read_bytes(), path), newline=""))
        header, *rows = [row for row in table if "".join(row).strip()] or [[]]
        if [name.strip().lower() for name in header] != ["section", "text"]:
            raise InputError(f"{path} does not open with the header section,text. Add it.")
        for number, (_, *text) in enumerate(rows, 1):  # upstream uses some numbers twice
            yield Document(f"{path.stem}-{number}", split_sentences(",".join(text)), split)
