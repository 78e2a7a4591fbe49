"""`sentorder title` and `sentorder summarize`"""

import logging
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from sentorder.commands import options
from sentorder.commands.models import default_model, reranking
from sentorder.commands.output import check_printable, holds_records, json_line, opened, protect
from sentorder.errors import InputError
from sentorder.limits import MAX_LENGTH, MAX_SUMMARY_SENTENCES, MAX_TITLE_CHARACTERS, check_document

log = logging.getLogger(__name__)


def title(
    files: Annotated[
        list[Path] | None,
        Argument(metavar="FILE...", help="Text or Markdown; - is standard input, the default."),
    ] = None,
    model: Annotated[
        Path | None,
        Option(
            "--model",
            "-m",
            metavar="FOLDER",
            help="A title model, or general: the ready one. By default that, or in a working copy "
            "its own.",
        ),
    ] = None,
    length: Annotated[
        int | None,
        Option(min=1, max=MAX_LENGTH, help="In content words. By default, the model's own."),
    ] = None,
    sections: Annotated[
        bool, Option("--sections", help="Title each section of Markdown, and not the whole file.")
    ] = False,
    output: options.Output = None,
    as_json: options.Json = False,
    encoding: options.Encoding = None,
    rerank: options.Rerank = None,
    language_model: options.LanguageModel = None,
    device: options.Device = "auto",
) -> None:
    """Write a title for each file, from its own words.

    Headings, code and maths are not read. With several titles, each follows its source and a tab.

    \b
    Examples:
      sentorder title article.txt
      sentorder title notes/*.md --sections --length 3
    """
    from sentorder.corpora.own.file import UserFile
    from sentorder.corpora.readers.markdown import SUFFIXES
    from sentorder.generation.titles.writing import texts_of, title_writer
    from sentorder.progress import terminal_bar

    protect(output, model, *files or [Path("-")])
    convert, as_json = not as_json, as_json or holds_records(output)
    texts = []
    for file in (UserFile(path, encoding) for path in files or [Path("-")]):
        if len(file.text) > MAX_TITLE_CHARACTERS:
            raise InputError(
                f"{file} has {len(file.text):,} characters, and the limit is "
                f"{MAX_TITLE_CHARACTERS:,}. Cut it into shorter files."
            )
        if not (found := texts_of(file.text, file.path.suffix.lower() in SUFFIXES, sections)):
            raise InputError(f"{file} has no prose to take a title from. Give a file with some.")
        texts += [(f"{file}: {heading}" if heading else str(file), text) for heading, text in found]
    folder = model or default_model("titles")
    write = title_writer(folder, sections, reranking(rerank, language_model), device)
    with (
        opened(output, convert) as stream,
        terminal_bar("Titles", len(texts), "texts", stream) as bar,
    ):
        for source, text in texts:
            written, result = write(text, length)
            if length and len(result.order) < length:
                log.warning("Warning: %s has too few words for a title of that length.", source)
            if as_json:
                stream.write(
                    json_line({"source": source, "title": written, "optimal": result.optimal})
                )
            else:
                stream.write(f"{source}\t{written}\n" if len(texts) > 1 else f"{written}\n")
            bar.update()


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
    from sentorder.corpora.labels import unlabelled
    from sentorder.corpora.own.file import UserFile
    from sentorder.corpora.own.plain import guess_layout
    from sentorder.corpora.own.reading import read_own
    from sentorder.corpora.sentences import known_language
    from sentorder.generation.ready import REVIEWS
    from sentorder.generation.summaries.model import SummaryModel
    from sentorder.generation.summaries.writing import write_summary
    from sentorder.generation.words import words
    from sentorder.orderer import Orderer

    language = known_language(language)
    given = [UserFile(path, encoding, kind, language) for path in files or [Path("-")]]
    protect(output, model, weights, *(file.path for file in given))
    convert, as_json = not as_json, as_json or holds_records(output)
    documents = []
    labelled: dict[str, str] = {}
    for file in given:
        is_text = file.kind == "text"
        likely = layout or (guess_layout(file.text, language) if is_text else "lines")
        found = read_own(file, likely, column)
        for document in found:
            check_document(document.sentences, document.place, MAX_SUMMARY_SENTENCES)
            if not as_json:
                check_printable(document.sentences, document.place)
        parts = [unlabelled(document.sentences) for document in found]
        for part, document in zip(parts, found, strict=True):
            labelled |= dict(zip(part, document.sentences, strict=True))
        documents += [[s for part in parts for s in part]] if is_text and len(given) > 1 else parts
    everything, place = [s for d in documents for s in d], ", ".join(map(str, given[:3]))
    check_document(everything, place, MAX_SUMMARY_SENTENCES)
    if not any(map(words, everything)):
        raise InputError(f"There are no words in {place}. Give files with text.")
    summary_model = SummaryModel.load(weights or REVIEWS)
    with opened(output, convert) as stream:
        wanted = reranking(rerank, language_model)
        orderer = Orderer.load(model or default_model("ordering"), device=device, rerank=wanted)
        summary = write_summary(documents, summary_model, orderer.scorer, length, orderer.reranker)
        summary = summary._replace(sentences=[labelled[s] for s in summary.sentences])
        stream.write(
            json_line(summary._asdict())
            if as_json
            else "".join(f"{s}\n" for s in summary.sentences)
        )
    if length and len(summary.sentences) < length:
        log.warning("Warning: the text has only %d distinct sentences.", len(summary.sentences))
    if summary.truncated:
        log.warning(
            "Warning: the model read a truncated copy of a sentence. The output has it whole."
        )
