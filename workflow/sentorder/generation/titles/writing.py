"""`sentorder.title`: load a title model or a phrase model, and write titles for texts.

A title model (`TitleModel`) is the randomized decoding paper's, and may join any words of the text.
`sentorder train` makes one. A phrase model (`PhraseModel`) shortens one sentence of the text. The
two default models, for articles and for sections, are phrase models.
"""

import logging
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from sentorder.decoding.result import Result
from sentorder.decoding.select import select
from sentorder.generation.settings import ARTICLES_MODEL, SECTIONS_MODEL
from sentorder.generation.titles.body import Body
from sentorder.generation.titles.model import MODEL_FILE, TitleModel
from sentorder.generation.titles.phrase_model import PHRASES_FILE, PhraseModel
from sentorder.generation.titles.prose import capitalize_title, prose_or_original
from sentorder.generation.titles.texts import read_title_inputs
from sentorder.inputs.file import UserFile
from sentorder.models.hub import fetch_models
from sentorder.models.ready import READY_FOLDER, READY_NAME
from sentorder.reranking.language import load_language_model
from sentorder.reranking.settings import DEFAULT_LANGUAGE_MODEL
from sentorder.support.errors import InputError
from sentorder.support.limits import check_output_length
from sentorder.text.languages import ENGLISH, require_language

MAX_VERTICES = 100  # the candidate words in a title model's graph
TIME_LIMIT_SECONDS = 10.0

# From a text and an optional length to its title and the path behind that title.
TitleWriter = Callable[[str, int | None], tuple[str, Result]]

log = logging.getLogger(__name__)


class Title(NamedTuple):
    """A generated title, with the name of the file, record or section that it is for."""

    source: str
    title: str
    optimal: bool  # it is proved to be the graph's best path of its length


def title(
    text: str,
    length: int | None = None,
    *,
    model: str | Path | None = None,
    sections: bool = False,
    rerank: bool | str | None = None,
    device: str = "auto",
    any_language: bool = False,
) -> str:
    """Return a title made of the text's own words, as `sentorder title` prints it.

    `length` is the number of content words, and by default the model chooses it. With `sections`,
    the text is read as Markdown, and the result has one line for the title of each section.

    `model` is the folder of a model trained on titles. The default models are for English, and
    refuse other languages unless `any_language` is true.

    `rerank` says whether a language model chooses among the best candidates: True, False, or the
    name of a language model to use. By default one does, except with a model from
    `sentorder train`. `device` is where the language model runs.
    """
    texts = read_title_inputs(UserFile.from_text(text, "the text"), sections)
    results = generate_titles(texts, length, model, sections, rerank, device, any_language)
    return "\n".join(result.title for result in results)


def generate_titles(
    texts: list[tuple[str, str]],
    length: int | None,
    model: str | Path | None,
    sections: bool,
    rerank: bool | str | None,
    device: str,
    any_language: bool,
) -> Iterator[Title]:
    """Yield a title for each (source name, text) pair. The other arguments are those of `title`."""
    check_output_length(length)
    folder = Path(model or READY_FOLDER)
    if uses_default_title_model(folder) and not any_language:
        for source, text in texts:
            require_language(text.split("\n"), source, ENGLISH)
    write_title = load_title_writer(folder, sections, rerank, device)
    for source, text in texts:
        title_text, result = write_title(text, length)
        if length and len(result.order) < length:
            log.warning("Warning: %s has too few words for a title of that length.", source)
        yield Title(source, title_text, result.optimal)


def uses_default_title_model(folder: Path) -> bool:
    """Return whether `folder` selects the default phrase models, which the package ships.

    The ready model's folder or name does, unless a title or phrase model is stored at that path.
    """
    has_model_file = (folder / MODEL_FILE).is_file() or (folder / PHRASES_FILE).is_file()
    return not has_model_file and folder in (READY_FOLDER, Path(READY_NAME))


def decode_title(text: str, model: TitleModel, length: int | None) -> tuple[str, Result]:
    """Return the title that is the best path in a title model's graph of words, and that path.

    The path has `length` content words, or the model's default number if that is None. It is
    shorter if the text has too few.
    """
    body = Body(prose_or_original(text))
    graph = model.scores(body, MAX_VERTICES).graph(model.mix)
    k = min(length or model.default_length, graph.max_length)
    result = select(k=k, time_limit=TIME_LIMIT_SECONDS, **graph.weights)
    return capitalize_title(graph.path_text(result.order)), result


def load_title_writer(
    folder: Path, for_sections: bool, rerank: bool | str | None, device: str
) -> TitleWriter:
    """Load the model in `folder`, and return a function that writes a title with it.

    There are three cases, and any other folder raises `InputError`:

    - It holds a title model, which is decoded as in the paper. With reranking, its stem selector
      and default length are instead put into the default phrase model for sections.
    - It holds a phrase model, which is used as it is.
    - It names the ready model. The default phrase model is used: the one for sections if
      `for_sections` is true, and otherwise the one for articles.

    `rerank` is True, False or the name of a language model, which is downloaded if necessary. None
    means False for a title model, and True for a phrase model.
    """
    if (folder / MODEL_FILE).is_file():
        title_model = TitleModel.load(folder)
        if not rerank:
            return lambda text, length: decode_title(text, title_model, length)
        phrase_model = replace(
            PhraseModel.load(SECTIONS_MODEL),
            selector=title_model.selector,
            default_length=title_model.default_length,
        )
    elif (folder / PHRASES_FILE).is_file():
        phrase_model = PhraseModel.load(folder)
    elif uses_default_title_model(folder):
        phrase_model = PhraseModel.load(SECTIONS_MODEL if for_sections else ARTICLES_MODEL)
    else:
        raise InputError(
            f"{folder} is not a title model: it has no {MODEL_FILE}. "
            "Make one with `sentorder train MARKDOWN_FOLDER --out FOLDER`."
        )
    language_model = None
    if rerank is not False:
        model_name = rerank if isinstance(rerank, str) else DEFAULT_LANGUAGE_MODEL
        fetch_models([model_name], ". With --no-rerank, no language model is needed")
        language_model = load_language_model(model_name, device=device)

    def write_title(text: str, length: int | None) -> tuple[str, Result]:
        candidate = phrase_model.best_title(text, length, language_model)
        return candidate.text, candidate.result

    return write_title
