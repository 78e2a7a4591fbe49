"""`sentorder check` and `sentorder insert`"""

import logging
import os
import re
import textwrap
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Exit, Option

from sentorder.commands import options
from sentorder.commands.models import default_model, reranking
from sentorder.commands.order import warn
from sentorder.commands.output import check_printable, holds_records, json_line, opened, protect
from sentorder.errors import InputError
from sentorder.limits import check_document

if TYPE_CHECKING:
    from sentorder.commands.passages import Passages
    from sentorder.corpora.own.file import UserFile
    from sentorder.mending.moves import Checked, Insertion

FINDINGS_STATUS = 3
TRUNCATED = "the model read a truncated copy of a sentence"

log = logging.getLogger(__name__)


def check(
    files: Annotated[
        list[Path] | None,
        Argument(metavar="FILE...", help="Markdown, text or tables; - is standard input."),
    ] = None,
    model: options.Model = None,
    units: options.Units = None,
    strict: Annotated[
        bool, Option("--strict", help=f"Exit with status {FINDINGS_STATUS} on any finding.")
    ] = False,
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
    """Point out units that seem out of place, and say where they would go.

    It believes that the author is mostly right, and changes no file.

    \b
    Examples:
      sentorder check draft.md
      sentorder check docs/*.md --units paragraphs --strict
      sentorder check recipe.md --units items --diff
    """
    from sentorder.corpora.own.file import UserFile
    from sentorder.corpora.sentences import known_language
    from sentorder.progress import terminal_bar

    convert, as_json = not as_json, as_json or holds_records(output)
    protect(output, model, *(paths := files or [Path("-")]))
    sources = (UserFile(path, encoding, kind, known_language(language)) for path in paths)
    read = [
        passages_of(source, units, layout, column, diff, as_json)
        for source in sources
        if len(paths) == 1 or source.content.strip()  # a folder of drafts may have an empty one
    ]
    fixed = [checked_constraints(passages) for passages in read]
    total, doubted, truncated = sum(len(passages.documents) for passages in read), 0, []
    with opened(output, convert) as stream:
        orderer = load(model, device, reranking(rerank, language_model))
        with terminal_bar("Checking", total, "passages", stream) as bar:
            for passages, constraints in zip(read, fixed, strict=True):
                texts, orders = (d.sentences for d in passages.documents), []
                for number, found in enumerate(orderer.check_each(texts, constraints)):
                    size = len((document := passages.documents[number]).sentences)
                    orders.append(found.moves[0].order(size) if found.moves else range(size))
                    if as_json:
                        stream.write(json_line(finding(passages, number, found)))
                    elif not diff:
                        stream.writelines(remarks(passages, number, found))
                    doubted += bool(found.moves)
                    truncated += [document.place] * bool(found.truncated)
                    bar.update()
                if diff and any(list(order) != sorted(order) for order in orders):
                    passages.write(stream, passages.rewritten(orders), diff)
    warn(truncated if units != "paragraphs" else [], TRUNCATED)
    log.info("Passages that seem out of order: %s of %s.", f"{doubted:,}", f"{total:,}")
    if strict and doubted:
        raise Exit(FINDINGS_STATUS)


def passages_of(
    file: "UserFile", units: Any, layout: Any, column: str | None, diff: bool, as_json: bool
) -> "Passages":
    """Text that is not a sentence a line is someone's draft."""
    from sentorder.commands.passages import Passages, check_diff, is_markdown
    from sentorder.corpora.own.plain import guess_layout

    check_diff(file, diff, as_json)
    is_open = file.kind == "text" and not (units or layout)
    if is_open and (is_markdown(file) or guess_layout(file.text, file.language) != "sentences"):
        units = "sentences"
    passages = Passages.read(file, units, layout, column)
    for document in passages.documents:
        check_document(document.sentences, document.place)
    return passages


def checked_constraints(passages: "Passages") -> list[Any]:
    from sentorder.commands.constraints import constraints_of
    from sentorder.mending.constraints import Constraints

    constraints = constraints_of(passages, Constraints())
    for document, given in zip(passages.documents, constraints, strict=True):
        given.check_as_given(len(document.sentences), document.place)
    return constraints


def load(model: str | None, device: str, rerank: bool | str | None) -> Any:
    from sentorder.orderer import Orderer

    return Orderer.load(model or default_model("ordering"), device=device, rerank=rerank)


def finding(passages: "Passages", number: int, found: "Checked") -> dict[str, Any]:
    document, lines = passages.documents[number], passages.lines(number)
    moves = [
        dict(zip(("sentence", "to"), document.as_given([move.sentence, move.to]), strict=True))
        | {"probability": move.probability, "line": lines[move.sentence]}
        | {"text": document.sentences[move.sentence]}
        for move in found.moves
    ]
    place = {"file": str(passages.file), "id": document.id, "line": next(iter(lines), None)}
    return place | {"coherence": found.coherence, "moves": moves}


def remarks(passages: "Passages", number: int, found: "Checked") -> Iterator[str]:
    texts, lines = passages.documents[number].sentences, passages.lines(number)
    for rank, (unit, to, chance) in enumerate(found.moves):
        goal = f"{'after' if to > unit else 'before'} {opening(texts[to])}"
        advice = f"{'or move' if rank else 'move'} {opening(texts[unit])} {goal} ({chance:.0%})"
        yield f"{passages.file}:{lines[unit]}: {advice}\n"


def opening(text: str) -> str:
    short = textwrap.shorten(text[:200], 36, placeholder="…")
    return f'"{short if len(short) > 1 else text[:35] + "…"}"'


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
    from sentorder.commands.passages import as_lines
    from sentorder.corpora.own.file import UserFile
    from sentorder.corpora.sentences import known_language

    if not text.strip() or os.path.isfile(text):  # noqa: PTH113 (it takes any length)
        raise InputError('The new text comes first: sentorder insert "A new sentence." FILE')
    text = re.sub(r"^\s*(?:[-+*]|\d+[.)]) +", "", text) if units == "items" else text
    source = UserFile(file, encoding, kind, known_language(language))
    convert, as_json = not as_json, as_json or holds_records(output)
    passages, new = (
        passages_of(source, units, layout, column, diff, as_json),
        " ".join(text.split()),
    )
    documents = passages.as_one() if passages.draft else passages.documents
    for document in documents:
        check_document([*document.sentences, new], document.place)
        if not as_json:
            check_printable(document.sentences, document.place)
    is_whole = source.kind == "text" and not (source.may_be_misread or diff or as_json)
    protect(output, model, None if is_whole else file)
    with opened(output, convert) as stream:
        orderer = load(model, device, reranking(rerank, language_model))
        results = [orderer.insert(document.sentences, new) for document in documents]
        if as_json:
            for document, result in zip(documents, results, strict=True):
                stream.write(json_line({"id": document.id, **vars(result)}))
        elif passages.draft:
            passages.write(stream, passages.with_unit(results[0].position, text), diff)
        else:
            passages.write(stream, as_lines([result.sentences for result in results]), diff)
    for document, result in zip(documents, results, strict=True) if not as_json else ():
        log.info("%s: %s.", document.place, likeliest_gaps(document.sentences, result))
    cut = [d.place for d, result in zip(documents, results, strict=True) if result.truncated]
    warn(cut if units != "paragraphs" else [], TRUNCATED)


def likeliest_gaps(texts: list[str], result: "Insertion") -> str:
    gaps = sorted(enumerate(result.probabilities), key=lambda gap: -gap[1])[:3]
    return ", or ".join(
        f"{f'after {opening(texts[gap - 1])}' if gap else 'first'} ({chance:.0%})"
        for gap, chance in gaps
        if gap == result.position or chance >= 0.05
    )
