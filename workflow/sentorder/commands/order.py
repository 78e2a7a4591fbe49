"""`sentorder order`"""

import logging
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from sentorder.commands import options
from sentorder.commands.models import english_part, load_orderer
from sentorder.commands.output import TRUNCATED, holds_records, json_line, opened, protect, warn
from sentorder.errors import InputError

if TYPE_CHECKING:
    from sentorder.inputs.passages import Contents, Passage
    from sentorder.orderer import Ordered

MANY_DOCUMENTS = 50

log = logging.getLogger(__name__)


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
    device: options.Device = "auto",
    rerank: options.Rerank = None,
    language_model: options.LanguageModel = None,
    first: Annotated[int | None, Option(metavar="N", help="Unit N, from 1, comes first.")] = None,
    last: Annotated[int | None, Option(metavar="N", help="Unit N comes last.")] = None,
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
    from sentorder.commands import rewriting
    from sentorder.commands.constraints import constraints_of, from_flags
    from sentorder.inputs.editing import reordered
    from sentorder.inputs.file import UserFile
    from sentorder.inputs.reading import read
    from sentorder.progress import terminal_bar

    reading = options.reading(
        language, kind=kind, layout=layout, units=units, column=column, encoding=encoding
    )
    contents = read(UserFile(file, reading, is_worked_on=True))
    convert, has_remarks = not as_json, bool(confidence or alternatives)
    protect(output, model)
    form = rewriting.form_of(contents, output, as_json or holds_records(output), diff, has_remarks)
    check(contents, form == "json")
    documents = (contents := contents if model else english_part(contents)).passages
    constraints = constraints_of(contents, from_flags(first, last, before or [], keep or []))
    truncated, unproved, unsure = [], [], []
    orders: list[list[int]] = []
    with opened(output, convert) as stream:
        orderer = load_orderer(model, device, rerank, language_model)
        if orderer.reranker and rerank is None and len(documents) >= MANY_DOCUMENTS:
            log.info("Reranking takes a second or so a document. --no-rerank is far faster.")
        if has_remarks and "calibration" not in orderer.card:
            raise InputError("A pair model has no calibrated confidence. Use a set model.")
        with terminal_bar("Ordering", len(documents), "documents", stream) as bar:
            results = orderer.order_each((d.sentences for d in documents), time_limit, constraints)
            for document, result in zip(documents, results, strict=True):
                if form == "json":
                    stream.write(json_line(record(document, result, alternatives)))
                elif form == "lines":
                    notes = remarks(result, alternatives) if has_remarks else []
                    rewriting.write_lines(stream, document, notes + result.sentences, not orders)
                orders.append(result.order)
                truncated += [document.place] * bool(result.truncated)
                unproved += [document.place] * result.timed_out
                unsure += [document.place] * ("calibration" in orderer.card and is_unsure(result))
                bar.update()
        if form in ("whole", "diff"):
            rewriting.write_text(stream, contents, reordered(contents, orders), form)
            rewriting.check_unedited(contents, output)
    warn(truncated, f"{TRUNCATED}. The output has it whole")
    warn(unproved, "the order is the best found within --time-limit, and is not proved best")
    if unsure:
        share = f"{len(unsure):,} of {len(documents):,} documents, first at {unsure[0]}"
        log.info(
            "Unsure of %s: less than an even chance of being exactly right.",
            share if len(documents) > 1 else "this order",
        )


def is_unsure(result: "Ordered") -> bool:
    return result.confidence is None or result.confidence < 0.5


def check(contents: "Contents", as_json: bool) -> None:
    contents.check_limits()
    for document in contents.passages:
        if not as_json and not document.sentences:
            raise InputError(f"{document.place}: the document is empty. Remove it, or use --json.")
    if not any(passage.can_move for passage in contents.passages):
        hint = "Only plain prose moves" if contents.shape else "A blank line ends a document"
        log.warning("Warning: no passage of %s has two units to order. %s.", contents.file, hint)


def record(document: "Passage", result: "Ordered", alternatives: int) -> dict[str, Any]:
    fields = ("order", "sentences", "optimal", "confidence", "truncated")
    content = {"id": document.id} | {name: getattr(result, name) for name in fields}
    content |= {name: document.as_given(getattr(result, name)) for name in ("order", "truncated")}
    if alternatives:
        content["alternatives"] = [
            other._asdict() | {"order": document.as_given(other.order)}
            for other in result.alternatives(alternatives)
        ]
    return content


def remarks(result: "Ordered", alternatives: int) -> list[str]:
    """Return comment lines, in which sentences are numbered as they are printed."""
    if result.confidence is None:
        return ["# confidence unknown: the document is too long"]
    lines = [f"# confidence {result.confidence:.3f}"]
    for other in result.alternatives(alternatives) if alternatives else ():
        numbers = " ".join(str(result.order.index(i) + 1) for i in other.order)
        lines.append(f"# next best {other.confidence:.3f}: {numbers}")
    return lines
