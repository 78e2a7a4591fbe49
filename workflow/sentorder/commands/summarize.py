"""`sentorder summarize`"""

import logging
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from sentorder.commands import options
from sentorder.commands.models import load_orderer, require_mostly_english
from sentorder.commands.output import (
    TRUNCATED,
    check_printable,
    holds_records,
    json_line,
    opened,
    protect,
)
from sentorder.errors import InputError
from sentorder.limits import MAX_LENGTH, MAX_SUMMARY_SENTENCES, check_document

if TYPE_CHECKING:
    from sentorder.inputs.passages import Contents

log = logging.getLogger(__name__)


def summarize(
    files: Annotated[
        list[Path] | None,
        Argument(
            metavar="FILE...",
            help="Several text files, each a document; or one file of any kind that holds several; "
            "- is standard input, the default.",
        ),
    ] = None,
    model: options.Model = None,
    length: Annotated[
        int | None, Option(min=1, max=MAX_LENGTH, help="In sentences. By default, 4.")
    ] = None,
    weights: Annotated[
        Path | None,
        Option(metavar="FOLDER", help="A summary model from the workflow, in place of ours."),
    ] = None,
    output: options.Output = None,
    as_json: options.Json = False,
    layout: options.Layout = None,
    column: options.Column = None,
    kind: options.Kind = None,
    encoding: options.Encoding = None,
    language: options.Language = "en",
    device: options.Device = "auto",
    rerank: options.Rerank = None,
    language_model: options.LanguageModel = None,
) -> None:
    """Pick and order sentences that sum up documents on one subject.

    The model is an ordering model. The summary is printed a sentence a line.

    \b
    Examples:
      sentorder summarize reviews/*.txt
      sentorder summarize reviews.csv --column review --length 3
    """
    from sentorder.generation.ready import REVIEWS
    from sentorder.generation.summaries.model import SummaryModel
    from sentorder.generation.summaries.writing import write_summary
    from sentorder.generation.words import words
    from sentorder.inputs.file import UserFile
    from sentorder.inputs.reading import read
    from sentorder.text.labels import unlabelled

    reading = options.reading(language, kind=kind, layout=layout, column=column, encoding=encoding)
    given = [UserFile(path, reading) for path in files or [Path("-")]]
    protect(output, model, weights, *(file.path for file in given))
    convert, as_json = not as_json, as_json or holds_records(output)
    documents = []
    labelled: dict[str, str] = {}
    for contents in map(read, given):
        found = quotable(contents, as_json)
        if not model:
            require_mostly_english(contents.passages, contents.file)
        parts = list(map(unlabelled, found))
        for part, sentences in zip(parts, found, strict=True):
            labelled |= dict(zip(part, sentences, strict=True))
        is_one = len(given) > 1 and not contents.file.is_table
        documents += [[sentence for part in parts for sentence in part]] if is_one else parts
    everything, place = [s for d in documents for s in d], ", ".join(map(str, given[:3]))
    check_document(everything, place, MAX_SUMMARY_SENTENCES)
    if not any(map(words, everything)):
        raise InputError(f"There are no words of prose in {place}. Give files with sentences.")
    summary_model = SummaryModel.load(weights or REVIEWS)
    with opened(output, convert) as stream:
        orderer = load_orderer(model, device, rerank, language_model)
        summary = write_summary(documents, summary_model, orderer.scorer, length, orderer.reranker)
        summary = summary._replace(sentences=[labelled[s] for s in summary.sentences])
        lines = [f"{sentence}\n" for sentence in summary.sentences]
        stream.writelines([json_line(summary._asdict())] if as_json else lines)
    if length and len(summary.sentences) < length:
        log.warning("Warning: the text has only %d distinct sentences.", len(summary.sentences))
    if summary.truncated:
        log.warning("Warning: %s. The output has it whole.", TRUNCATED)


def quotable(contents: "Contents", as_json: bool) -> list[list[str]]:
    """Of Markdown, take only whole sentences: no label, and nothing that leads into a block."""
    from sentorder.text.sentences import is_finished

    for passage in contents.passages:
        passage.check_limits(most=MAX_SUMMARY_SENTENCES)
        if not as_json:
            check_printable(passage.sentences, passage.place)
    found = [passage.sentences for passage in contents.passages]
    whole = [list(filter(is_finished, sentences)) for sentences in found]
    return list(filter(None, whole)) if contents.shape else found
