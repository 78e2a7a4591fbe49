"""The options that several commands share, and the functions that interpret them."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Option

from sentorder.support.errors import InputError

if TYPE_CHECKING:
    from sentorder.inputs.file import ReadOptions
    from sentorder.orderer.orderer import Orderer

Model = Annotated[
    str | None,
    Option(
        "--model",
        "-m",
        metavar="FOLDER",
        help="The ordering model: a folder written by `sentorder train`, or owner/name on the "
        "Hugging Face hub. By default, the ready model that comes with sentorder.",
    ),
]
AnyLanguage = Annotated[
    bool,
    Option(
        "--any-language",
        help="Accept text in a language that the model was not trained on.",
    ),
]
Rerank = Annotated[
    bool | None,
    Option(
        "--rerank/--no-rerank",
        help="Use a language model to choose among the best candidates. This is more accurate, but "
        "slower. The default depends on the model, and is on for the ready model.",
        show_default=False,
    ),
]
Thorough = Annotated[
    bool,
    Option(
        "--thorough",
        help="Have a larger language model reread the best candidates wherever the model is "
        "unsure. This is more accurate, but several times slower, and downloads 3.4 GB once.",
    ),
]
LanguageModel = Annotated[
    str | None,
    Option(
        metavar="NAME",
        help="Rerank with this causal language model: a Hugging Face name or a local folder.",
    ),
]
Output = Annotated[
    Path | None,
    Option(
        "--output",
        "-o",
        metavar="FILE",
        help="Write to this file instead of standard output, and only if the run succeeds. The "
        "suffix .jsonl, .json, .csv, .tsv or .parquet selects that format.",
    ),
]
Json = Annotated[bool, Option("--json", help="Print the results as JSON, one object per line.")]
Encoding = Annotated[
    str | None,
    Option(
        metavar="NAME",
        help="The character encoding of the input. UTF-8, UTF-16 and Windows-1252 are detected "
        "without it.",
    ),
]
Language = Annotated[
    str,
    Option(
        metavar="CODE",
        help="The language whose rules split prose into sentences, such as en, de or zh.",
    ),
]
Device = Annotated[
    Literal["auto", "cpu", "cuda", "mps"],
    Option(help="The device that runs the model."),
]
Kind = Annotated[
    Literal["text", "markdown", "jsonl", "csv", "parquet"] | None,
    Option(
        "--format",
        help="The format of the input. By default, it is detected from the suffix or the content.",
    ),
]
Column = Annotated[
    str | None, Option(metavar="NAME", help="The table column or JSON key that holds the text.")
]
Answer = Annotated[
    str | None,
    Option(
        metavar="NAME",
        help="If the sentences of a table are shuffled, the column that gives their correct order, "
        "as indices from first to last. Use `none` if they are already in order.",
    ),
]
Units = Annotated[
    Literal["sentences", "paragraphs", "items"] | None,
    Option(
        help="The units to work on in Markdown or prose: sentences within their paragraph, "
        "paragraphs within their section, or items within their list. Everything else is left "
        "unchanged."
    ),
]
Diff = Annotated[bool, Option("--diff", help="Print only the changes, as a unified diff.")]
Layout = Annotated[
    Literal["sentences", "paragraphs", "lines"] | None,
    Option(
        help="How a plain text file is laid out. sentences: one sentence per line, with blank "
        "lines between documents. paragraphs: each paragraph of prose is a document. lines: each "
        "line of prose is a document. By default, the layout is detected."
    ),
]


def build_read_options(language: str, **options: Any) -> "ReadOptions":
    """Return the read options for these flags. An unknown language code is an error."""
    from sentorder.inputs.file import ReadOptions
    from sentorder.text.sentences import parse_language_code

    return ReadOptions(language=parse_language_code(language), **options)


def rerank_argument(rerank: bool | None, language_model: str | None) -> bool | str | None:
    """Combine `--rerank` and `--language-model` into the `rerank` argument of `Orderer.load`."""
    if language_model and rerank is False:
        raise InputError("--language-model cannot be used with --no-rerank. Drop one.")
    return language_model or rerank


def load_orderer(
    model: str | None,
    device: str,
    rerank: bool | None,
    language_model: str | None,
    thorough: bool = False,
) -> "Orderer":
    """Load the model that these flags select.

    It accepts any language, because the command has already checked the language of the text.
    """
    from sentorder.orderer.orderer import Orderer

    rerank_with = rerank_argument(rerank, language_model)
    return Orderer.load(
        model, device=device, rerank=rerank_with, any_language=True, thorough=thorough
    )
