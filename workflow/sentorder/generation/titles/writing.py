"""A title for text that has none."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from sentorder.decoding.result import Result
from sentorder.decoding.select import select
from sentorder.errors import InputError
from sentorder.generation.ready import ARTICLES, SECTIONS
from sentorder.generation.titles.body import Body
from sentorder.generation.titles.model import MODEL_FILE, TitleModel
from sentorder.generation.titles.phraser import PHRASES_FILE, Phraser
from sentorder.generation.titles.prose import capitalised, prose_of, readable
from sentorder.generation.words import content_words
from sentorder.reranking.settings import LANGUAGE_MODEL
from sentorder.scoring.hub import fetch_all
from sentorder.scoring.language.loading import load_language_model
from sentorder.scoring.ready import READY, READY_NAME

VERTICES = 100
TIME_LIMIT = 10.0


def has_prose(text: str) -> bool:
    return bool(content_words(prose_of(text)))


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
    elif folder in (READY, Path(READY_NAME)):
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
