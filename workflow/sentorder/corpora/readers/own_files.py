"""Documents in their right order, in text, JSON Lines, CSV or Parquet files."""

import logging
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Literal

from sentorder.corpora.documents import SPLITS, Document
from sentorder.corpora.labels import unlabelled
from sentorder.corpora.own.file import UserFile
from sentorder.corpora.own.plain import LAYOUTS, Layout, guess_layout
from sentorder.corpora.own.reading import OwnDocument, find_answers, gold_indices, read_own
from sentorder.corpora.sentences import Language
from sentorder.errors import InputError
from sentorder.limits import check_document
from sentorder.schema import Section

SPLIT_NAMES = {split: split for split in SPLITS} | dict.fromkeys(
    ("val", "valid", "validation"), "dev"
)

log = logging.getLogger(__name__)


class Options(Section):
    kind: Literal["text", "jsonl", "csv", "parquet"] | None = None
    layout: Layout | None = None
    column: str | None = None
    encoding: str | None = None
    language: Language = "en"


def read(files: dict[str, Path], options: Options) -> Iterator[Document]:
    seen: Counter[str] = Counter()
    for role, path in files.items():
        file = UserFile(path, options.encoding, options.kind, options.language)
        for document in read_guessing(file, options.layout, options.column):
            seen[document.id] += 1
            name = document.id + (f" ({seen[document.id]})" if seen[document.id] > 1 else "")
            check_document(document.sentences, document.place)
            bare = unlabelled(document.sentences)
            sentences = [bare[i] for i in gold_indices(document)]
            yield Document(name, sentences, split_of(document, role))


def read_guessing(file: UserFile, layout: Layout | None, column: str | None) -> list[OwnDocument]:
    if file.kind == "text" and not layout:
        layout = guess_layout(file.text, file.language)
        log.info("Reading %s as layout '%s': %s.", file, layout, LAYOUTS[layout])
    documents = read_own(file, layout or "sentences", column)
    find_answers(documents, file)
    return documents


def split_of(document: OwnDocument, role: str) -> str:
    written = str(document.row.get("split") or "").strip().lower()
    if written and written not in SPLIT_NAMES:
        raise InputError(f"{document.place}: `split` is '{written}'. Use train, dev or test.")
    return SPLIT_NAMES.get(written or role.lower(), "train")
