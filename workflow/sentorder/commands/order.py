"""`sentorder order`: put the units of each document in order, under optional constraints."""

import logging
import re
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, BadParameter, Option

from sentorder.commands import options
from sentorder.commands.output import CONFIDENCE_REPORT, DIFF_REPORT, Output
from sentorder.support.errors import InputError
from sentorder.text.indices import as_index

if TYPE_CHECKING:
    from sentorder.mending.constraints import Constraints
    from sentorder.orderer.time_limits import TimeLimit

MIN_DOCUMENTS_FOR_SPEED_HINT = 50

log = logging.getLogger(__name__)


def parse_unit_number(value: str) -> int:
    """Parse the value of `--first` or `--last`."""
    number = as_index(value)
    if number is None:
        raise BadParameter(f"'{value}' is not a whole number.")
    return number


def order(
    file: Annotated[
        Path,
        Argument(
            metavar="FILE",
            help="The text, Markdown or table to order. With - or no file, read standard input.",
        ),
    ] = Path("-"),
    model: options.Model = None,
    output: options.Output = None,
    as_json: options.Json = False,
    confidence: Annotated[
        bool,
        Option(
            "--confidence",
            help="Show the estimated probability that each order is exactly right. It is computed "
            "only for documents of up to 16 sentences.",
        ),
    ] = False,
    alternatives: Annotated[
        int,
        Option(
            min=0,
            max=100,
            metavar="N",
            help="Also show the N next best orders, with their probabilities. Their numbers refer "
            "to the printed sentences, counted from 1.",
        ),
    ] = 0,
    time_limit: Annotated[
        float | None,
        Option(
            min=0,
            metavar="SECONDS",
            help="Stop searching after this long on a document, and use the best order so far. "
            "By default 10, or 1 for a document of more than 100 units.",
        ),
    ] = None,
    layout: options.Layout = None,
    column: options.Column = None,
    kind: options.Kind = None,
    encoding: options.Encoding = None,
    language: options.Language = "en",
    any_language: options.AnyLanguage = False,
    device: options.Device = "auto",
    thorough: options.Thorough = False,
    rerank: options.Rerank = None,
    language_model: options.LanguageModel = None,
    first: Annotated[
        int | None,
        Option(
            metavar="N",
            parser=parse_unit_number,
            help="Put unit N first. Units are numbered from 1, in the order of the input.",
        ),
    ] = None,
    last: Annotated[
        int | None, Option(metavar="N", parser=parse_unit_number, help="Put unit N last.")
    ] = None,
    before: Annotated[
        list[str] | None,
        Option(metavar="I,J", help="Put unit I anywhere before unit J. May be repeated."),
    ] = None,
    keep: Annotated[
        list[str] | None,
        Option(
            metavar="I,J,...",
            help="Keep these units in the listed order. Others may come between them. May be "
            "repeated.",
        ),
    ] = None,
    units: options.Units = None,
    diff: options.Diff = False,
) -> None:
    """Put the sentences of each document in their most likely order.

    The simplest input has one sentence per line, with blank lines between documents, and is printed
    in the same form. Markdown and prose are printed in full, with their units (sentences,
    paragraphs or list items) reordered. Headings, code and tables are not reordered.

    \b
    Examples:
      sentorder order shuffled.txt
      sentorder order shuffled.txt --confidence --alternatives 2
      sentorder order steps.txt --first 3 --before 4,1
      sentorder order draft.md --units paragraphs --diff
      cat shuffled.txt | sentorder order --model model --no-rerank --json
    """
    from sentorder.commands import order_output, rewriting
    from sentorder.mending.file_constraints import passage_constraints

    read_options = options.build_read_options(
        language, kind=kind, layout=layout, units=units, column=column, encoding=encoding
    )
    shows_confidence = bool(confidence or alternatives)
    report = None
    if diff:
        report = DIFF_REPORT
    elif shows_confidence:
        report = CONFIDENCE_REPORT
    out = Output(output, as_json, report)
    contents, form = rewriting.read_for_editing(
        file, read_options, model, any_language, out, diff, shows_confidence
    )
    order_output.check_orderable(contents, form)
    flag_constraints = constraints_from_flags(first, last, before or [], keep or [])
    constraints = passage_constraints(contents, flag_constraints)
    documents = [passage.sentences for passage in contents.passages]

    with out.open_stream() as stream:
        orderer = options.load_orderer(model, device, rerank, language_model, thorough)
        is_default_speed = orderer.reranker and rerank is None and not thorough
        if is_default_speed and len(documents) >= MIN_DOCUMENTS_FOR_SPEED_HINT:
            log.info("Reranking takes about a second per document. --no-rerank is much faster.")
        if shows_confidence:
            orderer.require_probabilities()
        seconds: TimeLimit = "auto" if time_limit is None else time_limit
        results = orderer.order_each(documents, seconds, constraints)
        order_output.write_orders(
            stream, contents, results, form, out, shows_confidence, alternatives
        )


def constraints_from_flags(
    first: int | None, last: int | None, before: list[str], keep: list[str]
) -> "Constraints":
    """Convert the flags, which number units from 1, to constraints, which number them from 0."""
    from sentorder.mending.constraints import Constraints

    pairs = [parse_unit_numbers(value, "--before") for value in before]
    if any(len(pair) != 2 for pair in pairs):
        raise InputError(
            "--before takes two numbers, as in --before 4,1. Repeat the flag for more pairs."
        )
    sequences = [parse_unit_numbers(value, "--keep") for value in keep]
    # `Constraints` holds only one `keep` sequence, so any others become `before` pairs.
    first_sequence = sequences[0] if sequences else []
    for sequence in sequences[1:]:
        pairs += [list(pair) for pair in pairwise(sequence)]
    return Constraints(first, last, pairs, first_sequence).renumbered(lambda number: number - 1)


def parse_unit_numbers(value: str, flag: str) -> list[int]:
    """Parse a list such as `4,1`. Colons, `<` and spaces also separate numbers."""
    numbers = [as_index(part) for part in re.split(r"[,:<\s]+", value.strip())]
    if None in numbers:
        raise InputError(f"{flag} takes numbers separated by commas, such as 4,1, not '{value}'.")
    return [number for number in numbers if number is not None]
