"""A table's rows shared out among several jobs, and their results joined again."""

from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq


def rows_of_part(total: int, shard: int, part: int, parts: int) -> range:
    """Return a run of whole shards, so that no batch depends on the number of parts."""
    shards = -(-total // shard)
    start, stop = (min(shards * edge // parts * shard, total) for edge in (part, part + 1))
    return range(start, stop)


def join(out: Path, name: str, pieces: list[Path]) -> None:
    """Write the rows of `pieces` as one file. There may be more parts than shards to fill them."""
    filled = [piece for piece in pieces if pq.read_metadata(piece).num_rows]
    schema = pq.read_schema((filled or pieces)[0]) if pieces else pa.schema([])
    with pq.ParquetWriter(out / name, schema) as writer:
        for piece in filled:
            file = pq.ParquetFile(piece)
            for group in range(file.num_row_groups):
                writer.write_table(file.read_row_group(group))
