"""`sentorder train`"""

from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Argument, Context, Option

from sentorder.commands import options
from sentorder.commands.output import Output, json_line
from sentorder.models.ready import READY_SCORER
from sentorder.support.errors import InputError

ORDERING_ONLY = {"dev", "test", "scorer", "encoder", "start_from", "judge", "epochs", "max_steps"}
ORDERING_ONLY |= {"learning_rate", "layout", "column", "answer"}


def train(
    context: Context,
    corpus: Annotated[
        Path,
        Argument(
            metavar="CORPUS",
            help="Documents in their right order, as text, Markdown or a table; - is "
            "standard input. Or a folder of Markdown, for a title model.",
        ),
    ],
    out: Annotated[Path, Option(metavar="FOLDER", help="The model folder to write.")],
    task: Annotated[
        Literal["ordering", "titles"] | None,
        Option(help="By default, titles for a folder and ordering for a file."),
    ] = None,
    dev: Annotated[
        Path | None, Option(metavar="FILE", help="For choosing weights; else a tenth of CORPUS.")
    ] = None,
    test: Annotated[
        Path | None, Option(metavar="FILE", help="For the card's metrics; else a tenth of CORPUS.")
    ] = None,
    scorer: Annotated[
        str, Option(metavar="NAME", help="set is faster and better; pair is BerTSP's.")
    ] = READY_SCORER,
    encoder: Annotated[
        str | None,
        Option(metavar="NAME", help="Start afresh, from a Hugging Face encoder or its folder."),
    ] = None,
    epochs: Annotated[int, Option(min=1)] = 3,
    max_steps: Annotated[int | None, Option(min=1, help="Stop after this many batches.")] = None,
    learning_rate: Annotated[float, Option(min=1e-9, max=1)] = 1e-4,
    seed: Annotated[int, Option(min=0, max=2**31 - 1)] = 42,
    min_words: Annotated[int, Option(min=10, help="Titles: skip shorter sections.")] = 50,
    layout: options.Layout = None,
    column: options.Column = None,
    answer: options.Answer = None,
    kind: options.Kind = None,
    encoding: options.Encoding = None,
    as_json: options.Json = False,
    language: options.Language = "en",
    device: options.Device = "auto",
    start_from: Annotated[
        str | None,
        Option(metavar="FOLDER", help="A set model to train further. By default, general."),
    ] = None,
    judge: Annotated[
        bool, Option("--judge", help="Train the reranker's judge too: a second or so a document.")
    ] = False,
) -> None:
    """Train a model on your own documents.

    The layout of a text file is recognised and named, unless --layout gives it. A run that is
    interrupted goes on from its checkpoint, and a model in FOLDER is replaced only at the end.

    \b
    Examples:
      sentorder train corpus.txt --out model
      sentorder train stories.csv --column story --epochs 2 --out model
      sentorder train notes/ --out title-model
    """
    from sentorder.evaluation.metrics import evaluate
    from sentorder.orderer.training import train_orderer, train_titles

    if (task or ("titles" if corpus.is_dir() else "ordering")) == "titles":
        unread = (each for each in context.command.params if each.name in ORDERING_ONLY)
        if flags := [f.opts[0] for f in unread if context.params[f.name or ""] != f.default]:
            raise InputError(
                f"A title model has no use for {' and '.join(flags)}. Drop that or, for a model "
                "that orders, give a file of documents."
            )
        card = train_titles(corpus, out, min_words, seed, encoding)
        summary = f"Fitted on {card['sections']:,} sections."
    else:
        files = {"train": corpus, "dev": dev, "test": test}
        reading = options.reading(
            language, kind=kind, layout=layout, column=column, answer=answer, encoding=encoding
        )
        settings: dict[str, Any] = {"epochs": epochs, "max_steps": max_steps}
        settings |= {"learning_rate": learning_rate, "seed": seed}
        given = {split: path for split, path in files.items() if path}
        card = train_orderer(
            given, reading, out, scorer, settings, evaluate, encoder, start_from, device, judge
        )
        summary = (
            "On {documents:,} test documents: tau {tau:.3f}, where chance is 0, and "
            "{pmr:.1f}% exactly right."
        ).format(**card["test"])
    with Output().opened() as stream:
        stream.write(json_line(card) if as_json else f"{summary} The model is in {out}.\n")
