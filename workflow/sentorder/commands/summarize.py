"""`sentorder summarize`"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from sentorder.commands import options
from sentorder.commands.output import TRUNCATED, Output, check_printable, json_line, warn
from sentorder.support.limits import MAX_LENGTH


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
    any_language: options.AnyLanguage = False,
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
    from sentorder.inputs.file import UserFile
    from sentorder.orderer.summarize import summarize_files

    out, paths = Output(output, as_json), files or [Path("-")]
    out.protect(model, weights, *paths)
    reading = options.reading(language, kind=kind, layout=layout, column=column, encoding=encoding)
    given = [UserFile(path, reading) for path in paths]
    wanted = options.reranking(rerank, language_model)
    with out.opened() as stream:
        summary = summarize_files(given, length, model, weights, wanted, device, any_language)
        if out.is_json:
            stream.write(json_line(summary._asdict()))
        else:
            check_printable(summary.sentences, "The summary")
            stream.writelines(f"{sentence}\n" for sentence in summary.sentences)
    warn(["the summary"] * summary.truncated, f"{TRUNCATED}. The output has it whole")
