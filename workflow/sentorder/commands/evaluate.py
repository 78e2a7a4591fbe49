"""`sentorder evaluate`"""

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

SHOWN = ("documents", "pmr", "acc", "tau", "rouge_s", "lcs", "first", "last")

log = logging.getLogger(__name__)


def evaluate(
    files: Annotated[
        list[Path],
        Argument(
            metavar="FILE...",
            help="Predictions; scores, such as test_results*.tsv; or gold documents for a model.",
        ),
    ],
    gold: Annotated[
        Path | None, Option(metavar="FILE", help="The right orders, if FILE lacks them.")
    ] = None,
    model: options.Model = None,
    repair: Annotated[
        bool,
        Option(
            "--repair", help="Drop repeated and unknown indices, and append missing ones backwards."
        ),
    ] = False,
    decoder: Annotated[
        list[str] | None,
        Option(
            metavar="NAME",
            help="Scores: toposort, approx, atsp, ensemble, lop or joint. All by default.",
        ),
    ] = None,
    indexing: Annotated[
        Literal["correct", "shuffled", "reverse"] | None,
        Option(help="Scores or model: show this numbering alone."),
    ] = None,
    subset: Annotated[
        Literal["all", "cyclic", "acyclic", "non_cyclic", "long"],
        Option(help="Scores: which documents count; long is over 10 sentences."),
    ] = "all",
    exact_up_to: Annotated[int, Option(min=0, help="Scores: the ensemble's threshold.")] = 10,
    seed: Annotated[int, Option(min=0, max=2**31 - 1)] = 42,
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
    rerank: options.Rerank = None,
    language_model: options.LanguageModel = None,
) -> None:
    """Measure predictions, a file of scores, or a model.

    It also says how much the result depends on the numbering of the sentences.

    \b
    Examples:
      sentorder evaluate predictions.txt --gold test.jsonl
      sentorder evaluate scores.jsonl
      sentorder evaluate test_results.tsv --decoder toposort --subset cyclic
      sentorder evaluate test.jsonl --model model
    """
    from sentorder.evaluation.external import orders, pair_scores
    from sentorder.evaluation.settings import DecodeSettings
    from sentorder.inputs.file import UserFile
    from sentorder.inputs.gold import read_with_answers
    from sentorder.inputs.language import require_mostly_known
    from sentorder.inputs.orders import holds_predictions, refuse_orders
    from sentorder.scoring.loading import languages_of

    reading = options.reading(language, layout=layout, column=column, encoding=encoding)
    # Beside --gold, --format describes the predictions and --answer the gold.
    own = reading.model_copy(update={"kind": kind, "answer": None if gold else answer})
    given = [UserFile(path, own) for file in files for path in expand(file)]
    out = Output(output, as_json)
    out.protect(gold, model, *(file.path for file in given))
    with out.opened() as stream:
        if not gold and pair_scores.holds_scores(given[0]):
            refuse("scores", model=model, repair=repair, rerank=rerank or language_model)
            settings = DecodeSettings(exact_up_to=exact_up_to, seed=seed)
            findings = pair_scores.evaluate_scores(given, decoder, subset, settings)
        elif len(given) > 1:
            raise InputError(f"{given[0]} is no test_results.tsv. Give one file, and --gold.")
        elif gold or (not model and holds_predictions(given[0], repair)):
            refuse(
                "predictions",
                model=model,
                rerank=rerank or language_model,
                decoder=decoder,
                subset=subset != "all",
                indexing=indexing,
            )
            for_gold = reading.model_copy(update={"answer": answer})
            truth = UserFile(gold, for_gold) if gold else None
            findings = orders.evaluate_orders(given[0], truth, repair)
        else:
            refuse("a model", decoder=decoder, subset=subset != "all", repair=repair)
            documents = read_with_answers(given[0])
            for document in documents:
                document.check_limits()
            if not model:
                refuse_orders(documents)
                log.info("%s holds no predictions, so the ready model is run on it.", given[0])
            require_mostly_known(documents, given[0], languages_of(model, any_language))
            from sentorder.evaluation.external.model import evaluate_model

            wanted = options.reranking(rerank, language_model)
            findings = evaluate_model(documents, model or READY_NAME, seed, device, wanted)
        findings.rows = [row for row in findings.rows if indexing in (None, row["indexing"])]
        if out.is_json and not out.keeps_json:
            stream.writelines(map(json_line, findings.rows))
            print(*findings.notes, sep="\n", file=sys.stderr)
        else:
            stream.write(json_line(findings.as_json()) if as_json else as_text(findings))


def expand(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    if not (found := sorted(path.glob("test_results*.tsv"))):
        raise InputError(f"{path} holds no test_results*.tsv. Name a file.")
    return found


def refuse(what: str, **given: Any) -> None:
    for name, value in given.items():
        if value:
            raise InputError(f"--{name} does not apply to {what}. Leave it out.")


def as_text(findings: "Findings") -> str:
    def cell(name: str, value: Any) -> str:
        return (
            format(value, ".4f" if name == "tau" else ".2f")
            if isinstance(value, float)
            else str(value)
        )

    columns = ("system", "indexing", *SHOWN)
    grid = [columns, *([cell(name, row[name]) for name in columns] for row in findings.rows)]
    widths = [max(map(len, column)) for column in zip(*grid, strict=True)]
    lines = [
        "  ".join(
            text.rjust(width) if name in SHOWN else text.ljust(width)
            for name, text, width in zip(columns, row, widths, strict=True)
        )
        for row in grid
    ]
    return "\n".join([*lines, "", *findings.notes]) + "\n"
