"""Read B-TSort's `test_results.tsv`, and rebuild its test documents from the scored pairs.

Each row scores one pair of sentences, a and b, in nine columns. The first is an id of the form
DOCUMENT-SIZE-N, in which SIZE is the document's number of sentences. It is followed by the two
texts, an unused column, the two 0-based gold positions, two logits, and another unused column.
"""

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
from sentorder.text.sentences import collapse_whitespace

# The id that starts a row, such as "12-5-10", perhaps quoted. The group is the delimiter after it.
ROW_START_PATTERN = re.compile(r'^"?\d+-\d+-\d+"? *([\t,;])', re.MULTILINE)
SPECIAL_TOKEN_PATTERN = re.compile(r"\[(?:CLS|SEP)\]")


class Options(SettingsModel):
    """The options of the `btsort` format, which has none."""


@dataclass
class ScoredDocument:
    """The sentences and pair scores of one document, indexed by gold position."""

    size: int  # the number of sentences
    texts: dict[int, str] = field(default_factory=dict)
    logits: dict[tuple[int, int], float] = field(default_factory=dict)  # log odds of a before b

    def add_text(self, position: int, text: str) -> None:
        """Record a row's copy of a sentence, unless a better copy has been recorded.

        Some rows have a truncated copy that was decoded from tokens, and starts with "[CLS]". It is
        used only if no row has the original. Otherwise the longest copy is kept.
        """
        previous = self.texts.get(position, text)
        self.texts[position] = min(
            previous, text, key=lambda copy: (copy.startswith("[CLS]"), -len(copy))
        )


def read(files: dict[str, Path], options: Options) -> Iterator[Document]:
    """Yield each document in the files as a test document."""
    for path in files.values():
        for document_id, document in read_results(path).items():
            yield Document(document_id, recover_sentences(document), "test")


def recover_sentences(document: ScoredDocument) -> list[str]:
    """Return a document's sentences in the gold order, without BERT's special tokens."""
    texts = (document.texts[position] for position in range(document.size))
    return collapse_whitespace(SPECIAL_TOKEN_PATTERN.sub(" ", text) for text in texts)


def read_results(path: Path) -> dict[str, ScoredDocument]:
    """Read a results file, and return its documents by id."""
    return parse_results(decode_text(path.read_bytes(), path), path)


def parse_results(text: str, path: object) -> dict[str, ScoredDocument]:
    """Parse the text of a results file, whether or not its cells are quoted.

    `path` names the file in errors.
    """
    try:
        return parse_with_quoting(text, path, csv.QUOTE_MINIMAL)
    except (InputError, csv.Error) as error:
        # Some programs do not quote their cells, and a sentence may start with a quotation mark.
        with suppress(InputError, csv.Error):
            return parse_with_quoting(text, path, csv.QUOTE_NONE)
        if isinstance(error, csv.Error):
            raise InputError(f"{path}: {error}. Use test_results.tsv as it was written.") from error
        raise


def parse_with_quoting(text: str, path: object, quoting: Any) -> dict[str, ScoredDocument]:
    """Parse the text of a results file with one of the `csv` module's quoting modes.

    The delimiter is taken from the first row that starts with an id. Lines above it are skipped.
    """
    first_row = ROW_START_PATTERN.search(text)
    delimiter = first_row[1] if first_row else "\t"
    header_lines = text.count("\n", 0, first_row.start()) if first_row else 0
    rows = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, quoting=quoting)
    documents: dict[str, ScoredDocument] = {}
    for row in rows:
        if rows.line_num <= header_lines or not collapse_whitespace(row):
            continue
        if not collapse_whitespace(row[9:]):
            row = row[:9]  # a spreadsheet may append empty cells to the nine columns
        try:
            row_id, text_a, text_b, _, cell_a, cell_b, logit_0, logit_1, _ = row
            document_id, size, _ = row_id.strip().split("-")
            document = documents.setdefault(document_id, ScoredDocument(int(size)))
            logit = float(logit_1) - float(logit_0)
            position_a = int(cell_a)
            position_b = int(cell_b)
            if not math.isfinite(logit) or position_a == position_b:
                raise ValueError("a logit is not finite, or the two positions are equal")
        except ValueError as error:
            raise InputError(
                f"{path}, line {rows.line_num}: expected B-TSort's nine columns "
                f"({error}). Use test_results.tsv as it was written."
            ) from error
        document.logits[position_a, position_b] = logit
        document.add_text(position_a, text_a)
        document.add_text(position_b, text_b)
    for document_id, document in documents.items():
        check_complete(document, document_id, path)
    return documents


def check_complete(document: ScoredDocument, document_id: str, path: object) -> None:
    """Raise `InputError` unless every sentence appears, and every pair in at least one order."""
    if len(document.texts) != document.size or set(document.texts) != set(range(document.size)):
        raise InputError(
            f"{path}: document {document_id} has rows for {len(document.texts)} of its "
            f"{document.size} sentences. Use the whole file."
        )
    unordered_pairs = set(map(frozenset, document.logits))
    if len(unordered_pairs) < math.comb(document.size, 2):
        raise InputError(f"{path}: document {document_id} lacks some pairs. Use the whole file.")
