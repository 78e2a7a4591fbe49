"""`sentorder title`: write a title for each text."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from sentorder.commands import options
from sentorder.commands.output import Output, json_line
from sentorder.support.limits import MAX_OUTPUT_LENGTH


def title(
    files: Annotated[
        list[Path] | None,
        Argument(
            metavar="FILE...",
            help="The text files, Markdown files or tables to write titles for. With - or no "
            "file, read standard input.",
        ),
    ] = None,
    model: Annotated[
        Path | None,
        Option(
            "--model",
            "-m",
            metavar="FOLDER",
            help="A title model: a folder written by `sentorder train` from Markdown files. By "
            "default, the ready model for English that comes with sentorder.",
        ),
    ] = None,
    length: Annotated[
        int | None,
        Option(
            min=1,
            max=MAX_OUTPUT_LENGTH,
            help="The length of each title, not counting words such as 'the' and 'of'. The default "
            "depends on the model.",
        ),
    ] = None,
    sections: Annotated[
        bool,
        Option(
            "--sections",
            help="Write a title for each section of a Markdown file, instead of one for the file.",
        ),
    ] = False,
    output: options.Output = None,
    as_json: options.Json = False,
    layout: options.Layout = None,
    column: options.Column = None,
    kind: options.Kind = None,
    encoding: options.Encoding = None,
    rerank: options.Rerank = None,
    language_model: options.LanguageModel = None,
    device: options.Device = "auto",
    any_language: options.AnyLanguage = False,
) -> None:
    """Write a title for each file, or for each row of a table.

    A title is made of words from the text. Headings, code and math are ignored. If there are
    several titles, each line has the source, a tab and the title.

    \b
    Examples:
      sentorder title article.txt
      sentorder title notes/*.md --sections --length 3
    """
    from sentorder.generation.titles.texts import read_title_inputs
    from sentorder.generation.titles.writing import generate_titles
    from sentorder.inputs.file import ReadOptions, UserFile
    from sentorder.support.progress import terminal_bar

    paths = files or [Path("-")]
    out = Output(output, as_json)
    out.refuse_overwriting(model, *paths)
    read_options = ReadOptions(kind=kind, layout=layout, column=column, encoding=encoding)
    texts = [
        text for path in paths for text in read_title_inputs(UserFile(path, read_options), sections)
    ]
    rerank_with = options.rerank_argument(rerank, language_model)
    with out.open_stream() as stream, terminal_bar("Titles", len(texts), "texts", stream) as bar:
        for result in generate_titles(
            texts, length, model, sections, rerank_with, device, any_language
        ):
            if out.is_json:
                stream.write(json_line(result._asdict()))
            elif len(texts) > 1:
                stream.write(f"{result.source}\t{result.title}\n")
            else:
                stream.write(f"{result.title}\n")
            bar.update()
