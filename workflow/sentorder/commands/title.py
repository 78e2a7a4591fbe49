"""`sentorder title`"""

import logging
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from sentorder.commands import options
from sentorder.commands.models import reranking
from sentorder.commands.output import holds_records, json_line, opened, protect
from sentorder.errors import InputError
from sentorder.limits import MAX_LENGTH, MAX_TITLE_CHARACTERS
from sentorder.scoring.ready import READY

if TYPE_CHECKING:
    from sentorder.inputs.file import UserFile

log = logging.getLogger(__name__)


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
            help="A title model. By default the ready one, which refuses text that is not "
            "English unless you name it: general.",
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
) -> None:
    """Write a title for each file, or each record of a table, from its own words.

    Headings, code and maths are not read. With several titles, each follows its source and a tab.

    \b
    Examples:
      sentorder title article.txt
      sentorder title notes/*.md --sections --length 3
    """
    from sentorder.generation.titles.writing import title_writer
    from sentorder.inputs.file import Reading, UserFile
    from sentorder.progress import terminal_bar
    from sentorder.text.english import require_english

    protect(output, model, *(paths := files or [Path("-")]))
    convert, as_json = not as_json, as_json or holds_records(output)
    reading = Reading(kind=kind, layout=layout, column=column, encoding=encoding)
    texts = [text for path in paths for text in texts_of(UserFile(path, reading), sections)]
    for source, text in () if model else texts:
        require_english(text.split("\n"), source)
    write = title_writer(model or READY, sections, reranking(rerank, language_model), device)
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


def texts_of(file: "UserFile", by_section: bool) -> list[tuple[str, str]]:
    """Return each text to title, a block a line, behind the name of its source."""
    from sentorder.generation.titles.writing import has_prose
    from sentorder.inputs.markdown.sections import sections
    from sentorder.inputs.reading import page_of, read

    if not file.is_table:
        check_size(file.text, file)
    if file.is_table or file.reading.layout:
        if by_section:
            raise InputError("--sections is for Markdown. Drop it, or --layout or --format.")
        records = [(f"{file}: {p.id}", " ".join(p.sentences)) for p in read(file).passages]
        for source, text in records:
            check_size(text, source)
            if not has_prose(text):
                raise InputError(f"{source} has no prose to take a title from. Remove it.")
        return records
    if by_section or file.kind == "markdown":
        parts = list(sections(page_of(file)))
    else:
        parts = [("", " ".join(" ".join(p.sentences).split())) for p in read(file).passages]
    if not (parts := [(heading, text) for heading, text in parts if has_prose(text)]):
        raise InputError(f"{file} has no prose to take a title from. Give a file with some.")
    if not by_section:
        return [(str(file), "\n".join(text for _, text in parts))]
    return [(f"{file}: {heading}" if heading else str(file), text) for heading, text in parts]


def check_size(text: str, source: object) -> None:
    if len(text) > MAX_TITLE_CHARACTERS:
        raise InputError(
            f"{source} has {len(text):,} characters, and the limit is {MAX_TITLE_CHARACTERS:,}. "
            "Cut it into shorter texts."
        )
