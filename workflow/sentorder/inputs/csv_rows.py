"""Read the rows of a CSV or TSV file, detecting its separator, its quoting and any header."""

import csv
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from itertools import islice
from typing import Any, NamedTuple

from sentorder.inputs.columns import normalize_column_name
from sentorder.inputs.file import UserFile
from sentorder.inputs.headerless import count_title_rows, name_cells, sentence_like_cells
from sentorder.support.errors import InputError
from sentorder.support.limits import MAX_LINE_BYTES
from sentorder.text.endings import has_sentence_ending
from sentorder.text.prose import strip_and_drop_empty

MAX_SAMPLED_LINES = 1000  # to detect the header and the separator
MAX_LINES_ABOVE_HEADER = 20
MAX_HEADER_CHARACTERS = 100_000
MAX_COLUMN_NAME_CHARACTERS = 500
QUOTING_HINT = "Put quotes around a cell that holds a separator, and double the quotes inside it."
# A blank line, or a code fence such as "```csv", which a table copied from a chat still has.
BLANK_OR_FENCE_PATTERN = re.compile(r"\s*(```\w*\s*)?")
# The first, ASCII's unit separator, does not occur in text. Splitting on it leaves each line whole,
# which reads a table of one column whose text has commas.
SEPARATORS = ("\x1f", ",", ";", "\t", "|")

csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_BYTES))


class Row(NamedTuple):
    """One row of a table, one JSON value, or one line of orders."""

    place: str  # for messages, such as "a.csv, line 3"
    number: int  # from 1: of its first line or, in Parquet and within one JSON value, of the row
    value: Any  # usually a dict of cells by column name


def read_csv_rows(file: UserFile, is_expected_column: Callable[[str], bool]) -> Iterator[Row]:
    """Return the rows under the header, which is the line that names an expected column.

    If no line does, rows of sentences are read as a table with no header. Failing that, the first
    non-empty line is the header.
    """
    sample = [line[:MAX_HEADER_CHARACTERS] for line in islice(iter_lines(file), MAX_SAMPLED_LINES)]
    if not sample:
        return iter(())
    header_index, separator = find_header(sample, is_expected_column)
    if not any(map(is_expected_column, parse_column_names(sample[header_index], separator))):
        headerless_separator = find_headerless_separator(sample)
        if headerless_separator:
            return iter(read_headerless_rows(file, headerless_separator))
    parse = partial(parse_with_header, file, header_index, is_expected_column, separator)
    return iter(parse_with_either_quoting(parse, separator, suspect_characters="\t"))


def read_headerless_rows(file: UserFile, separator: str) -> list[Row]:
    """Return the rows of a table with no header, below any title, with their cells named."""
    parse = partial(parse_without_header, file, separator)
    rows = parse_with_either_quoting(parse, separator, suspect_characters="\t\n")
    cells_by_row = [strip_and_drop_empty(row.value.values()) for row in rows]
    title_count = count_title_rows(cells_by_row)
    rows = rows[title_count:]
    named_cells = name_cells(cells_by_row[title_count:], [row.place for row in rows], file)
    return [row._replace(value=cells) for row, cells in zip(rows, named_cells, strict=True)]


def iter_lines(file: UserFile) -> Iterator[str]:
    """Yield each line of a file with its newline, which the last line may lack."""
    return (line[0] for line in re.finditer(r".*\n|.+", file.text))


def parse_with_either_quoting(
    parse: Callable[[Any], list[Row]], separator: str, suspect_characters: str
) -> list[Row]:
    """Call `parse` with CSV quoting and, if that misreads a TSV file, again with no quoting.

    Most programs that write TSV give quotes no meaning, so a quotation may span several cells. If
    it is mistaken for one quoted cell, that cell contains one of `suspect_characters`.
    """
    if separator != "\t":
        return parse(csv.QUOTE_MINIMAL)
    try:
        rows = parse(csv.QUOTE_MINIMAL)
    except InputError:
        return parse(csv.QUOTE_NONE)
    cells = (cell for row in rows for cell in row.value.values())
    if any(character in cell for cell in cells for character in suspect_characters):
        with suppress(InputError):
            return parse(csv.QUOTE_NONE)
    return rows


def parse_cells(file: UserFile, skipped_lines: int, separator: str, quoting: Any) -> Iterator[Row]:
    """Yield each non-empty row after the first `skipped_lines` lines, as a list of cells."""
    # Spaces between a closing quote and the separator, as in `"Mix." ,`, which the strict parser
    # would refuse. The group is the closing quote, with any doubled quotes before it.
    padding_pattern = re.compile(rf'(?<!")((?:"")*") +(?={re.escape(separator)}|$)')
    lines = (
        padding_pattern.sub(r"\1", line) if '" ' in line else line
        for line in islice(iter_lines(file), skipped_lines, None)
    )
    reader = csv.reader(
        lines, delimiter=separator, quoting=quoting, skipinitialspace=True, strict=True
    )
    line_number = skipped_lines + 1
    try:
        for cells in reader:
            if not BLANK_OR_FENCE_PATTERN.fullmatch("".join(cells)):
                yield Row(f"{file}, line {line_number}", line_number, cells)
            line_number = skipped_lines + reader.line_num + 1
    except csv.Error as error:
        if "field limit" in str(error):
            raise InputError(
                f"{file}, line {line_number}: a cell is longer than the limit of "
                f"{MAX_LINE_BYTES // 10**6} MB. Close its quote, or cut it shorter."
            ) from error
        raise InputError(f"{file}, line {line_number}: {error}. {QUOTING_HINT}") from error


def parse_with_header(
    file: UserFile,
    header_index: int,
    is_expected_column: Callable[[str], bool],
    separator: str,
    quoting: Any,
) -> list[Row]:
    """Return the rows under the header as dicts, padding short rows with empty cells.

    Rows that repeat the header are skipped. Refuse a row with more cells than the header, and an
    expected column that is named twice.
    """
    raw_rows = parse_cells(file, header_index, separator, quoting)
    header_row = next(raw_rows, None)
    if header_row is None:
        return []
    header = list(map(normalize_column_name, header_row.value))
    for name in header:
        if is_expected_column(name) and header.count(name) > 1:
            raise InputError(f"{header_row.place}: two columns are named {name}. Rename one.")
    rows = []
    for place, number, cells in raw_rows:
        if "".join(cells[len(header) :]).strip():
            raise InputError(
                f"{place}: {len(cells)} cells under a header of {len(header)}. {QUOTING_HINT}"
            )
        if list(map(normalize_column_name, cells)) == header:  # concatenated files repeat it
            continue
        cells += [""] * (len(header) - len(cells))
        rows.append(Row(place, number, dict(zip(header, cells, strict=False))))
    return rows


def parse_without_header(file: UserFile, separator: str, quoting: Any) -> list[Row]:
    """Return every row as a dict of cells by column index."""
    return [
        Row(place, number, dict(enumerate(cells)))
        for place, number, cells in parse_cells(file, 0, separator, quoting)
    ]


def find_headerless_separator(lines: list[str]) -> str | None:
    """Return the separator that splits the lines into sentences with no header, or None."""
    for separator in ("\t", ",", ";", "|"):
        rows = (
            strip_and_drop_empty(split_cells(line, separator))
            for line in lines[:MAX_LINES_ABOVE_HEADER]
        )
        wide_rows = [cells for cells in rows if len(cells) > 1]
        document_count = sum(
            are_sentences(sentence_like_cells(cells), separator) for cells in wide_rows
        )
        if 2 * document_count <= len(wide_rows):
            continue
        # A first row of only short names is a header, even if none of the names is expected.
        if any(has_sentence_ending(cell) or len(cell.split()) > 2 for cell in wide_rows[0]):
            return separator
    return None


def are_sentences(cells: list[str], separator: str) -> bool:
    """Return whether there are two or more cells, and each looks like a sentence.

    A comma may also cut one sentence apart, so the cells need final punctuation. Between tabs, an
    average of three words per cell is enough.
    """
    are_long_tsv_cells = separator == "\t" and len(" ".join(cells).split()) >= 3 * len(cells)
    return len(cells) > 1 and (are_long_tsv_cells or all(map(has_sentence_ending, cells)))


def find_header(lines: list[str], is_expected_column: Callable[[str], bool]) -> tuple[int, str]:
    """Return the index of the line that is most likely the header, and its separator."""
    non_empty_indices = (index for index, line in enumerate(lines) if line.strip(' \t\n,;|"'))
    candidates = []
    for index in islice(non_empty_indices, MAX_LINES_ABOVE_HEADER):
        for separator in SEPARATORS:
            names = parse_column_names(lines[index], separator)
            has_expected_name = any(map(is_expected_column, names))
            # A title such as "Text" can match a column name too, but it is alone in its row.
            has_other_names_too = has_expected_name and sum(map(bool, names)) > 1
            rank = (has_other_names_too, has_expected_name, -index, len(names))
            candidates.append((rank, index, separator))
    if not candidates:
        return 0, ","
    _, index, separator = max(candidates, key=lambda candidate: candidate[0])
    return index, separator


def parse_column_names(line: str, separator: str) -> list[str]:
    """Return the cells of a line as normalized column names."""
    cells = split_cells(line, separator)
    return [normalize_column_name(cell[:MAX_COLUMN_NAME_CHARACTERS]) for cell in cells]


def split_cells(line: str, separator: str) -> list[str]:
    """Split one line into cells, tolerating malformed quotes."""
    return next(csv.reader([line], delimiter=separator, skipinitialspace=True))
