"""The rows of a JSON Lines, CSV or Parquet file, each with its place for messages."""

import json
import math
import re
from collections.abc import Callable, Iterator
from itertools import count
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from sentorder.inputs.cells import checked
from sentorder.inputs.columns import column_name
from sentorder.inputs.file import UserFile
from sentorder.inputs.frames import refuse_unnamed_columns, table_rows
from sentorder.inputs.layouts import is_prose
from sentorder.inputs.tables import Row, csv_rows
from sentorder.support.errors import InputError
from sentorder.support.limits import MAX_DOCUMENT_CHARACTERS, MAX_LINE_BYTES, check_length


def rows_of(file: UserFile, is_wanted: Callable[[str], bool]) -> Iterator[Row]:
    """The header of a CSV file is the line that names a wanted column."""
    if file.kind == "csv":
        return csv_rows(file, is_wanted)
    return json_rows(file) if file.kind == "jsonl" else parquet_rows(file)


def named(row: Any) -> Any:
    """Return a row with its columns' names in one spelling, and None for NaN."""
    if not isinstance(row, dict):
        return row
    return {
        column_name(key): None if isinstance(cell, float) and math.isnan(cell) else cell
        for key, cell in row.items()
    }


def json_rows(file: UserFile) -> Iterator[Row]:
    """Yield each value of JSON Lines, or each row of a file that is one array or one table."""
    values = list(json_values(file))
    whole = values[0][1] if len(values) == 1 else None
    if isinstance(whole, list) and not is_one_document(whole, file):
        refuse_unnamed_columns(whole, file)
        values = [(f"{file}, item {n}", item) for n, item in enumerate(whole, 1)]
    elif isinstance(whole, dict) and (rows := table_rows(whole, file)) is not None:
        values = [(f"{file}, row {n}", row) for n, row in enumerate(rows, 1)]
    return ((place, named(value)) for place, value in values)


def is_one_document(items: list[Any], file: UserFile) -> bool:
    texts = [item for item in items if isinstance(item, str)]
    if texts and len(texts) == len(items):
        return file.suffix != ".json" or not is_prose(
            checked(texts, str(file)), 0.5, file.reading.language
        )
    return not all(isinstance(item, list | dict) for item in items)


def json_values(file: UserFile) -> Iterator[Row]:
    text, decoder, visible = file.text, json.JSONDecoder(), re.compile(r"\S")
    line, start, end = 1, 0, 0
    while found := visible.search(text, end):
        line, start = line + text.count("\n", start, found.start()), found.start()
        try:
            value, end = decoder.raw_decode(text, start)
        except json.JSONDecodeError as error:
            raise InputError(
                f"{file}, line {line}: not valid JSON ({error.msg}). Put one JSON value on a line."
            ) from error
        except (ValueError, RecursionError) as error:
            fault = (
                "is nested too deeply" if isinstance(error, RecursionError) else "has a huge number"
            )
            raise InputError(f"{file}, line {line}: the JSON {fault}. Remove that.") from error
        yield f"{file}, line {line}", value


def parquet_rows(file: UserFile) -> Iterator[Row]:
    try:
        parquet = pq.ParquetFile(
            file.path if file.path.is_file() else pa.BufferReader(file.content)
        )
        check_cells(parquet.metadata, file)
        number = count(1)
        for batch in parquet.iter_batches(256):
            check_texts(batch, file)
            yield from ((f"{file}, row {next(number)}", named(row)) for row in batch.to_pylist())
    except (OSError, pa.ArrowException) as error:
        raise InputError(f"{file} is not a whole Parquet file. Write it again.") from error


def check_cells(metadata: pq.FileMetaData, file: UserFile) -> None:
    """Refuse, before anything is unpacked, text that is past the limit even on average."""
    for group in map(metadata.row_group, range(metadata.num_row_groups)):
        for index in range(group.num_columns):
            size = group.column(index).total_uncompressed_size
            is_text = metadata.schema.column(index).logical_type.type == "STRING"
            if is_text and size > MAX_LINE_BYTES + MAX_DOCUMENT_CHARACTERS * group.num_rows // 4:
                raise InputError(
                    f"{file}: `{group.column(index).path_in_schema}` holds {size // 10**6:,} MB in "
                    f"{group.num_rows:,} rows, past the limit. Cut the text into shorter documents."
                )


def check_texts(batch: pa.RecordBatch, file: UserFile) -> None:
    for name, cells in zip(batch.column_names, batch.columns, strict=True):
        if cells.nbytes > MAX_LINE_BYTES and cells.type in (pa.string(), pa.large_string()):
            import pyarrow.compute as pc  # slow to import, and few files come here

            check_length(pc.max(pc.utf8_length(cells)).as_py(), f"{file}, column `{name}`")
