"""B-TSort's `test_results.tsv`: a row a scored pair, from which its test documents are rebuilt."""

import csv
import io
import math
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from sentorder.corpora.documents import Document
from sentorder.inputs.encoding import decode_text
from sentorder.support.errors import InputError
from sentorder.support.schema import SettingsModel
from sentorder.text.sentences import tidy

FIRST_CELL = re.compile(r'^"?\d+-\d+-\d+"? *([\t,;])', re.MULTILINE)
SPECIAL_TOKEN = re.compile(r"\[(?:CLS|SEP)\]")


class Options(SettingsModel):
    pass


@dataclass
class ScoredDocument:
    size: int
    texts: dict[int, str] = field(default_factory=dict)
    logits: dict[tuple[int, int], float] = field(default_factory=dict)  # log odds of a before b

    def note_text(self, position: int, text: str) -> None:
        # Some rows hold a truncated, re-decoded copy, which serves only if no row has the original.
        known = self.texts.get(position, text)
        self.texts[position] = min(known, text, key=lambda t: (t.startswith("[CLS]"), -len(t)))


def read(files: dict[str, Path], options: Options) -> Iterator[Document]:
    for path in files.values():
        for name, document in read_results(path).items():
            yield Document(name, sentences_of(document), "test")


def sentences_of(document: ScoredDocument) -> list[str]:
    return tidy(SPECIAL_TOKEN.sub(" ", document.texts[i]) for i in range(document.size))


def read_results(path: Path) -> dict[str, ScoredDocument]:
    return parse_results(decode_text(path.read_bytes(), path), path)


def parse_results(text: str, path: object) -> dict[str, ScoredDocument]:
    try:
        return parse(text, path, csv.QUOTE_MINIMAL)
    except (InputError, csv.Error) as error:
        # Some programs write their cells bare, and a sentence may open a quotation.
        with suppress(InputError, csv.Error):
            return parse(text, path, csv.QUOTE_NONE)
        if isinstance(error, csv.Error):
            raise InputError(f"{path}: {error}. Use test_results.tsv as it was written.") from error
        raise


def parse(text: str, path: object, quoting: Any) -> dict[str, ScoredDocument]:
    documents: dict[str, ScoredDocument] = {}
    first = FIRST_CELL.search(text)
    lines = io.StringIO(text, newline="")
    rows = csv.reader(lines, delimiter=first[1] if first else "\t", quoting=quoting)
    above = text.count("\n", 0, first.start()) if first else 0
    for row in rows:
        if rows.line_num <= above or not tidy(row):
            continue
        try:
            label, text_a, text_b, _, a, b, logit_0, logit_1, _ = row if tidy(row[9:]) else row[:9]
            name, size, _ = label.strip().split("-")
            document = documents.setdefault(name, ScoredDocument(int(size)))
            document.logits[int(a), int(b)] = logit = float(logit_1) - float(logit_0)
            if not math.isfinite(logit) or int(a) == int(b):
                raise ValueError("a logit is not finite, or the two positions are one")
        except ValueError as error:
            raise InputError(
                f"{path}, line {rows.line_num}: expected B-TSort's nine columns "
                f"({error}). Use test_results.tsv as it was written."
            ) from error
        document.note_text(int(a), text_a)
        document.note_text(int(b), text_b)
    for name, document in documents.items():
        if len(document.texts) != document.size or set(document.texts) != set(range(document.size)):
            raise InputError(
                f"{path}: document {name} has rows for {len(document.texts)} of its "
                f"{document.size} sentences. Use the whole file."
            )
        if len(set(map(frozenset, document.logits))) < math.comb(document.size, 2):
            raise InputError(f"{path}: document {name} lacks some pairs. Use the whole file.")
    return documents
