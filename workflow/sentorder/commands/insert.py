"""`sentorder insert`: add a new unit to a text, in its most likely place."""

import logging
import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument

from sentorder.commands import options
from sentorder.commands.output import DIFF_REPORT, TRUNCATION_WARNING, Output, json_line, warn_at
from sentorder.support.errors import InputError
from sentorder.support.limits import check_document_size

if TYPE_CHECKING:
    from sentorder.inputs.passages import Passage
    from sentorder.mending.insertion import Insertion

MAX_GAPS_SHOWN = 3
MIN_PROBABILITY_SHOWN = 0.05  # for every gap but the best
NOWHERE_WARNING = (
    "Warning: %s: the new text seems to belong nowhere. It was put in the least unlikely place."
)

log = logging.getLogger(__name__)


def insert(
    text: Annotated[
        str, Argument(metavar="TEXT", help="The sentence, paragraph or list item to insert.")
    ],
    file: Annotated[
        Path,
        Argument(
            metavar="FILE",
            help="The text, Markdown or table to insert it into. With - or no file, read standard "
            "input.",
        ),
    ] = Path("-"),
    model: options.Model = None,
    units: options.Units = None,
    diff: options.Diff = False,
    output: options.Output = None,
    as_json: options.Json = False,
    thorough: options.Thorough = False,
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
    """Insert a sentence, paragraph or list item where it fits best.

    It prints FILE with TEXT added, and moves nothing else. In Markdown or prose, TEXT is inserted
    once, and the file may have up to 199 units of that kind. In a file of several documents, it is
    inserted into each one. If TEXT starts with a dash, put -- before it.

    \b
    Examples:
      sentorder insert "It rises for an hour." steps.txt
      sentorder insert "Preheat the oven." recipe.md --units items --diff
      sentorder insert "$(cat new.md)" draft.md --units paragraphs --json
    """
    from sentorder.commands import rewriting
    from sentorder.inputs.inserting import check_draft, insert_unit, prepare_new_unit
    from sentorder.support.progress import track_progress

    # Path.is_file() would raise an error for a text that is too long to be a file name.
    if not text.strip() or os.path.isfile(text):  # noqa: PTH113
        raise InputError('The new text comes first: sentorder insert "A new sentence." FILE')
    read_options = options.build_read_options(
        language, kind=kind, layout=layout, units=units, column=column, encoding=encoding
    )
    out = Output(output, as_json, report=DIFF_REPORT if diff else None)
    contents, form = rewriting.read_for_editing(file, read_options, model, any_language, out, diff)
    # The unit is inserted once into each group of passages.
    if contents.is_draft:
        check_draft(contents)
        groups = [contents.passages]
        names = [str(contents.file)]
    else:
        groups = [[passage] for passage in contents.passages]
        names = [passage.place for passage in contents.passages]
    text = prepare_new_unit(text, contents)
    new_unit = " ".join(text.split())
    for passage in contents.passages:
        check_document_size([*passage.sentences, new_unit], passage.place)

    with out.open_stream() as stream:
        orderer = options.load_orderer(model, device, rerank, language_model, thorough)
        pending = track_progress(groups, "Inserting", len(groups), "documents", leave=False)
        results = [orderer.insert_among(group, new_unit) for group in pending]
        places = []
        for group, name, result in zip(groups, names, results, strict=True):
            best_gap = result.gaps[0]
            places.append((group[best_gap.passage], best_gap.position))
            if form == "json":
                stream.write(json_line(insertion_record(group, result, contents.is_draft)))
                continue
            if result.belongs is False:
                log.warning(NOWHERE_WARNING, name)
            else:
                log.info("%s: %s.", name, describe_best_gaps(group, result))
            if form == "lines":
                is_first = result is results[0]
                rewriting.write_lines(stream, group[0], result.sentences, is_first)
        if form in ("whole", "diff"):
            edited_text = insert_unit(contents, places, text)
            rewriting.write_edited_text(stream, contents, edited_text, form, out)
    truncated = [name for name, result in zip(names, results, strict=True) if result.truncated]
    warn_at(truncated, TRUNCATION_WARNING)


def insertion_record(
    passages: list["Passage"], result: "Insertion", is_draft: bool
) -> dict[str, Any]:
    """Return the JSON record of one insertion, in which each gap names its passage by id.

    The record has the id of the only passage, or "1" for a draft (Markdown or prose).
    """
    gaps = [gap._asdict() | {"passage": passages[gap.passage].id} for gap in result.gaps]
    return {"id": "1" if is_draft else passages[0].id, **vars(result), "gaps": gaps}


def describe_best_gaps(passages: list["Passage"], result: "Insertion") -> str:
    """Describe the most likely gaps, as in `after "We mix." (80%), or first (15%)`."""
    from sentorder.mending.moves import quote_start

    descriptions: list[str] = []
    for gap in result.gaps[:MAX_GAPS_SHOWN]:
        units = passages[gap.passage].sentences
        if gap.position:
            place = f"after {quote_start(units[gap.position - 1])}"
        elif len(passages) > 1:
            place = f"before {quote_start(units[0])}"
        else:
            place = "first"
        if not descriptions or gap.probability >= MIN_PROBABILITY_SHOWN:
            descriptions.append(f"{place} ({gap.probability:.0%})")
    return ", or ".join(descriptions)
