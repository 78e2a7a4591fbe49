"""A summary of a user's files, or of texts."""

import logging
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from sentorder.generation.ready import REVIEWS
from sentorder.generation.summaries.model import SummaryModel
from sentorder.generation.summaries.writing import Summary, write_summary
from sentorder.generation.words import words
from sentorder.inputs.file import Reading, UserFile
from sentorder.inputs.language import require_mostly_known
from sentorder.inputs.passages import Contents
from sentorder.inputs.reading import read
from sentorder.reranking.loading import load_model
from sentorder.scoring.loading import languages_of
from sentorder.support.errors import InputError
from sentorder.support.limits import MAX_SUMMARY_SENTENCES, check_document, check_wanted_length
from sentorder.text.endings import is_finished
from sentorder.text.labels import as_read
from sentorder.text.sentences import known_language

log = logging.getLogger(__name__)


def summarize(
    documents: Iterable[str] | str,
    length: int | None = None,
    *,
    model: str | Path | None = None,
    weights: str | Path | None = None,
    rerank: bool | str | None = None,
    language: str = "en",
    device: str = "auto",
    any_language: bool = False,
) -> list[str]:
    """Return the sentences that `sentorder summarize` prints for files that hold these texts."""
    reading = Reading(language=known_language(language))
    is_many = isinstance(documents, Iterable) and not isinstance(documents, str)
    listed: Iterable[Any] = documents if is_many else [documents]
    texts = enumerate(listed, 1)
    files = [UserFile.holding(text, f"document {number}", reading) for number, text in texts]
    return summarize_files(files, length, model, weights, rerank, device, any_language).sentences


def summarize_files(
    files: Sequence[UserFile],
    length: int | None,
    model: str | Path | None,
    weights: str | Path | None,
    rerank: bool | str | None,
    device: str,
    any_language: bool,
) -> Summary:
    """Each of several text files is one document. A table, or a lone file, may hold many."""
    check_wanted_length(length)
    known = languages_of(model, any_language)
    documents = []
    labelled: dict[str, str] = {}
    for contents in map(read, files):
        parts = list(map(as_read, found := quotable(contents)))
        require_mostly_known(contents.passages, contents.file, known)
        for part, sentences in zip(parts, found, strict=True):
            labelled |= dict(zip(part, sentences, strict=True))
        is_one = len(files) > 1 and not contents.file.is_table
        documents += [[sentence for part in parts for sentence in part]] if is_one else parts
    # The parts of a lone text are scored as documents, and may still be one story.
    is_one_text = len(files) == 1 and not files[0].is_table
    everything = [sentence for document in documents for sentence in document]
    check_document(everything, place := ", ".join(map(str, files[:3])), MAX_SUMMARY_SENTENCES)
    if not any(map(words, everything)):
        raise InputError(f"There are no words of prose in {place or 'the list'}. Give sentences.")
    summary_model = SummaryModel.load(Path(weights or REVIEWS))
    scorer, _, reranker = load_model(model, "auto", device, rerank)
    summary = write_summary(documents, summary_model, scorer, length, reranker, is_one_text)
    if length and len(summary.sentences) < length:
        log.warning("Warning: the text has only %d distinct sentences.", len(summary.sentences))
    return summary._replace(sentences=[labelled[sentence] for sentence in summary.sentences])


def quotable(contents: Contents) -> list[list[str]]:
    """Of Markdown, take only whole sentences: no label, and nothing that leads into a block."""
    for passage in contents.passages:
        passage.check_limits(most=MAX_SUMMARY_SENTENCES)
    found = [passage.sentences for passage in contents.passages]
    whole = [list(filter(is_finished, sentences)) for sentences in found]
    return list(filter(None, whole)) if contents.page else found
