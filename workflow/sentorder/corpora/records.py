"""What titles and summaries are made from, and how it is stored."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from sentorder.support.storage import FileFormat

SOURCES = FileFormat("sources", 1)
TEXTS = pa.list_(pa.string())
SCHEMA = SOURCES.schema(
    {"id": pa.string(), "group": pa.string(), "texts": TEXTS, "references": TEXTS}
)


@dataclass(frozen=True)
class Source:
    """A section with its title, or a product's reviews with their summaries."""

    id: str
    group: str  # sources of one group, such as a file, never straddle a split
    texts: Sequence[str]
    references: Sequence[str]


def write_sources(path: Path, sources: Sequence[Source]) -> None:
    pq.write_table(pa.Table.from_pylist([asdict(source) for source in sources], SCHEMA), path)


def read_sources(path: Path) -> list[Source]:
    return [Source(**row) for row in SOURCES.open_parquet(path).read().to_pylist()]
