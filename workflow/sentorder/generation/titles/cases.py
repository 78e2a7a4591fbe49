"""The score stage of titles: build a graph and baselines for each test section."""

from pathlib import Path

import numpy as np

from sentorder.corpora.sources import Source, read_sources
from sentorder.generation.graphs import Case, write_cases
from sentorder.generation.titles.body import Body
from sentorder.generation.titles.model import TitleModel
from sentorder.generation.words import FUNCTION_WORDS, content_words, stem, words


def write_graphs(
    out: Path, sections_file: Path, model_folder: Path, max_vertices: int | None, max_k: int | None
) -> None:
    """Write a test case for each section to `graphs.parquet`."""
    model = TitleModel.load(model_folder)
    sources = read_sources(sections_file)
    cases = (build_case(section, model, max_vertices, max_k) for section in sources)
    write_cases(out / "graphs.parquet", cases)


def build_case(
    section: Source, model: TitleModel, max_vertices: int | None, max_k: int | None
) -> Case:
    """Return a section's graph, with a TF-IDF baseline and an oracle title.

    The length k is the number of content words in the reference title, up to `max_k`. The graph
    does not depend on the reference.
    """
    body = Body(section.texts[0])
    reference = section.references[0]
    graph = model.scores(body, max_vertices).graph(model.mix)
    max_length = min(graph.max_length, max_k or graph.max_length)
    k = min(max(1, len(content_words(reference))), max_length)
    default_k = min(model.default_length, max_length)
    baselines = {"tf_idf": tf_idf_title(body, model, k), "oracle": oracle_title(reference, body)}
    return Case(section.id, graph, k, default_k, [reference], baselines)


def tf_idf_title(body: Body, model: TitleModel, k: int) -> str:
    """Return the words of the k stems with the highest TF-IDF, in the order of the text."""
    statistics = list(body.stems.values())
    top = np.argsort(-model.selector.tf_idf(body), kind="stable")[:k]
    return " ".join(body.usual_spelling(statistics[i].most_common_form) for i in sorted(top))


def oracle_title(reference: str, body: Body) -> str:
    """Return the reference title without the content words whose stem is not in the text."""
    return " ".join(
        word for word in words(reference) if word in FUNCTION_WORDS or stem(word) in body.stems
    )
