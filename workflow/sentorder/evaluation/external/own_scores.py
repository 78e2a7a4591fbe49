"""Import a user's scores into the workflow, as `scores.parquet` or as a stand-in for a corpus."""

from collections.abc import Iterator
from pathlib import Path

import pyarrow.parquet as pq

from sentorder.corpora.documents import Document
from sentorder.corpora.matching import (
    NO_TEXT_PREFIX,
    match_entries,
    read_listing,
    sentence_fingerprints,
)
from sentorder.evaluation.external.score_files import read_score_file
from sentorder.inputs.file import UserFile
from sentorder.scoring.scores import scores_table
from sentorder.support.errors import InputError


def import_scores(out: Path, file: Path, splits: Path, split: str) -> None:
    """Write a user's scores as `scores.parquet`, for the documents of a split and in its order.

    It is an error if a document has the corpus's sentences in another gold order.
    """
    sizes = [size for _, size in read_listing(splits, split)]
    entries = read_score_file(UserFile(file), sizes)
    documents = []
    for document, entry in match_entries(entries, file, splits, split):
        corpus_sentences = sentence_fingerprints(document.sentences)
        file_sentences = sentence_fingerprints(entry.sentences)
        has_same_sentences = sorted(corpus_sentences) == sorted(file_sentences)
        if has_same_sentences and corpus_sentences != file_sentences:
            raise InputError(
                f"{entry.place}: its gold order is not that of the document '{document.id}'. "
                "Give `gold`: the indices of its sentences, in the correct order."
            )
        documents.append(entry.to_document_scores(document.id))
    pq.write_table(scores_table(documents, "float64"), out / "scores.parquet")


def read(files: dict[str, Path], options: None) -> Iterator[Document]:
    """Yield the documents of each split's file of scores, with placeholders for missing text.

    This is the corpus reader of a dataset that has scores but no corpus.
    """
    for split, path in files.items():
        for number, entry in enumerate(read_score_file(UserFile(path)), 1):
            document_id = entry.id or str(number)
            placeholders = [
                f"{NO_TEXT_PREFIX} {split} {document_id}, sentence {i + 1}"
                for i in range(entry.size)
            ]
            yield Document(document_id, entry.sentences or placeholders, split)
