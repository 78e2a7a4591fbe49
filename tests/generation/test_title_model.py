"""The title model of the randomized decoding paper, and its stored graphs."""

from dataclasses import replace

import numpy as np
import pytest

from samples import cookbook
from sentorder import select
from sentorder.corpora.sources import Source, write_sources
from sentorder.generation.graphs import read_cases, write_cases
from sentorder.generation.titles import training
from sentorder.generation.titles.bigrams import BOUNDARY, Bigrams
from sentorder.generation.titles.body import Body
from sentorder.generation.titles.cases import build_case
from sentorder.generation.titles.model import MixingWeights, TitleModel
from sentorder.generation.words import FUNCTION_WORDS
from sentorder.inputs.markdown.page import Page
from sentorder.inputs.markdown.sections import iter_page_sections


def cookbook_sections(file_count, seed):
    return [
        Source(f"{name}{title}", name, [text], [title])
        for name, page in cookbook(file_count, seed).items()
        for title, text in iter_page_sections(Page(page))
    ]


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("titles")
    write_sources(folder / "train.parquet", cookbook_sections(12, 0))
    training.train(folder, folder / "train.parquet")
    return TitleModel.load(folder)


def test_the_model_finds_unseen_titles_at_its_default_length(model):
    for source in cookbook_sections(5, 1):
        graph = model.scores(Body(source.texts[0])).graph(model.mix)
        path = select(k=model.default_length, **graph.weights).order
        assert graph.path_text(path) == source.references[0].lower()


def test_the_reference_title_sets_the_length_but_not_the_graph(model):
    source = cookbook_sections(1, 1)[0]
    short_case, long_case = (
        build_case(replace(source, references=[title]), model, max_vertices=20, max_k=3)
        for title in ("Salt of the oven", "Mix flour, water and warm salt")
    )
    assert short_case.k == 2
    assert long_case.k == 3
    assert len(short_case.graph.units) == 20
    for name, weights in short_case.graph.weights.items():
        assert np.array_equal(weights, long_case.graph.weights[name])


def test_stems_are_classes_and_function_words_are_edges(model):
    body = Body("Baking of bread. We bake. The baking of bread in Paris bakes.")
    graph = model.scores(body).graph(MixingWeights(word=1, tag=0, link=1))
    vertex_of = graph.units.index
    assert sorted(graph.units) == ["Paris", "We", "bake", "bakes", "baking", "bread"]
    assert len({graph.classes[vertex_of(word)] for word in ("bake", "bakes", "baking")}) == 1
    assert graph.max_length == 4
    path = [vertex_of(word) for word in ("baking", "bread", "Paris")]
    assert graph.path_text(path) == "baking of bread in Paris"
    assert len(set(FUNCTION_WORDS)) == 24


def test_the_oracle_title_drops_words_whose_stem_is_not_in_the_text(model):
    source = Source("a", "a", ["We bake bread daily"], ["Baking of sour breads"])
    assert build_case(source, model, None, None).baselines["oracle"] == "baking of breads"


def test_bigram_probabilities_use_witten_bell_smoothing():
    tokens = ["a", "b", "unseen", BOUNDARY]
    bigrams = Bigrams.from_sequences([["a", "b"], ["a", "a", "b"]])
    matrix = bigrams.probabilities(tokens, np.full(4, 0.25))
    assert matrix[0] == pytest.approx(np.array([1.5, 2.5, 0.5, 0.5]) / 5)
    assert matrix.sum(axis=1) == pytest.approx(1)


def test_a_stored_case_is_read_back_unchanged(model, tmp_path):
    case = build_case(cookbook_sections(1, 1)[0], model, None, None)
    write_cases(tmp_path / "graphs.parquet", [case])
    (loaded,) = read_cases(tmp_path / "graphs.parquet")
    assert replace(loaded, graph=None) == replace(case, graph=None)
    for name, values in vars(case.graph).items():
        assert np.array_equal(values, getattr(loaded.graph, name))
