"""`sentorder title`"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from sentorder.commands import options
from sentorder.commands.output import Output, json_line
from sentorder.support.limits import MAX_LENGTH


def title(
    files: Annotated[
        list[Path] | None,
        Argument(metavar="FILE...", help="Text, Markdown or tables; - is standard input."),
    ] = None,
    model: Annotated[
        Path | None,
        Option(
            "--model",
            "-m",
            metavar="FOLDER",
            help="A title model. By default the ready one, which is for English.",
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
    layout: options.Layout = None,
    column: options.Column = None,
    kind: options.Kind = None,
    encoding: options.Encoding = None,
    rerank: options.Rerank = None,
    language_model: options.LanguageModel = None,
    device: options.Device = "auto",
    any_language: options.AnyLanguage = False,
) -> None:
    """Write a title for each file, or each record of a table, from its own words.

    Headings, code and maths are not read. With several titles, each follows its source and a tab.

    \b
    Examples:
      sentorder title article.txt
      sentorder title notes/*.md --sections --length 3
    """
    from sentorder.generation.titles.texts import texts_of
    from sentorder.generation.titles.writing import titles
    from sentorder.inputs.file import ReadOptions, UserFile
    from sentorder.support.progress import terminal_bar

    out, paths = Output(output, as_json), files or [Path("-")]
    out.protect(model, *paths)
    reading = ReadOptions(kind=kind, layout=layout, column=column, encoding=encoding)
    texts = [text for path in paths for text in texts_of(UserFile(path, reading), sections)]
    wanted = options.reranking(rerank, language_model)
    with out.opened() as stream, terminal_bar("Titles", len(texts), "texts", stream) as bar:
        for found in titles(texts, length, model, sections, wanted, device, any_language):
            source = f"{found.source}\t" if len(texts) > 1 else ""
            stream.write(json_line(found._asdict()) if out.is_json else f"{source}{found.title}\n")
            bar.update()
