"""The score stage of titles: a graph for each test section, with its baseline and its ceiling."""

from pathlib import Path

import numpy as np

from sentorder.corpora.records import Source, read_sources
from sentorder.generation.graphs import Case, write_cases
from sentorder.generation.titles.body import Body
from sentorder.generation.titles.model import TitleModel
from sentorder.generation.words import FUNCTION_WORDS, content_words, stem, words


def write_graphs(
    out: Path, sections: Path, model: Path, max_vertices: int | None, max_k: int | None
) -> None:
    loaded = TitleModel.load(model)
    cases = (case_of(section, loaded, max_vertices, max_k) for section in read_sources(sections))
    write_cases(out / "graphs.parquet", cases)


def case_of(
    section: Source, model: TitleModel, max_vertices: int | None, max_k: int | None
) -> Case:
    body, title = Body(section.texts[0]), section.references[0]
    graph = model.scores(body, max_vertices).graph(model.mix)
    longest = min(graph.longest, max_k or graph.longest)
    k = min(max(1, len(content_words(title))), longest)
    baselines = {"tf_idf": top_words(body, model, k), "oracle": reachable_part(title, body)}
    return Case(section.id, graph, k, min(model.default_length, longest), [title], baselines)


def top_words(body: Body, model: TitleModel, k: int) -> str:
    """Return the k stems of highest TF-IDF, in the order of the text."""
    stems = list(body.stems.values())
    top = sorted(np.argsort(-model.selector.tf_idf(body), kind="stable")[:k])
    return " ".join(body.spelling(stems[i].forms.most_common(1)[0][0]) for i in top)


def reachable_part(title: str, body: Body) -> str:
    """Return the title without the words whose stem the text lacks."""
    return " ".join(w for w in words(title) if w in FUNCTION_WORDS or stem(w) in body.stems)
