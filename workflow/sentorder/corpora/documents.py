"""The `Document` of every ordering corpus, its Parquet format, and deterministic hashing."""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from sentorder.support.storage import FileFormat

SPLITS = ("train", "dev", "test")
DOCUMENTS_FORMAT = FileFormat("documents", 2)
# counts.json: how many documents each split read, dropped and kept.
COUNTS_FORMAT = FileFormat("counts", 1)
# listing.json: the id and length of each dev and test document, in the corpus's original order.
LISTING_FORMAT = FileFormat("listing", 1)
SCHEMA = DOCUMENTS_FORMAT.schema(
    {
        "id": pa.string(),
        "sentences": pa.list_(pa.string()),
        "context": pa.string(),
        "first_stays": pa.bool_(),
        "last_stays": pa.bool_(),
    }
)


@dataclass(frozen=True)
class Document:
    """A document of an ordering corpus. `split` and `marked` are not stored in Parquet."""

    id: str
    sentences: Sequence[str]  # in the gold order
    split: str = "train"
    marked: bool = False  # the upstream text had a heading or a footer that reveals positions
    # The rest is set for a passage of a page, as `check` sees it. Format version 1 lacks it.
    context: str = ""  # the heading and the paragraph before the passage
    first_stays: bool = False  # the first unit must not be moved
    last_stays: bool = False  # the last unit must not be moved


def hash_uniform(*key: object) -> float:
    """Return a pseudo-random number in [0, 1) that depends only on `str()` of each argument.

    Callers pass a string such as "sample" to make their draws independent. Those strings seed the
    splits, so changing one changes the data.
    """
    digest = hashlib.sha256("\0".join(map(str, key)).encode()).digest()
    return int.from_bytes(digest[:6], "big") / 2**48  # 6 bytes are 48 bits


def canonical_order(sentences: Sequence[str], salt: str = "") -> list[int]:
    """Return the sentences' indices, sorted by a hash of their text.

    This is a reproducible shuffle that does not depend on the order in which they are given.

    A stable sort would leave identical sentences in their input order, so ties are broken by a
    hash of `salt` and the index.
    """
    return sorted(
        range(len(sentences)), key=lambda i: (hash_uniform(sentences[i]), hash_uniform(salt, i))
    )


def write_documents(path: Path, documents: Sequence[Document]) -> None:
    """Write the documents to a Parquet file, one per row."""
    rows = list(map(vars, documents))
    pq.write_table(pa.Table.from_pylist(rows, SCHEMA), path, row_group_size=1024)


def document_batches(path: Path, size: int, rows: range | None = None) -> Iterator[list[Document]]:
    """Yield a file's documents in batches of `size`, or only the batches that start in `rows`."""
    for index, batch in enumerate(DOCUMENTS_FORMAT.open_parquet(path).iter_batches(size)):
        if rows is None or index * size in rows:
            yield [Document(**row) for row in batch.to_pylist()]


def read_documents(path: Path) -> list[Document]:
    """Read all the documents of a Parquet file."""
    return [document for batch in document_batches(path, 1024) for document in batch]


def interleave(datasets: Sequence[Sequence[Document]]) -> list[Document]:
    """Take one document from each dataset in turn, so that a later cap keeps some of each."""
    return [document for row in zip_longest(*datasets) for document in row if document]
