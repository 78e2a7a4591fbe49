"""The options that several commands share."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Option

from sentorder.support.errors import InputError

if TYPE_CHECKING:
    from sentorder.inputs.file import ReadOptions

Model = Annotated[
    str | None,
    Option(
        "--model",
        "-m",
        metavar="FOLDER",
        help="A model folder or a hub name. By default, the ready model.",
    ),
]
AnyLanguage = Annotated[
    bool, Option("--any-language", help="Accept text in a language that the model has not learnt.")
]
Rerank = Annotated[
    bool | None,
    Option(
        "--rerank/--no-rerank",
        help="Let a language model choose among the best orders: better, and slower. By default, "
        "as the model's card says.",
        show_default=False,
    ),
]
LanguageModel = Annotated[
    str | None, Option(metavar="NAME", help="Rerank with this causal language model, or folder.")
]
Output = Annotated[
    Path | None,
    Option(
        "--output",
        "-o",
        metavar="FILE",
        help="Write here, and only if all goes well. A suffix such as .jsonl or .csv is obeyed.",
    ),
]
Json = Annotated[bool, Option("--json", help="Print JSON, an object a line.")]
Encoding = Annotated[
    str | None,
    Option(metavar="NAME", help="The text's encoding, if not UTF-8, UTF-16 or Windows-1252."),
]
Language = Annotated[
    str, Option(metavar="CODE", help="For splitting prose into sentences, such as en, de or zh.")
]
Device = Annotated[Literal["auto", "cpu", "cuda", "mps"], Option(help="Where the model runs.")]
Kind = Annotated[
    Literal["text", "markdown", "jsonl", "csv", "parquet"] | None,
    Option("--format", help="The kind of file, if its suffix and content mislead."),
]
Column = Annotated[
    str | None, Option(metavar="NAME", help="The column or key that holds the text.")
]
Answer = Annotated[
    str | None,
    Option(metavar="NAME", help="The column that lists the sentences from first to last, or none."),
]
Units = Annotated[
    Literal["sentences", "paragraphs", "items"] | None,
    Option(
        help="What moves in Markdown or prose: sentences in their paragraph, paragraphs in their "
        "section, or items in their list. All else is kept, byte for byte."
    ),
]
Diff = Annotated[bool, Option("--diff", help="Print the change, as a unified diff.")]
Layout = Annotated[
    Literal["sentences", "paragraphs", "lines"] | None,
    Option(
        help="Of a text file: a sentence a line, or prose in paragraphs, both with blank lines "
        "between documents; or prose with a document a line."
    ),
]


def reading(language: str, **options: Any) -> "ReadOptions":
    from sentorder.inputs.file import ReadOptions
    from sentorder.text.sentences import known_language

    return ReadOptions(language=known_language(language), **options)


def reranking(is_wanted: bool | None, language_model: str | None) -> bool | str | None:
    """Return `Orderer.load`'s `rerank`."""
    if language_model and is_wanted is False:
        raise InputError("--language-model asks for what --no-rerank forbids. Drop one.")
    return language_model or is_wanted
