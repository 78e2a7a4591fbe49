"""`sentorder.summarize`: load the models, and summarize texts or files."""

import logging
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from sentorder.generation.settings import REVIEWS_MODEL
from sentorder.generation.summaries.model import SummaryModel
from sentorder.generation.summaries.sources import read_sentences
from sentorder.generation.summaries.writing import Summary, write_summary
from sentorder.inputs.file import ReadOptions, UserFile
from sentorder.orderer.loading import load_model
from sentorder.scoring.loading import model_languages
from sentorder.support.limits import check_output_length
from sentorder.text.sentences import parse_language_code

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
    """Return a summary of documents on one subject, as a list of their own sentences.

    `documents` is one text or several, each read as `sentorder summarize` reads a file. `length` is
    the number of sentences to pick, 4 by default. `language` selects the sentence splitting rules.

    `weights` is the folder of a summary model from the workflow, which decides what to pick. The
    default was trained on product reviews. `model` names the ordering model, by default the ready
    one, and `rerank`, `device` and `any_language` are as in `Orderer.load`.
    """
    read_options = ReadOptions(language=parse_language_code(language))
    is_many = isinstance(documents, Iterable) and not isinstance(documents, str)
    texts: Iterable[Any] = documents if is_many else [documents]
    files = [
        UserFile.from_text(text, f"document {number}", read_options)
        for number, text in enumerate(texts, 1)
    ]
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
    """Summarize the documents in some files. The other arguments are those of `summarize`."""
    check_output_length(length)
    # `originals` maps each sentence to the form in which it was written, with any list label.
    documents, originals = read_sentences(files, model_languages(model, any_language))
    # The parts of a single text are scored as separate documents, but may be one story, whose order
    # the summary must keep.
    is_one_text = len(files) == 1 and not files[0].is_table
    summary_model = SummaryModel.load(Path(weights or REVIEWS_MODEL))
    scorer, _, reranker = load_model(model, "auto", device, rerank)
    summary = write_summary(documents, summary_model, scorer, length, reranker, is_one_text)
    if length and len(summary.sentences) < length:
        log.warning("Warning: the text has only %d distinct sentences.", len(summary.sentences))
    return summary._replace(sentences=[originals[sentence] for sentence in summary.sentences])
