"""The rows of a CSV or TSV file, wherever its header is, or if it has none."""

import csv
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from itertools import chain, count, islice
from statistics import fmean
from typing import Any

from sentorder.corpora.own.file import UserFile
from sentorder.corpora.own.prose import stripped
from sentorder.errors import InputError
from sentorder.limits import MAX_DOCUMENT_CHARACTERS, MAX_LINE_BYTES

Row = tuple[str, Any]
LINES_ABOVE_HEADER, LONGEST_HEADER = 20, 100_000
# The first serves a table of one column, where a comma is only a comma.
SEPARATORS = ("\x1f", ",", ";", "\t", "|")

csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_BYTES))


def column_name(written: object) -> str:
    return re.sub(r"[\s_-]+", "_", str(written).strip().casefold())


def csv_rows(file: UserFile, is_wanted: Callable[[str], bool]) -> Iterator[Row]:
    """Yield the rows under the line that names a wanted column, or else the first of all."""
    skipped, separator = find_header(list(islice(lines_of(file), 1000)), is_wanted)
    return iter(either_quoting(partial(parse, file, skipped, is_wanted, separator), separator))


def lines_of(file: UserFile) -> Iterator[str]:
    return (line[0] for line in re.finditer(r".*\n|.+", file.text))


def either_quoting(read: Callable[[Any], list[Row]], separator: str) -> list[Row]:
    """Most programs that write tabs give quotes no meaning, and a quotation may span cells."""
    if separator != "\t":
        return read(csv.QUOTE_MINIMAL)
    try:
        rows = read(csv.QUOTE_MINIMAL)
    except InputError:
        return read(csv.QUOTE_NONE)
    if any("\t" in cell for _, row in rows for cell in row.values()):
        with suppress(InputError):
            return read(csv.QUOTE_NONE)
    return rows


def parse(
    file: UserFile,
    skipped: int,
    is_wanted: Callable[[str], bool],
    separator: str,
    quoting: Any,
) -> list[Row]:
    after_closing_quote = re.compile(rf'(?<!")((?:"")*") +(?={re.escape(separator)}|$)')
    tight = (after_closing_quote.sub(r"\1", line) for line in islice(lines_of(file), skipped, None))
    reader = csv.reader(
        tight, delimiter=separator, quoting=quoting, skipinitialspace=True, strict=True
    )
    line, rows = skipped + 1, []
    try:
        first = next(reader)
        header = list(map(column_name, first))
        if not any(map(is_wanted, header)) and are_sentences(first, separator):
            ends = chain([line - 1], (skipped + reader.line_num for _ in count()))
            return [
                (f"{file}, line {end + 1}", by_cell(cells, is_id(first[0])))
                for end, cells in zip(ends, chain([first], reader), strict=False)
                if "".join(cells).strip()
            ]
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
        if "field limit" in str(error):
            raise InputError(
                f"{file}, line {line}: a cell is longer than the limit of "
                f"{MAX_DOCUMENT_CHARACTERS:,} characters. Close its quote, or cut it shorter."
            ) from error
        raise InputError(
            f"{file}, line {line}: {error}. Put quotes around a cell that holds a separator, "
            "and double the quotes inside it."
        ) from error
    return rows


def is_id(cell: str) -> bool:
    return bool(re.fullmatch(r"[\w-]*\d[\w-]*", cell.strip()))


def are_sentences(cells: list[str], separator: str) -> bool:
    """Say whether a row is a document, and no header. A comma may also cut one sentence apart."""
    filled = stripped(cells[1:] if cells and is_id(cells[0]) else cells)
    ended = [bool(re.search(r".[.?!。]\W*$", cell[-10:])) for cell in filled]
    if separator != "\t":
        return len(filled) > 1 and all(ended)
    return len(filled) > 1 and (all(ended) or fmean(len(cell.split()) for cell in filled) >= 3)


def by_cell(cells: list[str], has_id: bool) -> dict[str, str]:
    numbered = {f"sentence_{n}": cell for n, cell in enumerate([*cells[has_id:], ""])}
    return numbered | ({"id": cells[0]} if has_id else {})


def find_header(lines: list[str], is_wanted: Callable[[str], bool]) -> tuple[int, str]:
    """Return the number of lines above the header, and the separator."""
    filled = (number for number, line in enumerate(lines) if line.strip(' \t\n,;|"'))
    ranked = []
    for number in islice(filled, LINES_ABOVE_HEADER):
        for separator in SEPARATORS:
            cells = cells_in(lines[number][:LONGEST_HEADER], separator)
            names = list(map(column_name, cells))
            wanted = any(map(is_wanted, names))
            # A title can be a column's name too, but it stands alone in its row.
            is_wide = wanted and sum(map(bool, names)) > 1
            is_document = are_sentences(cells, separator)
            ranked.append(((is_wide, wanted, is_document, -number, len(names)), number, separator))
    return max(ranked, key=lambda candidate: candidate[0])[1:] if ranked else (0, ",")


def cells_in(line: str, separator: str) -> list[str]:
    return next(csv.reader([line], delimiter=separator, skipinitialspace=True))
