"""The `Source` of every corpus of titles or summaries, and its Parquet format."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from sentorder.support.storage import FileFormat

SOURCES_FORMAT = FileFormat("sources", 1)
STRING_LIST = pa.list_(pa.string())
SCHEMA = SOURCES_FORMAT.schema(
    {"id": pa.string(), "group": pa.string(), "texts": STRING_LIST, "references": STRING_LIST}
)


@dataclass(frozen=True)
class Source:
    """A section with its title, or a product's reviews with their summaries."""

    id: str
    group: str  # such as a file; all the sources of one group go to the same split
    texts: Sequence[str]  # the section's text, or the reviews
    references: Sequence[str]  # the gold title, or the gold summaries


def write_sources(path: Path, sources: Sequence[Source]) -> None:
    """Write the sources to a Parquet file, one per row."""
    rows = [asdict(source) for source in sources]
    pq.write_table(pa.Table.from_pylist(rows, SCHEMA), path)


def read_sources(path: Path) -> list[Source]:
    """Read all the sources of a Parquet file."""
    rows = SOURCES_FORMAT.open_parquet(path).read().to_pylist()
    return [Source(**row) for row in rows]
