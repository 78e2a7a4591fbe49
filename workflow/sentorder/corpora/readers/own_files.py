"""Read a user's own corpus from text, Markdown, JSON Lines, CSV or Parquet files.

This is the `documents` format, which is the default. It reads files as the commands do.
"""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from sentorder.corpora.documents import SPLITS, Document
from sentorder.inputs.file import ReadOptions, UserFile
from sentorder.inputs.gold import gold_indices, read_with_answers
from sentorder.inputs.passages import Passage
from sentorder.support.errors import InputError
from sentorder.text.labels import normalize_units

DEV_ALIASES = ("val", "valid", "validation")
SPLIT_BY_NAME = {split: split for split in SPLITS} | dict.fromkeys(DEV_ALIASES, "dev")
Options = ReadOptions


def read(files: dict[str, Path], options: Options) -> Iterator[Document]:
    """Yield each document with its sentences in the gold order, and without their labels.

    A repeated id is made unique with a suffix: "intro", then "intro (2)".
    """
    id_counts: Counter[str] = Counter()
    for role, path in files.items():
        for passage in read_with_answers(UserFile(path, options)):
            id_counts[passage.id] += 1
            document_id = passage.id
            if id_counts[passage.id] > 1:
                document_id += f" ({id_counts[passage.id]})"
            passage.check_limits()
            units = normalize_units(passage.sentences)
            sentences = [units[index] for index in gold_indices(passage)]
            yield Document(document_id, sentences, choose_split(passage, role))


def choose_split(passage: Passage, role: str) -> str:
    """Return the split named by the row's `split` column, or by the file's role, or "train"."""
    cell = str(passage.row.get("split") or "").strip().lower()
    if not cell:
        return SPLIT_BY_NAME.get(role.lower(), "train")
    if cell not in SPLIT_BY_NAME:
        raise InputError(f"{passage.place}: `split` is '{cell}'. Use train, dev or test.")
    return SPLIT_BY_NAME[cell]
