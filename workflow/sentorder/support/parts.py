"""Divide a table's rows among parallel jobs, and join the Parquet files that the jobs write.

A part is the range of rows that one job handles. A shard is a batch of rows within a part. Each
shard's result is saved separately, so that an interrupted job can resume.
"""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import TypeVar

import pyarrow as pa
import pyarrow.parquet as pq

from sentorder.support.storage import atomic_write, explain_write_errors

Item = TypeVar("Item")


def rows_of_part(total_rows: int, shard_size: int, part: int, parts: int) -> range:
    """Return the row indices that belong to one of `parts` parts. `part` is 0-based.

    A part consists of whole shards, so the batches are the same for any number of parts.
    """
    shard_count = -(-total_rows // shard_size)  # rounded up
    start_shard = shard_count * part // parts
    stop_shard = shard_count * (part + 1) // parts
    start = min(start_shard * shard_size, total_rows)
    stop = min(stop_shard * shard_size, total_rows)
    return range(start, stop)


def write_in_shards(
    file: Path, batches: Iterable[list[Item]], make_table: Callable[[list[Item]], pa.Table]
) -> Iterator[int]:
    """Write `make_table(batch)` for every batch to one Parquet file, yielding each batch's size.

    Each table is first saved as a shard in `resume/`, beside the file. Shards left there by an
    interrupted run are not computed again. The file is written when the iterator is exhausted.
    """
    shards: list[Path] = []
    for index, batch in enumerate(batches):
        shard = file.parent / "resume" / f"{index}.parquet"
        shards.append(shard)
        if not is_complete_parquet(shard):
            table = make_table(batch)
            with atomic_write(shard) as partial:
                pq.write_table(table, partial)
        yield len(batch)
    with explain_write_errors(file):
        join_parquet_files(file.parent, file.name, shards)


def is_complete_parquet(path: Path) -> bool:
    """Return whether a Parquet file exists and has a readable footer."""
    try:
        return bool(pq.read_metadata(path))
    except (OSError, pa.ArrowInvalid):
        return False


def join_parquet_files(out: Path, name: str, pieces: list[Path]) -> None:
    """Concatenate the rows of the Parquet files `pieces` into the file `out / name`.

    Some pieces are empty if there are more parts than shards. The schema is therefore taken from
    the first piece that has rows, if any has.
    """
    nonempty_pieces = [piece for piece in pieces if pq.read_metadata(piece).num_rows]
    if nonempty_pieces:
        schema = pq.read_schema(nonempty_pieces[0])
    elif pieces:
        schema = pq.read_schema(pieces[0])
    else:
        schema = pa.schema([])
    with pq.ParquetWriter(out / name, schema) as writer:
        for piece in nonempty_pieces:
            file = pq.ParquetFile(piece)
            for row_group in range(file.num_row_groups):
                writer.write_table(file.read_row_group(row_group))
