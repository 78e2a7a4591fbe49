"""`sentorder summarize`: write an extractive summary of several documents."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from sentorder.commands import options
from sentorder.commands.output import (
    OUTPUT_IS_COMPLETE,
    TRUNCATION_WARNING,
    Output,
    json_line,
    require_single_lines,
    warn_at,
)
from sentorder.support.limits import MAX_OUTPUT_LENGTH


def summarize(
    files: Annotated[
        list[Path] | None,
        Argument(
            metavar="FILE...",
            help="Several text files, each holding one document, or a single file or table that "
            "holds them all. With - or no file, read standard input.",
        ),
    ] = None,
    model: options.Model = None,
    length: Annotated[
        int | None,
        Option(
            min=1,
            max=MAX_OUTPUT_LENGTH,
            help="The number of sentences in the summary. By default, 4.",
        ),
    ] = None,
    weights: Annotated[
        Path | None,
        Option(
            metavar="FOLDER",
            help="A summary model trained by the workflow, which decides what sentences to pick. "
            "By default, the included one, which was trained on product reviews.",
        ),
    ] = None,
    output: options.Output = None,
    as_json: options.Json = False,
    layout: options.Layout = None,
    column: options.Column = None,
    kind: options.Kind = None,
    encoding: options.Encoding = None,
    language: options.Language = "en",
    any_language: options.AnyLanguage = False,
    device: options.Device = "auto",
    rerank: options.Rerank = None,
    language_model: options.LanguageModel = None,
) -> None:
    """Summarize several documents about the same subject.

    It picks the sentences that best cover what the documents have in common, puts them in order
    with the ordering model (--model), and prints them unchanged, one per line.

    \b
    Examples:
      sentorder summarize reviews/*.txt
      sentorder summarize reviews.csv --column review --length 3
    """
    from sentorder.inputs.file import UserFile
    from sentorder.orderer.summarize import summarize_files

    paths = files or [Path("-")]
    out = Output(output, as_json)
    out.refuse_overwriting(model, weights, *paths)
    read_options = options.build_read_options(
        language, kind=kind, layout=layout, column=column, encoding=encoding
    )
    inputs = [UserFile(path, read_options) for path in paths]
    rerank_with = options.rerank_argument(rerank, language_model)
    with out.open_stream() as stream:
        summary = summarize_files(inputs, length, model, weights, rerank_with, device, any_language)
        if out.is_json:
            stream.write(json_line(summary._asdict()))
        else:
            require_single_lines(summary.sentences, "The summary")
            stream.writelines(f"{sentence}\n" for sentence in summary.sentences)
    if summary.truncated:
        warn_at(["the summary"], f"{TRUNCATION_WARNING}. {OUTPUT_IS_COMPLETE}")
