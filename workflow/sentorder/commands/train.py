"""`sentorder train`: train an ordering model or a title model on the user's documents."""

from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Argument, Context, Option

from sentorder.commands import options
from sentorder.commands.output import Output, json_line
from sentorder.models.ready import READY_SCORER
from sentorder.support.errors import InputError

ORDERING_ONLY_PARAMETERS = {
    "dev",
    "test",
    "scorer",
    "encoder",
    "start_from",
    "judge",
    "epochs",
    "max_steps",
    "learning_rate",
    "layout",
    "column",
    "answer",
}


def train(
    context: Context,
    corpus: Annotated[
        Path,
        Argument(
            metavar="CORPUS",
            help="For an ordering model, a file of correctly ordered documents: text, Markdown or "
            "a table, or - for standard input. For a title model, a folder of Markdown files.",
        ),
    ],
    out: Annotated[Path, Option(metavar="FOLDER", help="The folder to save the model in.")],
    task: Annotated[
        Literal["ordering", "titles"] | None,
        Option(
            help="The kind of model to train. By default, ordering if CORPUS is a file, and titles "
            "if it is a folder."
        ),
    ] = None,
    dev: Annotated[
        Path | None,
        Option(
            metavar="FILE",
            help="Validation documents, used to choose the best checkpoint. By default, a tenth "
            "of CORPUS is held out.",
        ),
    ] = None,
    test: Annotated[
        Path | None,
        Option(
            metavar="FILE",
            help="Test documents, used to measure the finished model. By default, a tenth of "
            "CORPUS is held out.",
        ),
    ] = None,
    scorer: Annotated[
        str,
        Option(
            metavar="NAME",
            help="The model's architecture. set reads a whole document at once, and is faster and "
            "more accurate. pair reads two sentences at a time, as in the BerTSP paper.",
        ),
    ] = READY_SCORER,
    encoder: Annotated[
        str | None,
        Option(
            metavar="NAME",
            help="Start from this pretrained encoder instead of the ready model: a Hugging Face "
            "name or a local folder.",
        ),
    ] = None,
    epochs: Annotated[
        int, Option(min=1, help="The number of passes over the training documents.")
    ] = 3,
    max_steps: Annotated[int | None, Option(min=1, help="Stop after this many batches.")] = None,
    learning_rate: Annotated[
        float, Option(min=1e-9, max=1, help="The optimizer's learning rate.")
    ] = 1e-4,
    seed: Annotated[
        int,
        Option(min=0, max=2**31 - 1, help="The random seed for splitting CORPUS and for training."),
    ] = 42,
    min_words: Annotated[
        int, Option(min=10, help="For a title model, skip sections with fewer words than this.")
    ] = 50,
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
        Option(
            metavar="FOLDER",
            help="Fine-tune this model, which must use the set scorer. By default, the ready model "
            "that comes with sentorder.",
        ),
    ] = None,
    judge: Annotated[
        bool,
        Option(
            "--judge",
            help="Also fine-tune the language model that reranks the orders. This takes about a "
            "second per document on a CPU with bf16, and longer without.",
        ),
    ] = False,
) -> None:
    """Train an ordering model or a title model on your own documents.

    By default, it fine-tunes the ready model. Pass the result to other commands with --model.

    The layout of a text file is detected and reported, unless you give --layout. If training is
    interrupted, run the same command again to resume from the last checkpoint. An existing model in
    FOLDER is replaced only when training has finished.

    \b
    Examples:
      sentorder train corpus.txt --out model
      sentorder train stories.csv --column story --epochs 2 --out model
      sentorder train notes/ --out title-model
    """
    from sentorder.evaluation.metrics import evaluate
    from sentorder.orderer.training import train_orderer, train_titles

    if task is None:
        task = "titles" if corpus.is_dir() else "ordering"
    if task == "titles":
        refuse_ordering_flags(context)
        card = train_titles(corpus, out, min_words, seed, encoding)
        summary = f"Trained on {card['sections']:,} sections."
    else:
        paths = {"train": corpus, "dev": dev, "test": test}
        files = {split: path for split, path in paths.items() if path}
        read_options = options.build_read_options(
            language, kind=kind, layout=layout, column=column, answer=answer, encoding=encoding
        )
        settings: dict[str, Any] = {
            "epochs": epochs,
            "max_steps": max_steps,
            "learning_rate": learning_rate,
            "seed": seed,
        }
        card = train_orderer(
            files, read_options, out, scorer, settings, evaluate, encoder, start_from, device, judge
        )
        summary = (
            "On {documents:,} test documents, Kendall's tau is {tau:.3f} (a random order scores "
            "0), and {pmr:.1f}% are ordered exactly right."
        ).format(**card["test"])
    with Output().open_stream() as stream:
        stream.write(json_line(card) if as_json else f"{summary} The model is in {out}.\n")


def refuse_ordering_flags(context: Context) -> None:
    """Raise an error if a flag that only an ordering model uses differs from its default."""
    flags = []
    for parameter in context.command.params:
        name = parameter.name or ""
        if name in ORDERING_ONLY_PARAMETERS and context.params[name] != parameter.default:
            flags.append(parameter.opts[0])
    if flags:
        raise InputError(
            f"A title model has no use for {' and '.join(flags)}. Drop that or, to train an "
            "ordering model, give a file of documents."
        )
