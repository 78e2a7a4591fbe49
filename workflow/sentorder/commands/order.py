"""`sentorder order`"""

import logging
import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from sentorder.commands import options
from sentorder.commands.models import default_model, reranking
from sentorder.commands.output import check_printable, holds_records, json_line, opened, protect
from sentorder.errors import InputError
from sentorder.limits import check_document

if TYPE_CHECKING:
    from sentorder.corpora.own.file import UserFile
    from sentorder.corpora.own.reading import OwnDocument
    from sentorder.orderer import Ordered

MANY_DOCUMENTS = 50

log = logging.getLogger(__name__)


def order(
    file: Annotated[
        Path,
        Argument(metavar="FILE", help="Text, JSON Lines, CSV or Parquet; - is standard input."),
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

    \b
    Examples:
      sentorder order shuffled.txt
      sentorder order shuffled.txt --confidence --alternatives 2
      sentorder order steps.txt --first 3 --before 4,1
      sentorder order draft.md --units paragraphs --diff
      cat shuffled.txt | sentorder order --model model --no-rerank --json
    """
    from sentorder.commands.constraints import constraints_of, from_flags
    from sentorder.commands.passages import Passages, check_diff
    from sentorder.corpora.own.file import UserFile
    from sentorder.corpora.sentences import known_language
    from sentorder.progress import terminal_bar

    source = UserFile(file, encoding, kind, known_language(language))
    convert, as_json = not as_json, as_json or holds_records(output)
    check_diff(source, diff, as_json)
    # These flags report on documents of lines, so they keep that reading unless --units is given.
    reports = (as_json or confidence or alternatives) and not (units or layout)
    passages = Passages.read(source, units, "sentences" if reports else layout, column)
    documents, is_whole = passages.documents, diff or (passages.draft and not as_json)
    if is_whole and (confidence or alternatives):
        raise InputError(
            "Markdown and --diff have no room for confidence. Add --json, or drop them."
        )
    # Text that is ordered in place is all still there, if it was read right.
    is_at_risk = output and (source.kind != "text" or source.may_be_misread or diff)
    protect(output, model, file if is_at_risk else None)
    if source.kind == "text" and not layout and not passages.draft:
        question_layout(source)
    check(documents, as_json, passages.draft.kind if passages.draft else None)
    constraints = constraints_of(passages, from_flags(first, last, before or [], keep or []))
    truncated, unproved, unsure, orders = [], [], [], []
    with opened(output, convert) as stream:
        from sentorder.orderer import Orderer

        chosen = model or default_model("ordering")
        orderer = Orderer.load(chosen, device=device, rerank=reranking(rerank, language_model))
        if orderer.reranker and rerank is None and len(documents) >= MANY_DOCUMENTS:
            log.info("Reranking takes a second or so a document. --no-rerank is far faster.")
        if (confidence or alternatives) and "calibration" not in orderer.card:
            raise InputError("A pair model has no calibrated confidence. Use a set model.")
        with terminal_bar("Ordering", len(documents), "documents", stream) as bar:
            results = orderer.order_each((d.sentences for d in documents), time_limit, constraints)
            for document, result in zip(documents, results, strict=True):
                if is_whole:
                    orders.append(result.order)
                elif as_json:
                    stream.write(json_line(record(document, result, alternatives)))
                else:
                    notes = remarks(result, alternatives) if confidence or alternatives else []
                    gap = [] if document is documents[0] else [""]
                    stream.writelines(f"{line}\n" for line in (*gap, *notes, *result.sentences))
                truncated += [document.place] * bool(result.truncated)
                unproved += [document.place] * result.timed_out
                unsure += [document.place] * ("calibration" in orderer.card and is_unsure(result))
                bar.update()
        if is_whole:
            passages.write(stream, passages.rewritten(orders), diff)
    warn(truncated, "the model read a truncated copy of a sentence. The output has it whole")
    warn(unproved, "the order is the best found within --time-limit, and is not proved best")
    if unsure:
        share = f"{len(unsure):,} of {len(documents):,} documents, first at {unsure[0]}"
        log.info(
            "Unsure of %s: less than an even chance of being exactly right.",
            share if len(documents) > 1 else "this order",
        )


def is_unsure(result: "Ordered") -> bool:
    return result.confidence is None or result.confidence < 0.5


def question_layout(file: "UserFile") -> None:
    """Lines are the units unless the user says otherwise, but that may be an oversight."""
    from sentorder.commands.passages import usual_units
    from sentorder.corpora.own.plain import guess_layout

    if usual_units(file):
        flag = "--units sentences"
    elif not file.given_kind and re.match(r'\s*[{[]\s*".*[]}] *(\n|$)', file.text):
        flag = "--format jsonl"
    elif (likely := guess_layout(file.text, file.language)) != "sentences":
        flag = f"--layout {likely}"
    else:
        return
    log.warning("Warning: each line of %s is read as one sentence. Did you mean %s?", file, flag)


def check(documents: list["OwnDocument"], as_json: bool, units: str | None = None) -> None:
    for document in documents:
        check_document(document.sentences, document.place)
        if not as_json and not document.sentences:
            raise InputError(f"{document.place}: the document is empty. Remove it, or use --json.")
        if not as_json:
            check_printable(document.sentences, document.place)
    if all(len(document.sentences) < 2 for document in documents):
        if units:
            log.warning("Warning: no passage has two %s. Try other --units.", units)
        else:
            log.warning("Warning: no document has two sentences. A blank line ends a document.")


def record(document: "OwnDocument", result: "Ordered", alternatives: int) -> dict[str, Any]:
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


def warn(places: list[str], what: str) -> None:
    if places:
        others = f" and {len(places) - 1:,} more" if len(places) > 1 else ""
        log.warning("Warning: %s%s: %s.", places[0], others, what)
