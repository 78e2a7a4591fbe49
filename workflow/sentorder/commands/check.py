"""`sentorder check`: report the units of a draft that seem to be out of place."""

import logging
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, TextIO

from typer import Argument, Exit, Option

from sentorder.commands import options
from sentorder.commands.output import DIFF_REPORT, TRUNCATION_WARNING, Output, json_line, warn_at

if TYPE_CHECKING:
    from sentorder.mending.constraints import Constraints
    from sentorder.mending.files import CheckedFile, CheckedPassage
    from sentorder.mending.moves import Checked

FAILED_CHECK_STATUS = 3

log = logging.getLogger(__name__)


def check(
    files: Annotated[
        list[Path] | None,
        Argument(
            metavar="FILE...",
            help="The files to check, or folders to search for Markdown files. With - or no file, "
            "read standard input.",
        ),
    ] = None,
    model: options.Model = None,
    units: options.Units = None,
    strict: Annotated[
        bool,
        Option(
            "--strict",
            help=f"Exit with status {FAILED_CHECK_STATUS} if there is a suggestion, or if a "
            "passage or a text file was skipped.",
        ),
    ] = False,
    exit_code: Annotated[
        bool,
        Option(
            "--exit-code", help=f"Exit with status {FAILED_CHECK_STATUS} if there is a suggestion."
        ),
    ] = False,
    threshold: Annotated[
        float | None,
        Option(
            min=0,
            max=1,
            metavar="SCORE",
            help="Flag a passage when the scores of its moves add up to more than this. A lower "
            "value finds more problems, and raises more false alarms. By default, the model's own "
            "threshold, about 0.5.",
        ),
    ] = None,
    cache: Annotated[
        bool,
        Option(
            help="Reuse the results for passages that have not changed since an earlier run. The "
            "cache holds hashes and scores, but no text."
        ),
    ] = True,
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
    """Find misplaced sentences, and suggest where to move them.

    It assumes that the text is mostly in the right order, and looks for one misplaced unit (a
    sentence, paragraph or list item) in each passage. Each suggestion has a score from 0 to 1. Your
    files are not changed. Anything that cannot be checked is reported and skipped.

    \b
    Examples:
      sentorder check draft.md
      sentorder check docs --units paragraphs --strict
      sentorder check recipe.md --units items --diff --threshold 0.2
    """
    from sentorder.commands.rewriting import require_diffable
    from sentorder.mending.files import CheckedFile, FilesToCheck
    from sentorder.scoring.loading import model_languages
    from sentorder.support.progress import progress_bar

    def load_and_check(
        documents: list[list[str]], constraints: list["Constraints"], contexts: list[str]
    ) -> Iterator["Checked"]:
        orderer = options.load_orderer(model, device, rerank, language_model, thorough)
        return orderer.check_each(documents, constraints, contexts=contexts, threshold=threshold)

    def check_changed(
        documents: list[list[str]], constraints: list["Constraints"], contexts: list[str]
    ) -> Iterator["Checked"]:
        from sentorder.mending.cache import check_with_cache
        from sentorder.orderer.loading import identify_model

        rerank_with = options.rerank_argument(rerank, language_model)
        identity = identify_model(model, rerank_with, thorough)
        settings = {"model": identity, "device": device, "threshold": threshold}
        return check_with_cache(load_and_check, settings, documents, constraints, contexts)

    out = Output(output, as_json, report=DIFF_REPORT if diff else None)
    read_options = options.build_read_options(
        language, kind=kind, layout=layout, units=units, column=column, encoding=encoding
    )
    languages = model_languages(model, any_language)
    to_check = FilesToCheck.from_paths(files or [Path("-")], read_options, languages)
    out.refuse_overwriting(model, *to_check.paths)
    for contents in to_check.files:
        require_diffable(contents, diff, out.is_json)

    total = len(to_check.passages)
    with out.open_stream() as stream:
        results = to_check.check(check_changed if cache else load_and_check)
        with progress_bar("Checking", total, "passages", leave=False) as bar:
            for result in results:
                # The bar is cleared before printing, since it may share a terminal with the output.
                if isinstance(result, CheckedFile):
                    if diff:
                        bar.clear()
                        write_diff(stream, result, out)
                    continue
                if result.outcome.moves or out.is_json:
                    bar.clear()
                if out.is_json:
                    stream.write(json_line(passage_record(result)))
                elif not diff:
                    stream.writelines(suggestion_lines(result))
                bar.update()

    warn_at(to_check.truncated_places, TRUNCATION_WARNING)
    log.info("Passages that seem out of order: %s of %s.", f"{to_check.flagged:,}", f"{total:,}")
    to_check.log_unchecked()
    if ((strict or exit_code) and to_check.flagged) or (strict and to_check.is_incomplete):
        raise Exit(FAILED_CHECK_STATUS)
    if to_check.unreadable:
        raise Exit(1)


def write_diff(stream: TextIO, result: "CheckedFile", output: Output) -> None:
    """Write the diff that applies each passage's best suggestion, if that changes the file."""
    from sentorder.commands.rewriting import write_edited_text

    text = result.fixed_text()
    if text != result.contents.text:
        write_edited_text(stream, result.contents, text, "diff", output)


def passage_record(result: "CheckedPassage") -> dict[str, Any]:
    """Return the JSON record of one `Passage`. Its indices count the input's empty items too."""
    contents, passage, outcome = result
    lines = passage.lines
    moves = []
    for move in outcome.moves:
        sentence, to = passage.to_input_indices([move.sentence, move.to])
        moves.append(
            {
                "sentence": sentence,
                "to": to,
                "probability": move.probability,
                "line": lines[move.sentence],
                "text": move.text,
            }
        )
    return {
        "file": str(contents.file),
        "id": passage.id,
        "line": lines[0],
        "coherence": outcome.coherence,
        "moves": moves,
        "truncated": passage.to_input_indices(outcome.truncated),
    }


def suggestion_lines(result: "CheckedPassage") -> Iterator[str]:
    """Yield a `file:line: move ...` line for each suggestion, the best one first."""
    contents, passage, outcome = result
    for rank, move in enumerate(outcome.moves):
        prefix = "or " if rank else ""
        yield f"{contents.file}:{passage.lines[move.sentence]}: {prefix}{move}\n"
