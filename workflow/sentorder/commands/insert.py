"""`sentorder insert`"""

import logging
import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument

from sentorder.commands import options
from sentorder.commands.models import load_orderer
from sentorder.commands.output import DIFF, TRUNCATED, Output, json_line, warn
from sentorder.support.errors import InputError
from sentorder.support.limits import check_document

if TYPE_CHECKING:
    from sentorder.inputs.passages import Passage
    from sentorder.mending.insertion import Insertion

NOWHERE = "Warning: %s: the new text seems to belong nowhere. It was put where it jars least."

log = logging.getLogger(__name__)


def insert(
    text: Annotated[str, Argument(metavar="TEXT", help="The new sentence, paragraph or item.")],
    file: Annotated[
        Path, Argument(metavar="FILE", help="Markdown, text or a table; - is standard input.")
    ] = Path("-"),
    model: options.Model = None,
    units: options.Units = None,
    diff: options.Diff = False,
    output: options.Output = None,
    as_json: options.Json = False,
    rerank: options.Rerank = None,
    language_model: options.LanguageModel = None,
    layout: options.Layout = None,
    column: options.Column = None,
    kind: options.Kind = None,
    encoding: options.Encoding = None,
    language: options.Language = "en",
    any_language: options.AnyLanguage = False,
    device: options.Device = "auto",
) -> None:
    """Put a new unit where it belongs, and hold the rest fixed.

    Markdown or prose gets it once, among up to 199 units. In a file of several documents, each
    gets it. Put -- before a TEXT that starts with a dash.

    \b
    Examples:
      sentorder insert "It rises for an hour." steps.txt
      sentorder insert "Preheat the oven." recipe.md --units items --diff
      sentorder insert "$(cat new.md)" draft.md --units paragraphs --json
    """
    from sentorder.commands import rewriting
    from sentorder.inputs.inserting import as_written, check_draft, with_unit

    if not text.strip() or os.path.isfile(text):  # noqa: PTH113 (it takes any length)
        raise InputError('The new text comes first: sentorder insert "A new sentence." FILE')
    reading = options.reading(
        language, kind=kind, layout=layout, units=units, column=column, encoding=encoding
    )
    out = Output(output, as_json, report=DIFF if diff else None)
    contents, form = rewriting.read_for_editing(file, reading, model, any_language, out, diff)
    if contents.is_draft:
        check_draft(contents)
    # A draft gets the unit once, and any other file in each of its documents.
    groups = [contents.passages] if contents.is_draft else [[each] for each in contents.passages]
    names = [str(contents.file) if contents.is_draft else group[0].place for group in groups]
    text = as_written(text, contents)
    new = " ".join(text.split())
    for passage in contents.passages:
        check_document([*passage.sentences, new], passage.place)
    with out.opened() as stream:
        orderer = load_orderer(model, device, rerank, language_model)
        results = [orderer.insert_among(group, new) for group in groups]
        places = []
        for group, name, result in zip(groups, names, results, strict=True):
            best = result.gaps[0]
            places.append((group[best.passage], best.position))
            if form == "json":
                stream.write(json_line(record(group, result, contents.is_draft)))
                continue
            if result.belongs is False:
                log.warning(NOWHERE, name)
            else:
                log.info("%s: %s.", name, likeliest_gaps(group, result))
            if form == "lines":
                rewriting.write_lines(stream, group[0], result.sentences, result is results[0])
        if form in ("whole", "diff"):
            rewriting.write_text(stream, contents, with_unit(contents, places, text), form, out)
    warn([name for name, result in zip(names, results, strict=True) if result.truncated], TRUNCATED)


def record(passages: list["Passage"], result: "Insertion", is_draft: bool) -> dict[str, Any]:
    gaps = [gap._asdict() | {"passage": passages[gap.passage].id} for gap in result.gaps]
    return {"id": "1" if is_draft else passages[0].id, **vars(result), "gaps": gaps}


def likeliest_gaps(passages: list["Passage"], result: "Insertion") -> str:
    from sentorder.mending.moves import opening

    described: list[str] = []
    for gap in result.gaps[:3]:
        units = passages[gap.passage].sentences
        if gap.position:
            place = f"after {opening(units[gap.position - 1])}"
        else:
            place = f"before {opening(units[0])}" if len(passages) > 1 else "first"
        if not described or gap.probability >= 0.05:
            described.append(f"{place} ({gap.probability:.0%})")
    return ", or ".join(described)
