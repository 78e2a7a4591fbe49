"""`sentorder.summarize`: load the models, and summarize files or texts."""

import logging
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from sentorder.generation.ready import REVIEWS
from sentorder.generation.summaries.model import SummaryModel
from sentorder.generation.summaries.sources import read_sentences
from sentorder.generation.summaries.writing import Summary, write_summary
from sentorder.inputs.file import ReadOptions, UserFile
from sentorder.orderer.loading import load_model
from sentorder.scoring.loading import languages_of
from sentorder.support.limits import check_wanted_length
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
    reading = ReadOptions(language=known_language(language))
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
    """Summarize some files. The other arguments are those of `summarize`."""
    check_wanted_length(length)
    documents, labelled = read_sentences(files, languages_of(model, any_language))
    # The parts of a lone text are scored as documents, and may still be one story.
    is_one_text = len(files) == 1 and not files[0].is_table
    summary_model = SummaryModel.load(Path(weights or REVIEWS))
    scorer, _, reranker = load_model(model, "auto", device, rerank)
    summary = write_summary(documents, summary_model, scorer, length, reranker, is_one_text)
    if length and len(summary.sentences) < length:
        log.warning("Warning: the text has only %d distinct sentences.", len(summary.sentences))
    return summary._replace(sentences=[labelled[sentence] for sentence in summary.sentences])
