"""The rows of a CSV or TSV file, wherever its header is, or if it has none."""

import csv
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from itertools import islice
from typing import Any

from sentorder.inputs.columns import column_name
from sentorder.inputs.file import UserFile
from sentorder.inputs.headerless import named_cells, wordy
from sentorder.support.errors import InputError
from sentorder.support.limits import MAX_LINE_BYTES
from sentorder.text.endings import is_finished
from sentorder.text.prose import stripped

Row = tuple[str, Any]
LINES_ABOVE_HEADER, LONGEST_HEADER, LONGEST_NAME = 20, 100_000, 500
QUOTING_CURE = "Put quotes around a cell that holds a separator, and double the quotes inside it."
NO_ROW = re.compile(r"\s*(```\w*\s*)?")  # a table copied from a chat keeps its fence
# The first serves a table of one column, where a comma is only a comma.
SEPARATORS = ("\x1f", ",", ";", "\t", "|")

csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_BYTES))


def csv_rows(file: UserFile, is_wanted: Callable[[str], bool]) -> Iterator[Row]:
    """Yield the rows under the line that names a wanted column, or else the first of all."""
    opening = [line[:LONGEST_HEADER] for line in islice(lines_of(file), 1000)]
    skipped, separator = find_header(opening, is_wanted)
    has_header = any(map(is_wanted, names_in(opening[skipped], separator)))
    if not has_header and (bare := separator_of_documents(opening)):
        found = either_quoting(partial(parse_documents, file, bare), bare, "\t\n")
        return iter(named_cells(found, file))
    return iter(
        either_quoting(partial(parse, file, skipped, is_wanted, separator), separator, "\t")
    )


def lines_of(file: UserFile) -> Iterator[str]:
    return (line[0] for line in re.finditer(r".*\n|.+", file.text))


def either_quoting(read: Callable[[Any], list[Row]], separator: str, signs: str) -> list[Row]:
    """Most programs that write tabs give quotes no meaning, and a quotation may span cells.

    One that was taken for a quoted cell leaves one of the `signs` in it.
    """
    if separator != "\t":
        return read(csv.QUOTE_MINIMAL)
    try:
        rows = read(csv.QUOTE_MINIMAL)
    except InputError:
        return read(csv.QUOTE_NONE)
    if any(sign in cell for _, row in rows for cell in row.values() for sign in signs):
        with suppress(InputError):
            return read(csv.QUOTE_NONE)
    return rows


def cells_by_line(
    file: UserFile, skipped: int, separator: str, quoting: Any
) -> Iterator[tuple[str, list[str]]]:
    after_closing_quote = re.compile(rf'(?<!")((?:"")*") +(?={re.escape(separator)}|$)')
    tight = (
        after_closing_quote.sub(r"\1", line) if '" ' in line else line
        for line in islice(lines_of(file), skipped, None)
    )
    reader = csv.reader(
        tight, delimiter=separator, quoting=quoting, skipinitialspace=True, strict=True
    )
    line = skipped + 1
    try:
        for cells in reader:
            if not NO_ROW.fullmatch("".join(cells)):
                yield f"{file}, line {line}", cells
            line = skipped + reader.line_num + 1
    except csv.Error as error:
        if "field limit" in str(error):
            raise InputError(
                f"{file}, line {line}: a cell is longer than the limit of "
                f"{MAX_LINE_BYTES // 10**6} MB. Close its quote, or cut it shorter."
            ) from error
        raise InputError(f"{file}, line {line}: {error}. {QUOTING_CURE}") from error


def parse(
    file: UserFile, skipped: int, is_wanted: Callable[[str], bool], separator: str, quoting: Any
) -> list[Row]:
    lines, rows = cells_by_line(file, skipped, separator, quoting), []
    place, first = next(lines, ("", []))
    header = list(map(column_name, first))
    if twice := [name for name in header if is_wanted(name) and header.count(name) > 1]:
        raise InputError(f"{place}: two columns are named {twice[0]}. Rename one.")
    for place, cells in lines:
        if "".join(cells[len(header) :]).strip():
            fault = f"{len(cells)} cells under a header of {len(header)}"
            raise InputError(f"{place}: {fault}. {QUOTING_CURE}")
        if list(map(column_name, cells)) != header:
            cells += [""] * (len(header) - len(cells))
            rows.append((place, dict(zip(header, cells, strict=False))))
    return rows


def parse_documents(file: UserFile, separator: str, quoting: Any) -> list[Row]:
    return [
        (place, dict(enumerate(cells)))
        for place, cells in cells_by_line(file, 0, separator, quoting)
    ]


def separator_of_documents(lines: list[str]) -> str | None:
    """Return the separator if rows are documents and cells are sentences, under no header."""
    for separator in ("\t", ",", ";", "|"):
        rows = (stripped(cells_in(line, separator)) for line in lines[:LINES_ABOVE_HEADER])
        wide = [cells for cells in rows if len(cells) > 1]
        fitting = sum(are_sentences(wordy(cells), separator) for cells in wide)
        if 2 * fitting > len(wide) and any(is_finished(c) or len(c.split()) > 2 for c in wide[0]):
            return separator
    return None


def are_sentences(cells: list[str], separator: str) -> bool:
    """A comma may also cut one sentence apart, so only tabs can do without stops."""
    is_wordy = separator == "\t" and 3 * len(cells) <= len(" ".join(cells).split())
    return len(cells) > 1 and (is_wordy or all(map(is_finished, cells)))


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
    return [column_name(cell[:LONGEST_NAME]) for cell in cells_in(line, separator)]


def cells_in(line: str, separator: str) -> list[str]:
    return next(csv.reader([line], delimiter=separator, skipinitialspace=True))
