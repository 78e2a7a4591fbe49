"""How `order` prints its orders, and what it says of them."""

import logging
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, TextIO

from sentorder.commands import rewriting
from sentorder.commands.output import TRUNCATED, Output, json_line, warn
from sentorder.inputs.editing import reordered
from sentorder.inputs.passages import FileContents, Passage
from sentorder.support.errors import InputError
from sentorder.support.progress import terminal_bar

if TYPE_CHECKING:  # it brings the decoders, which a refusal need not wait for
    from sentorder.orderer.ordered import Ordered

log = logging.getLogger(__name__)


def check_orderable(contents: FileContents, form: rewriting.Form) -> None:
    for document in contents.passages:
        if form != "json" and not document.sentences:
            raise InputError(f"{document.place}: the document is empty. Remove it, or use --json.")
    if not any(passage.can_move for passage in contents.passages):
        hint = "Only plain prose moves" if contents.page else "A blank line ends a document"
        log.warning("Warning: no passage of %s has two units to order. %s.", contents.file, hint)


def write_orders(
    stream: TextIO,
    contents: FileContents,
    results: Iterable["Ordered"],
    form: rewriting.Form,
    output: Output,
    alternatives: int | None,
) -> None:
    """Each is written as it comes. With any number of `alternatives`, its confidence is too."""
    documents, orders = contents.passages, list[list[int]]()
    truncated, unproved, unsure = [], [], []
    with terminal_bar("Ordering", len(documents), "documents", stream) as bar:
        for document, result in zip(documents, results, strict=True):
            if form == "json":
                stream.write(json_line(record(document, result, alternatives or 0)))
            elif form == "lines":
                notes = [] if alternatives is None else remarks(result, alternatives)
                rewriting.write_lines(stream, document, notes + result.sentences, not orders)
            orders.append(result.order)
            truncated += [document.place] * bool(result.truncated)
            unproved += [document.place] * result.timed_out
            unsure += [document.place] * result.is_unsure
            bar.update()
    if form in ("whole", "diff"):
        rewriting.write_text(stream, contents, reordered(contents, orders), form, output)
    warn(truncated, f"{TRUNCATED}. The output has it whole")
    warn(unproved, "the order is the best found within --time-limit, and is not proved best")
    if unsure:
        share = f"{len(unsure):,} of {len(documents):,} documents, first at {unsure[0]}"
        which = share if len(documents) > 1 else "this order"
        log.info("Unsure of %s: less than an even chance of being exactly right.", which)


def record(document: Passage, result: "Ordered", alternatives: int) -> dict[str, Any]:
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
