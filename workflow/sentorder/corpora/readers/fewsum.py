"""Read FewSum's tables of product reviews.

Each row is a product. Its reviews are in the columns `rev1`, `rev2` and so on, and its gold
summaries are in `summ1`, `summ2` and so on.
"""

import csv
import io
import re
from collections.abc import Iterator
from pathlib import Path

from sentorder.corpora.documents import SPLITS
from sentorder.corpora.sources import Source
from sentorder.inputs.encoding import decode_text
from sentorder.support.errors import InputError
from sentorder.support.schema import SettingsModel
from sentorder.text.sentences import collapse_whitespace

# The header line up to the column "rev1", such as "group_id;rev1". The group is the delimiter.
HEADER_PATTERN = re.compile(r'^.*?([\t,;]) *"?rev1\b', re.IGNORECASE | re.MULTILINE)


class Options(SettingsModel):
    """The options of the `fewsum` format, which has none."""


def read_clusters(files: dict[str, Path], options: Options) -> Iterator[tuple[str, Source]]:
    """Yield the split and the `Source` of each product. `files` must be keyed by split."""
    for split, path in files.items():
        if split not in SPLITS:
            raise InputError(f"{path} is listed as '{split}'. List it as train, dev or test.")
        for number, row in enumerate(read_rows(path), 1):
            reviews = numbered_cells(row, "rev")
            summaries = numbered_cells(row, "summ")
            product = f"{split}-{number}"
            yield split, Source(id=product, group=product, texts=reviews, references=summaries)


def numbered_cells(row: dict[str, str], prefix: str) -> list[str]:
    """Return the non-blank cells of the columns whose name is `prefix` and a number."""
    cells = (cell for column, cell in row.items() if re.fullmatch(rf"{prefix}\d+", column))
    return collapse_whitespace(cells)


def read_rows(path: Path) -> Iterator[dict[str, str]]:
    """Yield each non-blank row below the header, keyed by lowercase column name."""
    text = decode_text(path.read_bytes(), path)
    text = re.sub(r"\r\n?", "\n", text)
    header_match = HEADER_PATTERN.search(text)
    if not header_match:
        raise InputError(f"{path} has no header with group_id, rev1 and summ1. Add one.")
    header_start = header_match.start()
    rows = csv.reader(io.StringIO(text[header_start:]), delimiter=header_match[1])
    header = [name.strip().lower() for name in next(rows)]
    for row in rows:
        if not collapse_whitespace(row):
            continue
        if len(row) != len(header):
            line = rows.line_num + text.count("\n", 0, header_start)
            raise InputError(
                f"{path}, line {line}: the row has {len(row)} columns, but the header has "
                f"{len(header)}. Look for a stray quote or separator."
            )
        yield dict(zip(header, row, strict=True))
