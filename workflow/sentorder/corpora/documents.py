"""The one schema that every corpus is stored in."""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from sentorder.support.storage import FileFormat

SPLITS = ("train", "dev", "test")
DOCUMENTS = FileFormat("documents", 2)
COUNTS = FileFormat("counts", 1)
LISTING = FileFormat(
    "listing", 1
)  # the id and length of each dev and test document, as in the corpus
SCHEMA = DOCUMENTS.schema(
    {"id": pa.string(), "sentences": pa.list_(pa.string()), "context": pa.string()}
    | {"first_stays": pa.bool_(), "last_stays": pa.bool_()}
)


@dataclass(frozen=True)
class Document:
    id: str
    sentences: Sequence[str]  # in the gold order
    split: str = "train"
    marked: bool = False  # the upstream text had marks that give positions away
    # What `check` knows of a passage of a page. Version 1 has none of it.
    context: str = ""
    first_stays: bool = False
    last_stays: bool = False


def hash_uniform(*identity: object) -> float:
    """Return a number in [0, 1) that looks random and depends on `identity` alone."""
    digest = hashlib.sha256("\0".join(map(str, identity)).encode()).digest()
    return int.from_bytes(digest[:6], "big") / 2**48


def letters(text: str) -> str:
    """Return what two copies share however they are cased, spaced, punctuated or split."""
    return "".join(filter(str.isalnum, text.casefold()))


def canonical_order(sentences: Sequence[str], salt: str = "") -> list[int]:
    """Return the sentences' indices, sorted by a hash of their text.

    A stable sort would leave repeated sentences in the order given, so `salt` shuffles those.
    """
    return sorted(
        range(len(sentences)), key=lambda i: (hash_uniform(sentences[i]), hash_uniform(salt, i))
    )


def write_documents(path: Path, documents: Sequence[Document]) -> None:
    rows = list(map(vars, documents))
    pq.write_table(pa.Table.from_pylist(rows, SCHEMA), path, row_group_size=1024)


def document_batches(path: Path, size: int, rows: range | None = None) -> Iterator[list[Document]]:
    """Yield all batches, or those that start among `rows`."""
    for number, batch in enumerate(DOCUMENTS.open_parquet(path).iter_batches(size)):
        if rows is None or number * size in rows:
            yield [Document(**row) for row in batch.to_pylist()]


def read_documents(path: Path) -> list[Document]:
    return [document for batch in document_batches(path, 1024) for document in batch]


def in_turn(kinds: Sequence[Sequence[Document]]) -> list[Document]:
    """The kinds take turns, so that a cap keeps them all."""
    return [document for row in zip_longest(*kinds) for document in row if document]
