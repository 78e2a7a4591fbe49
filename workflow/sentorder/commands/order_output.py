"""The output of `sentorder order`: the orders, their confidence, and warnings about them."""

import logging
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, TextIO

from sentorder.commands import rewriting
from sentorder.commands.output import (
    OUTPUT_IS_COMPLETE,
    TRUNCATION_WARNING,
    Output,
    json_line,
    warn_at,
)
from sentorder.inputs.editing import reorder_text
from sentorder.inputs.passages import FileContents, Passage
from sentorder.support.errors import InputError
from sentorder.support.progress import terminal_bar

if TYPE_CHECKING:  # Importing the decoders is slow, and bad input should be refused before that.
    from sentorder.orderer.ordered import Ordered

log = logging.getLogger(__name__)


def check_orderable(contents: FileContents, form: rewriting.OutputForm) -> None:
    """Refuse an empty document unless the output is JSON, and warn if nothing can be reordered."""
    for document in contents.passages:
        if form != "json" and not document.sentences:
            raise InputError(f"{document.place}: the document is empty. Remove it, or use --json.")
    if not any(passage.can_move for passage in contents.passages):
        hint = "Only plain prose is reordered" if contents.page else "A blank line ends a document"
        log.warning("Warning: no passage of %s has two units to order. %s.", contents.file, hint)


def write_orders(
    stream: TextIO,
    contents: FileContents,
    results: Iterable["Ordered"],
    form: rewriting.OutputForm,
    output: Output,
    shows_confidence: bool,
    alternatives: int,
) -> None:
    """Write the orders, and then log warnings about them.

    JSON records and lines are written as each result arrives, and a whole text or a diff at the
    end. `alternatives` is the number of next best orders to include.
    """
    documents = contents.passages
    orders: list[list[int]] = []
    truncated_places = []
    timed_out_places = []
    unsure_places = []
    is_streamed = form in ("json", "lines")
    with terminal_bar(
        "Ordering", len(documents), "documents", stream if is_streamed else None
    ) as bar:
        for document, result in zip(documents, results, strict=True):
            if form == "json":
                stream.write(json_line(order_record(document, result, alternatives)))
            elif form == "lines":
                comments = confidence_comments(result, alternatives) if shows_confidence else []
                lines = comments + result.sentences
                rewriting.write_lines(stream, document, lines, is_first=not orders)
            orders.append(result.order)
            if result.truncated:
                truncated_places.append(document.place)
            if result.timed_out:
                timed_out_places.append(document.place)
            if result.is_unsure:
                unsure_places.append(document.place)
            bar.update()
    if form in ("whole", "diff"):
        rewriting.write_edited_text(stream, contents, reorder_text(contents, orders), form, output)
    warn_at(truncated_places, f"{TRUNCATION_WARNING}. {OUTPUT_IS_COMPLETE}")
    warn_at(timed_out_places, "the search reached --time-limit, so the order is not proved best")
    log_low_confidence(unsure_places, len(documents))


def log_low_confidence(places: list[str], total: int) -> None:
    """Log how many of the `total` documents have a low or unknown confidence, if any do."""
    if not places:
        return
    if total > 1:
        subject = f"{len(places):,} of {total:,} documents, first at {places[0]}"
    else:
        subject = "this order"
    log.info("Unsure of %s: the confidence is below 50%% or unknown.", subject)


def order_record(document: Passage, result: "Ordered", alternatives: int) -> dict[str, Any]:
    """Return the JSON record of one document. Its indices count the input's empty items too.

    `alternatives` is the number of next best orders to include.
    """
    record: dict[str, Any] = {
        "id": document.id,
        "order": document.to_input_indices(result.order),
        "sentences": result.sentences,
        "optimal": result.optimal,
        "confidence": result.confidence,
        "truncated": document.to_input_indices(result.truncated),
    }
    if alternatives:
        record["alternatives"] = [
            {"order": document.to_input_indices(other.order), "confidence": other.confidence}
            for other in result.alternatives(alternatives)
        ]
    return record


def confidence_comments(result: "Ordered", alternatives: int) -> list[str]:
    """Return `#` lines with the confidence and the next best orders.

    They number the sentences from 1, in the order in which they are printed.
    """
    if result.confidence is None:
        return ["# confidence unknown: the document is too long"]
    lines = [f"# confidence {result.confidence:.3f}"]
    if alternatives:
        for other in result.alternatives(alternatives):
            numbers = " ".join(str(result.order.index(i) + 1) for i in other.order)
            lines.append(f"# next best {other.confidence:.3f}: {numbers}")
    return lines
