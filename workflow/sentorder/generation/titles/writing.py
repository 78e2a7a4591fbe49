"""A title for text that has none."""

import logging
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from sentorder.decoding.result import Result
from sentorder.decoding.select import select
from sentorder.generation.ready import ARTICLES, SECTIONS
from sentorder.generation.titles.body import Body
from sentorder.generation.titles.model import MODEL_FILE, TitleModel
from sentorder.generation.titles.phraser import PHRASES_FILE, Phraser
from sentorder.generation.titles.prose import capitalised, readable
from sentorder.generation.titles.texts import texts_of
from sentorder.inputs.file import UserFile
from sentorder.models.hub import fetch_all
from sentorder.models.ready import READY, READY_NAME
from sentorder.reranking.language.loading import load_language_model
from sentorder.reranking.settings import LANGUAGE_MODEL
from sentorder.support.errors import InputError
from sentorder.support.limits import check_wanted_length
from sentorder.text.languages import ENGLISH, require_language

VERTICES = 100
TIME_LIMIT = 10.0

log = logging.getLogger(__name__)


class Title(NamedTuple):
    source: str
    title: str
    optimal: bool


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
    """Return the title that `sentorder title` prints for this text, or each section's on a line."""
    texts = texts_of(UserFile.holding(text, "the text"), sections)
    found = titles(texts, length, model, sections, rerank, device, any_language)
    return "\n".join(each.title for each in found)


def titles(
    texts: list[tuple[str, str]],
    length: int | None,
    model: str | Path | None,
    sections: bool,
    rerank: bool | str | None,
    device: str,
    any_language: bool,
) -> Iterator[Title]:
    check_wanted_length(length)
    folder = Path(model or READY)
    if is_ready_model(folder) and not any_language:
        for source, text in texts:
            require_language(text.split("\n"), source, ENGLISH)
    write = title_writer(folder, sections, rerank, device)
    for source, text in texts:
        written, result = write(text, length)
        if length and len(result.order) < length:
            log.warning("Warning: %s has too few words for a title of that length.", source)
        yield Title(source, written, result.optimal)


def is_ready_model(folder: Path) -> bool:
    is_own = (folder / MODEL_FILE).is_file() or (folder / PHRASES_FILE).is_file()
    return not is_own and folder in (READY, Path(READY_NAME))


def write_title(text: str, model: TitleModel, length: int | None) -> tuple[str, Result]:
    graph = model.scores(Body(readable(text)), VERTICES).graph(model.mix)
    k = min(length or model.default_length, graph.longest)
    result = select(k=k, time_limit=TIME_LIMIT, **graph.weights)
    return capitalised(graph.text(result.order)), result


def title_writer(
    folder: Path, for_sections: bool, rerank: bool | str | None, device: str
) -> Callable[[str, int | None], tuple[str, Result]]:
    """A model of the slides' kind writes as the slides do. To rerank, it lends its vocabulary."""
    if (folder / MODEL_FILE).is_file():
        own = TitleModel.load(folder)
        if not rerank:
            return lambda text, length: write_title(text, own, length)
        phraser = replace(
            Phraser.load(SECTIONS), selector=own.selector, default_length=own.default_length
        )
    elif (folder / PHRASES_FILE).is_file():
        phraser = Phraser.load(folder)
    elif is_ready_model(folder):
        phraser = Phraser.load(SECTIONS if for_sections else ARTICLES)
    else:
        raise InputError(
            f"{folder} is no title model: it has no {MODEL_FILE}. "
            "Make one with `sentorder train MARKDOWN_FOLDER --out FOLDER`."
        )
    reader = None
    if rerank is not False:
        source = rerank if isinstance(rerank, str) else LANGUAGE_MODEL
        fetch_all([source], ". With --no-rerank, no language model is needed")
        reader = load_language_model(source, device=device)
    return lambda text, length: phraser.title(text, length, reader)[:2]
