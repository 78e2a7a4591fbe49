"""`sentorder order`"""

import logging
from pathlib import Path
from typing import Annotated

from typer import Argument, BadParameter, Option

from sentorder.commands import options
from sentorder.commands.models import load_orderer
from sentorder.commands.output import CONFIDENCE, DIFF, Output
from sentorder.text.indices import as_index

MANY_DOCUMENTS = 50

log = logging.getLogger(__name__)


def unit_number(written: str) -> int:
    number = as_index(written)
    if number is None:
        raise BadParameter(f"'{written}' is not a whole number.")
    return number


def order(
    file: Annotated[
        Path,
        Argument(metavar="FILE", help="Text, Markdown or a table; - is standard input."),
    ] = Path("-"),
    model: options.Model = None,
    output: options.Output = None,
    as_json: options.Json = False,
    confidence: Annotated[
        bool, Option("--confidence", help="Show the chance that each order is exactly right.")
    ] = False,
    alternatives: Annotated[
        int, Option(min=0, max=100, metavar="N", help="Show the N next best orders too.")
    ] = 0,
    time_limit: Annotated[
        float, Option(min=0, metavar="SECONDS", help="For the search in each document.")
    ] = 10.0,
    layout: options.Layout = None,
    column: options.Column = None,
    kind: options.Kind = None,
    encoding: options.Encoding = None,
    language: options.Language = "en",
    any_language: options.AnyLanguage = False,
    device: options.Device = "auto",
    rerank: options.Rerank = None,
    language_model: options.LanguageModel = None,
    first: Annotated[
        int | None, Option(metavar="N", parser=unit_number, help="Unit N, from 1, comes first.")
    ] = None,
    last: Annotated[
        int | None, Option(metavar="N", parser=unit_number, help="Unit N comes last.")
    ] = None,
    before: Annotated[
        list[str] | None, Option(metavar="I,J", help="Unit I comes before J. May be repeated.")
    ] = None,
    keep: Annotated[
        list[str] | None,
        Option(metavar="I,J,...", help="These stay in this order among themselves."),
    ] = None,
    units: options.Units = None,
    diff: options.Diff = False,
) -> None:
    """Order the sentences of each document.

    Text has a sentence a line, with blank lines between documents, and is printed in that form.
    Markdown and prose are printed whole, and only their plain prose moves.

    \b
    Examples:
      sentorder order shuffled.txt
      sentorder order shuffled.txt --confidence --alternatives 2
      sentorder order steps.txt --first 3 --before 4,1
      sentorder order draft.md --units paragraphs --diff
      cat shuffled.txt | sentorder order --model model --no-rerank --json
    """
    from sentorder.commands import orders, rewriting
    from sentorder.commands.constraints import from_flags
    from sentorder.mending.file_constraints import constraints_of

    reading = options.reading(
        language, kind=kind, layout=layout, units=units, column=column, encoding=encoding
    )
    has_remarks = bool(confidence or alternatives)
    out = Output(output, as_json, DIFF if diff else CONFIDENCE if has_remarks else None)
    contents, form = rewriting.read_for_editing(
        file, reading, model, any_language, out, diff, has_remarks
    )
    orders.check_orderable(contents, form)
    constraints = constraints_of(contents, from_flags(first, last, before or [], keep or []))
    documents = [passage.sentences for passage in contents.passages]
    with out.opened() as stream:
        orderer = load_orderer(model, device, rerank, language_model)
        if orderer.reranker and rerank is None and len(documents) >= MANY_DOCUMENTS:
            log.info("Reranking takes a second or so a document. --no-rerank is far faster.")
        if has_remarks:
            orderer.require_probabilities()
        results = orderer.order_each(documents, time_limit, constraints)
        shown = alternatives if has_remarks else None
        orders.write_orders(stream, contents, results, form, out, shown)
