"""`sentorder check`"""

import logging
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, TextIO

from typer import Argument, Exit, Option

from sentorder.commands import options
from sentorder.commands.models import load_orderer
from sentorder.commands.output import DIFF, TRUNCATED, Output, json_line, warn

if TYPE_CHECKING:
    from sentorder.inputs.passages import FileContents, Passage
    from sentorder.mending.moves import Checked

FINDINGS_STATUS = 3

log = logging.getLogger(__name__)


def check(
    files: Annotated[
        list[Path] | None,
        Argument(metavar="FILE...", help="Files, or folders of Markdown; - is standard input."),
    ] = None,
    model: options.Model = None,
    units: options.Units = None,
    strict: Annotated[
        bool,
        Option("--strict", help=f"Exit with status {FINDINGS_STATUS} on any finding or skip."),
    ] = False,
    exit_code: Annotated[
        bool, Option("--exit-code", help=f"Exit with status {FINDINGS_STATUS} on any finding.")
    ] = False,
    threshold: Annotated[
        float | None,
        Option(
            min=0,
            max=1,
            metavar="SCORE",
            help="Flag a passage whose moves score above this. Lower finds more, and errs more.",
        ),
    ] = None,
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
    any_language: options.AnyLanguage = False,
    device: options.Device = "auto",
) -> None:
    """Point out units that seem out of place, and say where they would go.

    It believes that the author is mostly right, and changes no file. What it cannot check is
    named and skipped.

    \b
    Examples:
      sentorder check draft.md
      sentorder check docs --units paragraphs --strict
      sentorder check recipe.md --units items --diff --threshold 0.2
    """
    from sentorder.commands.rewriting import check_diff
    from sentorder.mending.files import FilesToCheck
    from sentorder.scoring.loading import languages_of
    from sentorder.support.progress import progress

    out = Output(output, as_json, report=DIFF if diff else None)
    reading = options.reading(
        language, kind=kind, layout=layout, units=units, column=column, encoding=encoding
    )
    gathered = FilesToCheck.of(files or [Path("-")], reading, languages_of(model, any_language))
    out.protect(model, *gathered.paths)
    for contents in gathered.files:
        check_diff(contents, diff, out.is_json)
    passages = [passage for contents in gathered.files for passage in contents.passages]
    doubted, truncated = 0, []
    with out.opened() as stream:
        results: Iterator[Checked] = iter(())
        if passages:
            orderer = load_orderer(model, device, rerank, language_model)
            results = orderer.check_each(
                [passage.sentences for passage in passages],
                gathered.constraints,
                contexts=[passage.context for passage in passages],
                threshold=threshold,
            )
        with progress("Checking", len(passages), "passages", leave=False) as bar:
            for contents in gathered.files:
                orders = []
                own = islice(results, len(contents.passages))
                for passage, found in zip(contents.passages, own, strict=True):
                    size = len(passage.sentences)
                    orders.append(found.moves[0].order(size) if found.moves else range(size))
                    if found.moves or out.is_json:
                        bar.clear()  # it may share a terminal with them
                    if out.is_json:
                        stream.write(json_line(finding(contents, passage, found)))
                    elif not diff:
                        stream.writelines(remarks(contents, passage, found))
                    doubted += bool(found.moves)
                    truncated += [passage.place] * bool(found.truncated)
                    bar.update()
                if diff:
                    bar.clear()
                    write_diff(stream, contents, orders, out)
    warn(truncated, TRUNCATED)
    log.info("Passages that seem out of order: %s of %s.", f"{doubted:,}", f"{len(passages):,}")
    gathered.log_omissions()
    if ((strict or exit_code) and doubted) or (strict and gathered.is_incomplete):
        raise Exit(FINDINGS_STATUS)
    if gathered.unread:
        raise Exit(1)


def write_diff(stream: TextIO, contents: "FileContents", orders: list[Any], output: Output) -> None:
    from sentorder.commands.rewriting import write_text
    from sentorder.inputs.editing import reordered

    if (text := reordered(contents, orders)) != contents.text:
        write_text(stream, contents, text, "diff", output)


def finding(contents: "FileContents", passage: "Passage", found: "Checked") -> dict[str, Any]:
    lines = passage.lines
    moves = [
        dict(zip(("sentence", "to"), passage.as_given([move.sentence, move.to]), strict=True))
        | {"probability": move.probability, "line": lines[move.sentence], "text": move.text}
        for move in found.moves
    ]
    place = {"file": str(contents.file), "id": passage.id, "line": lines[0]}
    truncated = passage.as_given(found.truncated)
    return place | {"coherence": found.coherence, "moves": moves, "truncated": truncated}


def remarks(contents: "FileContents", passage: "Passage", found: "Checked") -> Iterator[str]:
    for rank, move in enumerate(found.moves):
        yield f"{contents.file}:{passage.lines[move.sentence]}: {'or ' if rank else ''}{move}\n"
