"""The rows of a JSON Lines, CSV or Parquet file, each with its place for messages."""

import csv
import io
import json
import re
from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from sentorder.corpora.own.cells import checked
from sentorder.corpora.own.file import UserFile
from sentorder.corpora.own.plain import is_prose
from sentorder.errors import InputError

Row = tuple[str, Any]
LINES_ABOVE_HEADER = 20
# The first serves a table of one column, where a comma is only a comma.
SEPARATORS = ("\x1f", ",", ";", "\t", "|")

csv.field_size_limit(2**31 - 1)


def column_name(written: object) -> str:
    return re.sub(r"[\s_-]+", "_", str(written).strip().casefold())


def named(row: Any) -> Any:
    return {column_name(key): cell for key, cell in row.items()} if isinstance(row, dict) else row


def json_rows(file: UserFile) -> Iterator[Row]:
    """Yield each value of JSON Lines, or each item of a `.json` file that is one array."""
    values = list(json_values(file))
    items = values[0][1] if len(values) == 1 else None
    if isinstance(items, list) and not is_one_document(items, file):
        values = [(f"{file}, item {n}", item) for n, item in enumerate(items, 1)]
    return ((place, named(value)) for place, value in values)


def is_one_document(items: list[Any], file: UserFile) -> bool:
    texts = [item for item in items if isinstance(item, str)]
    if texts and len(texts) == len(items):
        return file.path.suffix.lower() != ".json" or not is_prose(checked(texts, str(file)), 0.5)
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
        yield f"{file}, line {line}", value


def parquet_rows(file: UserFile) -> Iterator[Row]:
    try:
        rows = pq.read_table(pa.BufferReader(file.content)).to_pylist()
    except (OSError, pa.ArrowException) as error:
        raise InputError(f"{file} is not a whole Parquet file. Write it again.") from error
    return ((f"{file}, row {number}", named(row)) for number, row in enumerate(rows, 1))


def csv_rows(file: UserFile, is_wanted: Callable[[str], bool]) -> Iterator[Row]:
    """Yield the rows under the line that names a wanted column, or else the first of all."""
    lines = io.StringIO(file.text, newline="\n").readlines()
    skipped, separator = find_header(lines, is_wanted)
    try:
        return iter(parse(file, lines, skipped, is_wanted, separator, csv.QUOTE_MINIMAL))
    except InputError:
        if separator != "\t":
            raise
        # Most programs that write tabs give quotes no meaning.
        return iter(parse(file, lines, skipped, is_wanted, separator, csv.QUOTE_NONE))


def parse(
    file: UserFile,
    lines: list[str],
    skipped: int,
    is_wanted: Callable[[str], bool],
    separator: str,
    quoting: Any,
) -> list[Row]:
    after_closing_quote = re.compile(rf'(?<!")((?:"")*") +(?={re.escape(separator)}|$)')
    tight = (after_closing_quote.sub(r"\1", line) for line in lines[skipped:])
    reader = csv.reader(
        tight, delimiter=separator, quoting=quoting, skipinitialspace=True, strict=True
    )
    line, rows = skipped + 1, []
    try:
        header = list(map(column_name, next(reader)))
        if twice := [name for name in header if is_wanted(name) and header.count(name) > 1]:
            raise InputError(f"{file}, line {line}: two columns are named {twice[0]}. Rename one.")
        line = skipped + reader.line_num + 1
        for cells in reader:
            if "".join(cells[len(header) :]).strip():
                raise csv.Error(f"{len(cells)} cells under a header of {len(header)}")
            if "".join(cells).strip() and list(map(column_name, cells)) != header:
                cells += [""] * (len(header) - len(cells))
                rows.append((f"{file}, line {line}", dict(zip(header, cells, strict=False))))
            line = skipped + reader.line_num + 1
    except csv.Error as error:
        raise InputError(
            f"{file}, line {line}: {error}. Put quotes around a cell that holds a separator, "
            "and double the quotes inside it."
        ) from error
    return rows


def find_header(lines: list[str], is_wanted: Callable[[str], bool]) -> tuple[int, str]:
    """Return the number of lines above the header, and the separator."""
    filled = (number for number, line in enumerate(lines) if line.strip(' \t\n,;|"'))
    ranked = []
    for number in islice(filled, LINES_ABOVE_HEADER):
        for separator in SEPARATORS:
            names = names_in(lines[number], separator)
            wanted = any(map(is_wanted, names))
            # A title can be a column's name too, but it stands alone in its row.
            is_wide = wanted and sum(map(bool, names)) > 1
            ranked.append(((is_wide, wanted, -number, len(names)), number, separator))
    return max(ranked, key=lambda candidate: candidate[0])[1:] if ranked else (0, ",")


def names_in(line: str, separator: str) -> list[str]:
    cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    return list(map(column_name, cells))
