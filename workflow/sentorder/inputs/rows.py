"""Read the rows of a JSON, JSON Lines, CSV or Parquet file."""

import json
import math
import re
from collections.abc import Callable, Iterator
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from sentorder.inputs.cells import require_sentence_list
from sentorder.inputs.columns import normalize_column_name
from sentorder.inputs.csv_rows import Row, read_csv_rows
from sentorder.inputs.file import UserFile
from sentorder.inputs.json_tables import read_json_table, refuse_unnamed_columns
from sentorder.inputs.layouts import MAJORITY_PROSE_SHARE, is_multi_sentence_prose
from sentorder.support.errors import InputError
from sentorder.support.limits import MAX_DOCUMENT_CHARACTERS, MAX_LINE_BYTES, check_text_length

NON_SPACE_PATTERN = re.compile(r"\S")


def read_rows(file: UserFile, is_expected_column: Callable[[str], bool]) -> Iterator[Row]:
    """Return the rows of any table. `is_expected_column` identifies the header of a CSV file."""
    if file.kind == "csv":
        return read_csv_rows(file, is_expected_column)
    return numbered_json_rows(file) if file.kind == "jsonl" else numbered_parquet_rows(file)


def json_rows(file: UserFile) -> Iterator[tuple[str, Any]]:
    """Return the place and the value of each row of a JSON or JSON Lines file."""
    return ((row.place, row.value) for row in numbered_json_rows(file))


def parquet_rows(file: UserFile) -> Iterator[tuple[str, Any]]:
    """Return the place and the value of each row of a Parquet file."""
    return ((row.place, row.value) for row in numbered_parquet_rows(file))


def normalize_row(value: Any) -> Any:
    """Normalize a dict's column names and replace NaN by None. Other values are unchanged."""
    if not isinstance(value, dict):
        return value
    return {
        normalize_column_name(key): None if isinstance(cell, float) and math.isnan(cell) else cell
        for key, cell in value.items()
    }


def numbered_json_rows(file: UserFile) -> Iterator[Row]:
    """Return each value of JSON Lines, or each row of a file that is one array or one table."""
    rows = list(parse_json_values(file))
    only_value = rows[0].value if len(rows) == 1 else None
    if isinstance(only_value, list) and not is_one_document(only_value, file):
        refuse_unnamed_columns(only_value, file)
        rows = number_rows(only_value, f"{file}, item")
    elif isinstance(only_value, dict):
        table = read_json_table(only_value, file)
        if table is not None:
            rows = number_rows(table, f"{file}, row")
    return (Row(place, number, normalize_row(value)) for place, number, value in rows)


def number_rows(values: list[Any], place_prefix: str) -> list[Row]:
    """Return the values as rows that are numbered from 1."""
    return [
        Row(f"{place_prefix} {number}", number, value) for number, value in enumerate(values, 1)
    ]


def is_one_document(items: list[Any], file: UserFile) -> bool:
    """Return whether a file's only JSON array is one document, rather than a list of documents.

    An array of strings is one document, unless the suffix is .json and most of the strings have
    several sentences. An array of only arrays and objects is a list of documents.
    """
    if items and all(isinstance(item, str) for item in items):
        if file.suffix != ".json":
            return True
        texts = require_sentence_list(items, str(file))
        return not is_multi_sentence_prose(texts, MAJORITY_PROSE_SHARE, file.read_options.language)
    return not all(isinstance(item, list | dict) for item in items)


def parse_json_values(file: UserFile) -> Iterator[Row]:
    """Yield each top-level JSON value, numbered by the line that it starts on."""
    text = file.text
    decoder = json.JSONDecoder()
    line = 1
    start = end = 0
    while first_character := NON_SPACE_PATTERN.search(text, end):
        line += text.count("\n", start, first_character.start())
        start = first_character.start()
        place = f"{file}, line {line}"
        try:
            value, end = decoder.raw_decode(text, start)
        except json.JSONDecodeError as error:
            raise InputError(
                f"{place}: not valid JSON ({error.msg}). Put one JSON value on a line."
            ) from error
        except RecursionError as error:
            raise InputError(f"{place}: the JSON is nested too deeply. Remove that.") from error
        except ValueError as error:
            raise InputError(f"{place}: the JSON has a huge number. Remove that.") from error
        yield Row(place, line, value)


def numbered_parquet_rows(file: UserFile) -> Iterator[Row]:
    """Yield the rows of a Parquet file, reading one batch at a time."""
    try:
        source = file.path if file.path.is_file() else pa.BufferReader(file.content)
        parquet = pq.ParquetFile(source)
        check_column_sizes(parquet.metadata, file)
        number = 0
        for batch in parquet.iter_batches(256):
            check_text_lengths(batch, file)
            for value in batch.to_pylist():
                number += 1
                yield Row(f"{file}, row {number}", number, normalize_row(value))
    except (OSError, pa.ArrowException) as error:
        raise InputError(f"{file} is not a complete Parquet file. Write it again.") from error


def check_column_sizes(metadata: pq.FileMetaData, file: UserFile) -> None:
    """Refuse a text column that is too large for its number of rows, before decompressing it."""
    for group in map(metadata.row_group, range(metadata.num_row_groups)):
        max_size = MAX_LINE_BYTES + MAX_DOCUMENT_CHARACTERS * group.num_rows // 4
        for index in range(group.num_columns):
            size = group.column(index).total_uncompressed_size
            is_text = metadata.schema.column(index).logical_type.type == "STRING"
            if is_text and size > max_size:
                raise InputError(
                    f"{file}: `{group.column(index).path_in_schema}` holds {size // 10**6:,} MB in "
                    f"{group.num_rows:,} rows, past the limit. Cut the text into shorter documents."
                )


def check_text_lengths(batch: pa.RecordBatch, file: UserFile) -> None:
    """Refuse an oversized text in a large batch, before converting it to Python objects."""
    for name, cells in zip(batch.column_names, batch.columns, strict=True):
        if cells.nbytes > MAX_LINE_BYTES and cells.type in (pa.string(), pa.large_string()):
            import pyarrow.compute as pc  # slow to import, and few files need it

            check_text_length(pc.max(pc.utf8_length(cells)).as_py(), f"{file}, column `{name}`")
