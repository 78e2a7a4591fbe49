"""`sentorder insert`"""

import logging
import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument

from sentorder.commands import options
from sentorder.commands.models import load_orderer
from sentorder.commands.output import TRUNCATED, Output, json_line, warn
from sentorder.support.errors import InputError
from sentorder.support.limits import check_document

if TYPE_CHECKING:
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
    from sentorder.inputs.inserting import as_one, as_written, with_unit

    if not text.strip() or os.path.isfile(text):  # noqa: PTH113 (it takes any length)
        raise InputError('The new text comes first: sentorder insert "A new sentence." FILE')
    reading = options.reading(
        language, kind=kind, layout=layout, units=units, column=column, encoding=encoding
    )
    out = Output(output, as_json)
    contents, form = rewriting.read_for_editing(file, reading, model, out, diff)
    documents = [as_one(contents)] if contents.is_draft else contents.passages
    text = as_written(text, contents)
    new = " ".join(text.split())
    for document in documents:
        check_document([*document.sentences, new], document.place)
    with out.opened() as stream:
        orderer = load_orderer(model, device, rerank, language_model)
        results = [orderer.insert(document.sentences, new) for document in documents]
        for document, result in zip(documents, results, strict=True):
            if form == "json":
                stream.write(json_line({"id": document.id, **vars(result)}))
                continue
            if result.belongs is False:
                log.warning(NOWHERE, document.place)
            else:
                log.info("%s: %s.", document.place, likeliest_gaps(document.sentences, result))
            if form == "lines":
                rewriting.write_lines(stream, document, result.sentences, result is results[0])
        if form in ("whole", "diff"):
            longer = with_unit(contents, [result.position for result in results], text)
            rewriting.write_text(stream, contents, longer, form, out)
    warn([d.place for d, r in zip(documents, results, strict=True) if r.truncated], TRUNCATED)


def likeliest_gaps(texts: list[str], result: "Insertion") -> str:
    from sentorder.text.sentences import opening

    gaps = sorted(enumerate(result.probabilities), key=lambda gap: -gap[1])[:3]
    return ", or ".join(
        f"{f'after {opening(texts[gap - 1])}' if gap else 'first'} ({chance:.0%})"
        for gap, chance in gaps
        if gap == result.position or chance >= 0.05
    )
