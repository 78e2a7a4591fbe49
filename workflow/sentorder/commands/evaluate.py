"""`sentorder evaluate`: measure predicted orders, a file of scores, or a model."""

import logging
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Argument, Option

from sentorder.commands import options
from sentorder.commands.output import Output, json_line
from sentorder.models.ready import READY_NAME
from sentorder.support.errors import InputError

if TYPE_CHECKING:
    from sentorder.evaluation.external.findings import Findings

METRIC_COLUMNS = ("documents", "pmr", "acc", "tau", "rouge_s", "lcs", "first", "last")

log = logging.getLogger(__name__)


def evaluate(
    files: Annotated[
        list[Path],
        Argument(
            metavar="FILE...",
            help="One of: predicted orders, in one file or in several to compare with the first; "
            "pairwise scores, such as test_results*.tsv or the folder that holds them; or "
            "correctly ordered documents to test a model on.",
        ),
    ],
    gold: Annotated[
        Path | None,
        Option(
            metavar="FILE",
            help="The correct orders, if the file of predictions does not include them.",
        ),
    ] = None,
    model: options.Model = None,
    repair: Annotated[
        bool,
        Option(
            "--repair",
            help="Accept a chat model's replies, and other predictions that are not permutations: "
            "drop repeated and unknown indices, and append the missing ones in the reverse of "
            "their correct order.",
        ),
    ] = False,
    decoder: Annotated[
        list[str] | None,
        Option(
            metavar="NAME",
            help="The decoder that turns scores into orders: toposort, approx, atsp, ensemble, "
            "lop or joint. May be repeated. By default, all that apply.",
        ),
    ] = None,
    indexing: Annotated[
        Literal["correct", "shuffled", "reverse"] | None,
        Option(
            help="For scores or a model, show only the results for input in this order. By "
            "default, all three are shown."
        ),
    ] = None,
    subset: Annotated[
        Literal["all", "cyclic", "acyclic", "non_cyclic", "long"],
        Option(
            help="For scores, the documents to include. cyclic: those whose pairwise scores "
            "contradict each other. acyclic or non_cyclic: the rest. long: those with more than "
            "10 sentences."
        ),
    ] = "all",
    exact_up_to: Annotated[
        int,
        Option(
            min=0,
            help="The ensemble decoder uses atsp for documents of up to this many sentences, and "
            "approx for longer ones.",
        ),
    ] = 10,
    seed: Annotated[
        int, Option(min=0, max=2**31 - 1, help="The random seed for shuffling the sentences.")
    ] = 42,
    output: options.Output = None,
    as_json: options.Json = False,
    layout: options.Layout = None,
    column: options.Column = None,
    answer: options.Answer = None,
    kind: options.Kind = None,
    encoding: options.Encoding = None,
    language: options.Language = "en",
    any_language: options.AnyLanguage = False,
    device: options.Device = "auto",
    thorough: options.Thorough = False,
    rerank: options.Rerank = None,
    language_model: options.LanguageModel = None,
) -> None:
    """Measure the accuracy of predictions, scores or a model.

    It prints the percentage of documents that are ordered exactly right (pmr), the percentage of
    sentences in the right position (acc), Kendall's tau and other metrics. It also reports how much
    the result depends on the order in which the sentences were given.

    \b
    Examples:
      sentorder evaluate predictions.txt --gold test.jsonl
      sentorder evaluate baseline.txt mine.txt --gold test.jsonl
      sentorder evaluate scores.jsonl
      sentorder evaluate test_results.tsv --decoder toposort --subset cyclic
      sentorder evaluate test.jsonl --model model
    """
    from sentorder.evaluation.external import order_files, pair_scores
    from sentorder.evaluation.settings import DecodeSettings
    from sentorder.inputs.file import UserFile
    from sentorder.inputs.gold import read_with_answers
    from sentorder.inputs.language import check_main_language
    from sentorder.inputs.orders import (
        holds_predictions,
        refuse_unparsed_predictions,
        require_predictions,
    )
    from sentorder.scoring.loading import model_languages

    read_options = options.build_read_options(
        language, layout=layout, column=column, encoding=encoding
    )
    # With --gold, --format describes the predictions and --answer describes the gold file.
    input_options = read_options.model_copy(
        update={"kind": kind, "answer": None if gold else answer}
    )
    inputs = [UserFile(path, input_options) for file in files for path in expand_folder(file)]
    out = Output(output, as_json)
    out.refuse_overwriting(gold, model, *(file.path for file in inputs))
    with out.open_stream() as stream:
        if not gold and pair_scores.holds_scores(inputs[0]):
            refuse_flags(
                "scores",
                model=model,
                repair=repair,
                rerank=rerank or language_model,
                thorough=thorough,
            )
            settings = DecodeSettings(exact_up_to=exact_up_to, seed=seed)
            findings = pair_scores.evaluate_scores(inputs, decoder, subset, settings)
        elif gold or len(inputs) > 1 or (not model and holds_predictions(inputs[0], repair)):
            refuse_flags(
                "predictions",
                model=model,
                rerank=rerank or language_model,
                thorough=thorough,
                decoder=decoder,
                subset=subset != "all",
                indexing=indexing,
            )
            gold_options = read_options.model_copy(update={"answer": answer})
            gold_file = UserFile(gold, gold_options) if gold else None
            if len(inputs) > 1 and not gold:
                require_predictions(inputs, repair)
            findings = order_files.evaluate_orders(inputs, gold_file, repair)
        else:
            refuse_flags("a model", decoder=decoder, subset=subset != "all", repair=repair)
            documents = read_with_answers(inputs[0])
            for document in documents:
                document.check_limits()
            if not model:
                refuse_unparsed_predictions(documents)
                log.info("%s holds no predictions, so the ready model is run on it.", inputs[0])
            check_main_language(documents, inputs[0], model_languages(model, any_language))
            # This import is slow, so it waits until the input is known to be valid.
            from sentorder.evaluation.external.model import evaluate_model

            rerank_with = options.rerank_argument(rerank, language_model)
            findings = evaluate_model(
                documents, model or READY_NAME, seed, device, rerank_with, thorough
            )
        if indexing:
            findings.rows = [row for row in findings.rows if row["indexing"] == indexing]
        if out.is_json and not out.writes_json_unchanged:
            # A file of records has no place for the notes.
            stream.writelines(map(json_line, findings.rows))
            print(*findings.notes, sep="\n", file=sys.stderr)
        elif as_json:
            stream.write(json_line(findings.as_json()))
        else:
            stream.write(format_findings(findings))


def expand_folder(path: Path) -> list[Path]:
    """Return a folder's `test_results*.tsv` files, or just `path` if it is not a folder."""
    if not path.is_dir():
        return [path]
    score_files = sorted(path.glob("test_results*.tsv"))
    if not score_files:
        raise InputError(f"{path} has no test_results*.tsv file. Name a file instead.")
    return score_files


def refuse_flags(input_kind: str, **flags: Any) -> None:
    """Raise an error if any of these flags is set, since none applies to this kind of input."""
    for name, value in flags.items():
        if value:
            raise InputError(f"--{name} does not apply to {input_kind}. Leave it out.")


def format_findings(findings: "Findings") -> str:
    """Return the metrics as an aligned text table, followed by the notes."""
    columns = ["system", "indexing", *METRIC_COLUMNS]
    table = [columns]
    for row in findings.rows:
        table.append([format_value(name, row[name]) for name in columns])
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    lines = []
    for cells in table:
        padded = [
            text.rjust(width) if name in METRIC_COLUMNS else text.ljust(width)
            for name, text, width in zip(columns, cells, widths, strict=True)
        ]
        lines.append("  ".join(padded))
    return "\n".join([*lines, "", *findings.notes]) + "\n"


def format_value(column: str, value: Any) -> str:
    """Format one cell of the table: tau with four decimals, and percentages with two."""
    if not isinstance(value, float):
        return str(value)
    return format(value, ".4f" if column == "tau" else ".2f")
