"""FewSum's tables: a product a row, with reviews in `rev1`... and summaries in `summ1`..."""

import csv
import io
import re
from collections.abc import Iterator
from pathlib import Path

from sentorder.corpora.documents import SPLITS
from sentorder.corpora.records import Source
from sentorder.inputs.encoding import decode_text
from sentorder.support.errors import InputError
from sentorder.support.schema import SettingsModel
from sentorder.text.sentences import tidy

FIRST_REVIEW = re.compile(r'^.*?([\t,;]) *"?rev1\b', re.IGNORECASE | re.MULTILINE)


class Options(SettingsModel):
    pass


def read_clusters(files: dict[str, Path], options: Options) -> Iterator[tuple[str, Source]]:
    for split, path in files.items():
        if split not in SPLITS:
            raise InputError(f"{path} is listed as '{split}'. List it as train, dev or test.")
        for number, row in enumerate(read_rows(path), 1):
            reviews, summaries = (
                tidy(cell for name, cell in row.items() if re.fullmatch(rf"{prefix}\d+", name))
                for prefix in ("rev", "summ")
            )
            name = f"{split}-{number}"
            yield split, Source(name, name, reviews, summaries)


def read_rows(path: Path) -> Iterator[dict[str, str]]:
    text = re.sub(r"\r\n?", "\n", decode_text(path.read_bytes(), path))
    found = FIRST_REVIEW.search(text)
    if not found:
        raise InputError(f"{path} has no header with group_id, rev1 and summ1. Add one.")
    rows = csv.reader(io.StringIO(text[found.start() :]), delimiter=found[1])
    header = [name.strip().lower() for name in next(rows)]
    for row in filter(tidy, rows):
        if len(row) != len(header):
            line = rows.line_num + text.count("\n", 0, found.start())
            raise InputError(
                f"{path}, line {line}: {len(row)} columns under a header of {len(header)}. "
                "Look for a stray quote or separator."
            )
        yield dict(zip(header, row, strict=True))
