"""Documents in their right order, in text, Markdown, JSON Lines, CSV or Parquet files."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from sentorder.corpora.documents import SPLITS, Document
from sentorder.inputs.file import ReadOptions, UserFile
from sentorder.inputs.gold import gold_indices, read_with_answers
from sentorder.inputs.passages import Passage
from sentorder.support.errors import InputError
from sentorder.text.labels import as_read

SPLIT_NAMES = {split: split for split in SPLITS} | dict.fromkeys(
    ("val", "valid", "validation"), "dev"
)
Options = ReadOptions


def read(files: dict[str, Path], options: Options) -> Iterator[Document]:
    seen: Counter[str] = Counter()
    for role, path in files.items():
        for document in read_with_answers(UserFile(path, options)):
            seen[document.id] += 1
            name = document.id + (f" ({seen[document.id]})" if seen[document.id] > 1 else "")
            document.check_limits()
            bare = as_read(document.sentences)
            sentences = [bare[i] for i in gold_indices(document)]
            yield Document(name, sentences, split_of(document, role))


def split_of(document: Passage, role: str) -> str:
    written = str(document.row.get("split") or "").strip().lower()
    if written and written not in SPLIT_NAMES:
        raise InputError(f"{document.place}: `split` is '{written}'. Use train, dev or test.")
    return SPLIT_NAMES.get(written or role.lower(), "train")
