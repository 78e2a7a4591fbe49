"""`sentorder insert`"""

import logging
import os
import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument

from sentorder.commands import options
from sentorder.commands.models import english_part, load_orderer
from sentorder.commands.output import (
    TRUNCATED,
    holds_records,
    json_line,
    opened,
    opening,
    protect,
    warn,
)
from sentorder.errors import InputError
from sentorder.limits import MAX_SENTENCES, check_document

if TYPE_CHECKING:
    from sentorder.inputs.passages import Contents, Passage
    from sentorder.mending.moves import Insertion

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
    from sentorder.inputs.file import UserFile
    from sentorder.inputs.inserting import with_unit
    from sentorder.inputs.reading import read

    if not text.strip() or os.path.isfile(text):  # noqa: PTH113 (it takes any length)
        raise InputError('The new text comes first: sentorder insert "A new sentence." FILE')
    reading = options.reading(
        language, kind=kind, layout=layout, units=units, column=column, encoding=encoding
    )
    contents, convert = read(UserFile(file, reading, is_worked_on=True)), not as_json
    protect(output, model)
    form = rewriting.form_of(contents, output, as_json or holds_records(output), diff)
    contents.check_limits()
    contents = contents if model else english_part(contents)
    documents = [as_one(contents)] if contents.is_draft else contents.passages
    text = as_written(text, contents)
    new = " ".join(text.split())
    for document in documents:
        check_document([*document.sentences, new], document.place)
    with opened(output, convert) as stream:
        orderer = load_orderer(model, device, rerank, language_model)
        results = [orderer.insert(document.sentences, new) for document in documents]
        for document, result in zip(documents, results, strict=True):
            if form == "json":
                stream.write(json_line({"id": document.id, **vars(result)}))
                continue
            log.info("%s: %s.", document.place, likeliest_gaps(document.sentences, result))
            if form == "lines":
                rewriting.write_lines(stream, document, result.sentences, result is results[0])
        if form in ("whole", "diff"):
            longer = with_unit(contents, [result.position for result in results], text)
            rewriting.write_text(stream, contents, longer, form)
            rewriting.check_unedited(contents, output)
    warn([d.place for d, r in zip(documents, results, strict=True) if r.truncated], TRUNCATED)


def as_one(draft: "Contents") -> "Passage":
    from sentorder.inputs.passages import Passage

    if not (units := [unit for passage in draft.passages for unit in passage.sentences]):
        raise InputError(f"{draft.file} has no such units to insert among. Try other --units.")
    if len(units) >= MAX_SENTENCES:
        raise InputError(
            f"{draft.file} has {len(units):,} units in all, and with the new one the limit is "
            f"{MAX_SENTENCES}. Give only the section that it belongs in."
        )
    return Passage("1", str(draft.file), units)


def as_written(text: str, contents: "Contents") -> str:
    """A new item takes its list's own marker."""
    from sentorder.text.sentences import is_finished

    units = contents.passages[0].units
    if contents.is_draft and units == "sentences" and not is_finished(text.strip()):
        log.warning("Warning: the new sentence ends in no stop, so it runs into the next.")
    return re.sub(r"^\s*(?:[-+*]|\d+[.)]) +", "", text) if units == "items" else text


def likeliest_gaps(texts: list[str], result: "Insertion") -> str:
    gaps = sorted(enumerate(result.probabilities), key=lambda gap: -gap[1])[:3]
    return ", or ".join(
        f"{f'after {opening(texts[gap - 1])}' if gap else 'first'} ({chance:.0%})"
        for gap, chance in gaps
        if gap == result.position or chance >= 0.05
    )
