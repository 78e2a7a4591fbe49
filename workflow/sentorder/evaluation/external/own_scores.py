"""Scores made elsewhere: JSON Lines, `scores.parquet`, B-TSort's TSV or an array of pairs."""

import io
import logging
import re
from collections.abc import Iterator
from dataclasses import dataclass
from math import comb
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow.parquet as pq
from scipy.special import expit, logit

from sentorder.corpora.documents import Document
from sentorder.corpora.matching import NO_TEXT, Entry, listing, matched, wording
from sentorder.corpora.readers.btsort import parse_results, sentences_of
from sentorder.inputs.cells import checked
from sentorder.inputs.columns import id_of
from sentorder.inputs.file import UserFile
from sentorder.inputs.rows import json_rows, parquet_rows
from sentorder.scoring.scores import SCORES, TERM_DIMENSIONS, DocumentScores, scores_table
from sentorder.support.errors import InputError
from sentorder.support.limits import MAX_SENTENCES
from sentorder.support.storage import is_stamped
from sentorder.text.indices import as_index

SHAPES = ("a number", "a list of {0} numbers", "{0} rows of {0} numbers")

log = logging.getLogger(__name__)


@dataclass
class Scored(Entry):
    positions: np.ndarray
    terms: dict[str, np.ndarray]

    def named(self, name: str) -> DocumentScores:
        return DocumentScores(name, self.positions, self.terms)


def import_scores(out: Path, file: Path, splits: Path, split: str) -> None:
    """Write a user's scores as `scores.parquet`, for the documents of a split and in its order."""
    entries = read_score_file(UserFile(file), [size for _, size in listing(splits, split)])
    documents = []
    for document, entry in matched(entries, file, splits, split):
        ours, theirs = wording(document.sentences), wording(entry.sentences)
        if ours != theirs and sorted(ours) == sorted(theirs):
            raise InputError(
                f"{entry.place}: its right order is not that of the document '{document.id}'. "
                "Give `gold`: the indices of its sentences, in their right order."
            )
        documents.append(entry.named(document.id))
    pq.write_table(scores_table(documents, "float64"), out / "scores.parquet")


def read(files: dict[str, Path], options: None) -> Iterator[Document]:
    """Serve as the corpus of a dataset that has none."""
    for split, path in files.items():
        for number, entry in enumerate(read_score_file(UserFile(path)), 1):
            name = entry.id or str(number)
            blanks = [f"{NO_TEXT} {split} {name}, sentence {i + 1}" for i in range(entry.size)]
            yield Document(name, entry.sentences or blanks, split)


def is_tsv(file: UserFile) -> bool:
    if file.suffix == ".npy" or file.kind == "parquet":
        return False
    is_named = file.path.name.lower().startswith("test_results") and file.kind == "csv"
    return is_named or bool(re.match(r"\s*\d+-\d+-\d+\t", file.text))


def read_score_file(file: UserFile, sizes: list[int] | None = None) -> list[Scored]:
    """`sizes` are the lengths of the corpus's documents, which an array of pairs does not give."""
    if file.suffix == ".npy":
        return list(from_array(file, sizes))
    if file.kind == "csv" or is_tsv(file):
        entries = list(from_tsv(file))
    else:
        rows = parquet_rows(file) if file.kind == "parquet" else json_rows(file)
        if file.kind == "parquet" and is_stamped(file.path):
            SCORES.open_parquet(file.path)  # which refuses another format, or a later version
        entries = [from_row(unflattened(row), place) for place, row in rows]
    if not entries:
        raise InputError(f"{file} has no document. Give a line of scores for each.")
    named: dict[str, Scored] = {}
    for entry in entries:
        if entry.id and named.setdefault(entry.id, entry) is not entry:
            raise InputError(f"{entry.place}: the id is used twice. Give each document its own.")
        if odd := set(entry.terms) ^ set(entries[0].terms):
            raise InputError(
                f"{entry.place}: `{min(odd)}` is in some documents only. Give it for all or none."
            )
    if all(is_half_blank(entry.terms["precedence"]) for entry in entries):
        log.warning(
            "Warning: %s has p = 0 all below the diagonal, which gives the numbering away. "
            "If those pairs were not scored, write null there.",
            file,
        )
    return entries


def is_half_blank(precedence: np.ndarray) -> bool:
    return bool((expit(precedence[np.tril_indices(len(precedence), -1)]) == 0).all())


def unflattened(row: Any) -> Any:
    """Return a row of the project's own `scores.parquet` as a line of JSON would give it."""
    if not isinstance(row, dict) or "positions" not in row or "precedence" not in row:
        return row
    size = len(row["positions"])
    terms = {
        term: np.reshape(row[term], (size,) * dimensions)
        for term, dimensions in TERM_DIMENSIONS.items()
        if term in row and np.size(row[term]) == size**dimensions
    }
    return row | terms | {"gold": np.argsort(row["positions"]).tolist()}


def from_row(row: Any, place: str) -> Scored:
    row = {k: v for k, v in row.items() if v is not None} if isinstance(row, dict) else {}
    name = id_of(row)
    place += f" (document '{name}')" if name else ""
    if ("p" in row) == ("precedence" in row):
        raise InputError(
            f"{place}: expected an object with either `p` (probabilities) or `precedence` "
            "(log odds). Give one of the two."
        )
    main = "p" if "p" in row else "precedence"
    size = len(row[main]) if isinstance(row[main], list | np.ndarray) else 2
    check_size(size, place)
    terms = {
        term: numbers(row[term], term, (size,) * dimensions, place)
        for term, dimensions in ({"p": 2} | TERM_DIMENSIONS).items()
        if term in row
    }
    if "p" in terms:
        p = terms.pop("p")
        refuse((p < 0) | (p > 1), "p", place, "is no probability. Give log odds as `precedence`")
        terms["precedence"] = logit(p)
    terms["precedence"] = both_directions(terms["precedence"], main, place)
    for term in set(terms) - {"precedence"}:
        refuse(~np.isfinite(terms[term]), term, place, "is not finite. Give a number")
    if terms.get("precedence_weight", 0) < 0:
        raise InputError(f"{place}: `precedence_weight` is negative. Give 0 or more.")
    gold, sentences = gold_of(row, size, place), None
    if "sentences" in row:
        if len(shown := checked(row["sentences"], place)) != size:
            raise InputError(
                f"{place}: there are {len(shown)} `sentences`, and scores for {size}. "
                "Give a sentence for each row."
            )
        sentences = [shown[i] for i in gold]
    return Scored(place, name, size, sentences, np.argsort(gold), terms)


def check_size(size: int, place: str) -> None:
    if size > MAX_SENTENCES:
        raise InputError(
            f"{place}: {size:,} sentences are past the limit of {MAX_SENTENCES}. Leave it out."
        )


def numbers(value: Any, name: str, shape: tuple[int, ...], place: str) -> np.ndarray:
    try:
        array = np.array(value, float)
    except (TypeError, ValueError, OverflowError):
        array = None
    if array is None or array.shape != shape:
        raise InputError(f"{place}: `{name}` must be {SHAPES[len(shape)].format(*shape)}. Mend it.")
    if array.ndim == 2:
        np.fill_diagonal(array, 0)
    return array


def refuse(faulty: np.ndarray, name: str, place: str, fault: str) -> None:
    if faulty.any():
        cell = "".join(f"[{i}]" for i in np.argwhere(faulty)[0])
        raise InputError(f"{place}: `{name}{cell}` {fault}.")


def both_directions(logits: np.ndarray, name: str, place: str) -> np.ndarray:
    """A direction that was not scored is the other's complement."""
    np.fill_diagonal(logits, 0)
    filled = np.where(np.isnan(logits), -logits.T, logits)
    refuse(np.isnan(filled), name, place, "is no number, nor is its reverse. Score that pair")
    return filled


def gold_of(row: dict[str, Any], size: int, place: str) -> list[int]:
    gold = row.get("gold", list(range(size)))
    indices = list(map(as_index, gold)) if isinstance(gold, list) else []
    for start in (0, 1):
        if len(indices) == size and set(indices) == set(range(start, start + size)):
            return [index - start for index in indices if index is not None]
    raise InputError(f"{place}: `gold` must list each index from 0 to {size - 1} once. Mend it.")


def from_tsv(file: UserFile) -> Iterator[Scored]:
    for name, document in parse_results(file.text, file).items():
        check_size(size := document.size, place := f"{file}, document {name}")
        logits = np.full((size, size), np.nan)
        for pair, value in document.logits.items():
            logits[pair] = value
        terms = {"precedence": both_directions(logits, "logits", place)}
        yield Scored(place, name, size, sentences_of(document), np.arange(size), terms)


def from_array(file: UserFile, sizes: list[int] | None) -> Iterator[Scored]:
    """A row is a pair of gold positions i < j, j running fastest: P(j before i), P(i before j)."""
    if sizes is None:
        raise InputError(
            f"{file} does not say where a document ends. Name it in params.yaml, under a dataset "
            "with a `corpus`."
        )
    try:
        pairs = np.load(io.BytesIO(file.content)).astype(float)
    except (ValueError, EOFError, AttributeError) as error:
        raise InputError(f"{file} is not a whole array of numbers. Save it again.") from error
    ends = np.cumsum([comb(size, 2) for size in sizes])
    if pairs.shape != (ends[-1], 2):
        raise InputError(
            f"{file} has the shape {pairs.shape}, and the corpus has {ends[-1]:,} pairs. "
            "Give two probabilities for each."
        )
    for number, (size, rows) in enumerate(zip(sizes, np.split(pairs, ends[:-1]), strict=True), 1):
        p, upper = np.zeros((size, size)), np.triu_indices(size, 1)
        p.T[upper], p[upper] = rows.T
        yield from_row({"p": p}, f"{file}, document {number}")
