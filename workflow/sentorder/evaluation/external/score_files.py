"""Read and validate a user's scores: JSON Lines, Parquet, B-TSort's TSV or a NumPy array."""

import io
import logging
import re
from collections.abc import Iterator
from dataclasses import dataclass
from math import comb
from typing import Any

import numpy as np
from scipy.special import expit, logit

from sentorder.corpora.matching import Entry
from sentorder.corpora.readers.btsort import parse_results, recover_sentences
from sentorder.inputs.cells import require_sentence_list
from sentorder.inputs.columns import read_document_id
from sentorder.inputs.file import UserFile
from sentorder.inputs.rows import json_rows, parquet_rows
from sentorder.scoring.scores import SCORES, TERM_DIMENSIONS, DocumentScores
from sentorder.support.errors import InputError
from sentorder.support.limits import MAX_SENTENCES
from sentorder.support.storage import has_format_stamp
from sentorder.text.indices import as_index

# For error messages, by number of dimensions.
SHAPE_DESCRIPTIONS = ("a number", "a list of {0} numbers", "{0} rows of {0} numbers")

log = logging.getLogger(__name__)


@dataclass
class ScoreEntry(Entry):
    """One document's scores in a user's file. Its `sentences`, if any, are in gold order."""

    positions: np.ndarray  # the gold position of each row of the scores
    terms: dict[str, np.ndarray]  # logits

    def to_document_scores(self, document_id: str) -> DocumentScores:
        """Return the scores in the workflow's own form, under this id."""
        return DocumentScores(document_id, self.positions, self.terms)


def is_btsort_tsv(file: UserFile) -> bool:
    """Return whether a file has the name or the first column of B-TSort's `test_results.tsv`."""
    if file.suffix == ".npy" or file.kind == "parquet":
        return False
    has_btsort_name = file.path.name.lower().startswith("test_results") and file.kind == "csv"
    # The first column is a pair's id: three numbers joined by dashes.
    return has_btsort_name or bool(re.match(r"\s*\d+-\d+-\d+\t", file.text))


def read_score_file(file: UserFile, sizes: list[int] | None = None) -> list[ScoreEntry]:
    """Read a file of scores in any supported format.

    `sizes` has the number of sentences in each document of the corpus. Only a `.npy` file needs it,
    since it does not record where a document ends.
    """
    if file.suffix == ".npy":
        return list(read_pair_array(file, sizes))
    if file.kind == "csv" or is_btsort_tsv(file):
        entries = list(read_btsort_tsv(file))
    else:
        rows = parquet_rows(file) if file.kind == "parquet" else json_rows(file)
        if file.kind == "parquet" and has_format_stamp(file.path):
            SCORES.open_parquet(file.path)  # raises for another format or a later version
        entries = [parse_score_row(unflatten_row(row), place) for place, row in rows]
    check_entries(entries, file)
    return entries


def check_entries(entries: list[ScoreEntry], file: UserFile) -> None:
    """Require at least one document, distinct ids and the same terms in every document.

    Also warn if zeros seem to stand for pairs that were not scored.
    """
    if not entries:
        raise InputError(f"{file} has no documents. Give one line of scores for each document.")
    seen_ids = set()
    for entry in entries:
        if entry.id and entry.id in seen_ids:
            raise InputError(f"{entry.place}: the id is used twice. Give each document its own.")
        seen_ids.add(entry.id)
        if mismatched_terms := set(entry.terms) ^ set(entries[0].terms):
            raise InputError(
                f"{entry.place}: `{min(mismatched_terms)}` is in some documents only. "
                "Give it for all or none."
            )
    if all(is_zero_below_diagonal(entry.terms["precedence"]) for entry in entries):
        log.warning(
            "Warning: %s has p = 0 everywhere below the diagonal, which leaks the numbering. "
            "If those pairs were not scored, write null there.",
            file,
        )


def is_zero_below_diagonal(logits: np.ndarray) -> bool:
    """Return whether every logit below the diagonal stands for a probability of 0."""
    below_diagonal = logits[np.tril_indices(len(logits), -1)]
    return bool((expit(below_diagonal) == 0).all())


def unflatten_row(row: Any) -> Any:
    """Convert a row of sentorder's own `scores.parquet` to the layout of a JSON line.

    Any other row is returned unchanged.
    """
    if not isinstance(row, dict) or "positions" not in row or "precedence" not in row:
        return row
    size = len(row["positions"])
    terms = {
        term: np.reshape(row[term], (size,) * dimensions)
        for term, dimensions in TERM_DIMENSIONS.items()
        if term in row and np.size(row[term]) == size**dimensions
    }
    return row | terms | {"gold": np.argsort(row["positions"]).tolist()}


def parse_score_row(row: Any, place: str) -> ScoreEntry:
    """Validate and convert one document's row of scores. `place` names it in error messages."""
    if not isinstance(row, dict):
        row = {}
    row = {key: value for key, value in row.items() if value is not None}
    document_id = read_document_id(row)
    if document_id:
        place += f" (document '{document_id}')"
    if ("p" in row) == ("precedence" in row):
        raise InputError(
            f"{place}: expected an object with either `p` (probabilities) or `precedence` "
            "(log odds). Give one of the two."
        )
    matrix_key = "p" if "p" in row else "precedence"
    # If the matrix is not a list, any size will do: `parse_array` then reports its shape.
    size = len(row[matrix_key]) if isinstance(row[matrix_key], list | np.ndarray) else 2
    check_sentence_count(size, place)
    terms = parse_terms(row, matrix_key, size, place)
    gold = parse_gold_order(row, size, place)
    sentences = None
    if "sentences" in row:
        row_sentences = require_sentence_list(row["sentences"], place)
        if len(row_sentences) != size:
            raise InputError(
                f"{place}: there are {len(row_sentences)} `sentences`, and scores for {size}. "
                "Give a sentence for each row."
            )
        sentences = [row_sentences[i] for i in gold]
    return ScoreEntry(place, document_id, size, sentences, np.argsort(gold), terms)


def parse_terms(
    row: dict[str, Any], matrix_key: str, size: int, place: str
) -> dict[str, np.ndarray]:
    """Return a row's score terms as arrays, with probabilities `p` converted to `precedence`.

    `matrix_key` is whichever of those two the row has. A pair that is scored in only one direction
    gets the complement in the other.
    """
    terms = {
        term: parse_array(row[term], term, (size,) * dimensions, place)
        for term, dimensions in ({"p": 2} | TERM_DIMENSIONS).items()
        if term in row
    }
    if "p" in terms:
        p = terms.pop("p")
        complaint = "is not a probability. Give log odds as `precedence`"
        reject_cells((p < 0) | (p > 1), "p", place, complaint)
        terms["precedence"] = logit(p)
    terms["precedence"] = fill_missing_directions(terms["precedence"], matrix_key, place)
    for term in set(terms) - {"precedence"}:
        reject_cells(~np.isfinite(terms[term]), term, place, "is not finite. Give a number")
    if terms.get("precedence_weight", 0) < 0:
        raise InputError(f"{place}: `precedence_weight` is negative. Give 0 or more.")
    return terms


def check_sentence_count(size: int, place: str) -> None:
    """Raise an InputError if a document has more than MAX_SENTENCES."""
    if size > MAX_SENTENCES:
        raise InputError(
            f"{place}: {size:,} sentences exceed the limit of {MAX_SENTENCES}. "
            "Leave this document out."
        )


def parse_array(value: Any, name: str, shape: tuple[int, ...], place: str) -> np.ndarray:
    """Return a value as a float array of this shape, with null as NaN and any diagonal set to 0."""
    try:
        array = np.array(value, float)
    except (TypeError, ValueError, OverflowError):
        array = None
    if array is None or array.shape != shape:
        expected = SHAPE_DESCRIPTIONS[len(shape)].format(*shape)
        raise InputError(f"{place}: `{name}` must be {expected}. Correct it.")
    if array.ndim == 2:
        np.fill_diagonal(array, 0)
    return array


def reject_cells(is_invalid: np.ndarray, name: str, place: str, complaint: str) -> None:
    """Raise an InputError that names the first invalid cell of the array `name`, if it has one."""
    if is_invalid.any():
        subscript = "".join(f"[{i}]" for i in np.argwhere(is_invalid)[0])
        raise InputError(f"{place}: `{name}{subscript}` {complaint}.")


def fill_missing_directions(logits: np.ndarray, name: str, place: str) -> np.ndarray:
    """Return the logits with each NaN at [i, j] replaced by the negated logit at [j, i].

    It is an error if both are NaN. The diagonal of `logits` is set to 0 in place.
    """
    np.fill_diagonal(logits, 0)
    filled = np.where(np.isnan(logits), -logits.T, logits)
    complaint = "is not a number, nor is its reverse. Score that pair"
    reject_cells(np.isnan(filled), name, place, complaint)
    return filled


def parse_gold_order(row: dict[str, Any], size: int, place: str) -> list[int]:
    """Return a row's `gold` order counted from 0, though the row may count from 1.

    A row without `gold` is taken to be in order.
    """
    gold = row.get("gold", list(range(size)))
    indices = list(map(as_index, gold)) if isinstance(gold, list) else []
    for start in (0, 1):
        if len(indices) == size and set(indices) == set(range(start, start + size)):
            return [index - start for index in indices if index is not None]
    raise InputError(f"{place}: `gold` must list each index from 0 to {size - 1} once. Correct it.")


def read_btsort_tsv(file: UserFile) -> Iterator[ScoreEntry]:
    """Yield the documents of B-TSort's `test_results.tsv`, which are numbered in gold order."""
    for document_id, document in parse_results(file.text, file).items():
        size = document.size
        place = f"{file}, document {document_id}"
        check_sentence_count(size, place)
        logits = np.full((size, size), np.nan)
        for pair, value in document.logits.items():
            logits[pair] = value
        terms = {"precedence": fill_missing_directions(logits, "logits", place)}
        yield ScoreEntry(
            place, document_id, size, recover_sentences(document), np.arange(size), terms
        )


def read_pair_array(file: UserFile, sizes: list[int] | None) -> Iterator[ScoreEntry]:
    """Yield the documents of a `.npy` array of the shape (pairs in the corpus, 2).

    Each document has a row for each pair of gold positions i < j, with j varying fastest. The
    columns are P(j before i) and P(i before j).
    """
    if sizes is None:
        raise InputError(
            f"{file} does not say where a document ends. Name it in params.yaml, under a dataset "
            "with a `corpus`."
        )
    try:
        pairs = np.load(io.BytesIO(file.content)).astype(float)
    except (ValueError, EOFError, AttributeError) as error:
        raise InputError(f"{file} is not a complete array of numbers. Save it again.") from error
    document_ends = np.cumsum([comb(size, 2) for size in sizes])
    pair_count = document_ends[-1]
    if pairs.shape != (pair_count, 2):
        raise InputError(
            f"{file} has the shape {pairs.shape}, and the corpus has {pair_count:,} pairs. "
            "Give two probabilities for each."
        )
    rows_by_document = np.split(pairs, document_ends[:-1])
    for number, (size, rows) in enumerate(zip(sizes, rows_by_document, strict=True), 1):
        upper = np.triu_indices(size, 1)
        p = np.zeros((size, size))
        p.T[upper] = rows[:, 0]
        p[upper] = rows[:, 1]
        yield parse_score_row({"p": p}, f"{file}, document {number}")
