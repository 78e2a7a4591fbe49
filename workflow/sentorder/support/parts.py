"""A table's rows shared out among several jobs, and their results joined again."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import TypeVar

import pyarrow as pa
import pyarrow.parquet as pq

from sentorder.support.storage import atomic, writing

Item = TypeVar("Item")


def rows_of_part(total: int, shard: int, part: int, parts: int) -> range:
    """Return a run of whole shards, so that no batch depends on the number of parts."""
    shards = -(-total // shard)
    start, stop = (min(shards * edge // parts * shard, total) for edge in (part, part + 1))
    return range(start, stop)


def write_in_shards(
    file: Path, batches: Iterable[list[Item]], table_of: Callable[[list[Item]], pa.Table]
) -> Iterator[int]:
    """Yield each batch's size once its shard is kept, where a run that is cut off will find it."""
    shards: list[Path] = []
    for batch in batches:
        shards.append(file.parent / "resume" / f"{len(shards)}.parquet")
        if not is_whole(shards[-1]):
            table = table_of(batch)
            with atomic(shards[-1]) as partial:
                pq.write_table(table, partial)
        yield len(batch)
    with writing(file):
        join(file.parent, file.name, shards)


def is_whole(shard: Path) -> bool:
    try:
        return bool(pq.read_metadata(shard))
    except (OSError, pa.ArrowInvalid):
        return False


def join(out: Path, name: str, pieces: list[Path]) -> None:
    """Write the rows of `pieces` as one file. There may be more parts than shards to fill them."""
    filled = [piece for piece in pieces if pq.read_metadata(piece).num_rows]
    schema = pq.read_schema((filled or pieces)[0]) if pieces else pa.schema([])
    with pq.ParquetWriter(out / name, schema) as writer:
        for piece in filled:
            file = pq.ParquetFile(piece)
            for group in range(file.num_row_groups):
                writer.write_table(file.read_row_group(group))
