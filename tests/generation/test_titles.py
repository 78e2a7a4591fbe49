from dataclasses import replace

import numpy as np
import pytest

from samples import cookbook
from sentorder import select
from sentorder.corpora.records import Source, write_sources
from sentorder.generation.graphs import read_cases, write_cases
from sentorder.generation.titles import training
from sentorder.generation.titles.bigrams import EDGE, Bigrams
from sentorder.generation.titles.body import Body
from sentorder.generation.titles.cases import case_of
from sentorder.generation.titles.model import Mix, TitleModel
from sentorder.generation.words import FUNCTION_WORDS
from sentorder.inputs.markdown.page import Page
from sentorder.inputs.markdown.sections import sections


def sources(files, seed):
    return [
        Source(f"{name}{title}", name, [text], [title])
        for name, page in cookbook(files, seed).items()
        for title, text in sections(Page(page))
    ]


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("titles")
    write_sources(folder / "train.parquet", sources(12, 0))
    training.train(folder, folder / "train.parquet")
    return TitleModel.load(folder)


def test_finds_unseen_titles_at_its_default_length(model):
    for source in sources(5, 1):
        graph = model.scores(Body(source.texts[0])).graph(model.mix)
        path = select(k=model.default_length, **graph.weights).order
        assert graph.text(path) == source.references[0].lower()


def test_a_test_title_gives_only_the_length(model):
    source = sources(1, 1)[0]
    one, other = (
        case_of(replace(source, references=[title]), model, 20, 3)
        for title in ("Salt of the oven", "Mix flour, water and warm salt")
    )
    assert (one.k, other.k, len(one.graph.units)) == (2, 3, 20)
    for name, weights in one.graph.weights.items():
        assert np.array_equal(weights, other.graph.weights[name])


def test_stems_are_classes_and_function_words_are_edges(model):
    body = Body("Baking of bread. We bake. The baking of bread in Paris bakes.")
    graph = model.scores(body).graph(Mix(word=1, tag=0, link=1))
    unit = graph.units.index
    assert sorted(graph.units) == ["Paris", "We", "bake", "bakes", "baking", "bread"]
    assert len({graph.classes[unit(word)] for word in ("bake", "bakes", "baking")}) == 1
    assert graph.longest == 4
    assert graph.text([unit("baking"), unit("bread"), unit("Paris")]) == "baking of bread in Paris"
    assert len(set(FUNCTION_WORDS)) == 24


def test_the_oracle_keeps_only_what_the_text_has(model):
    source = Source("a", "a", ["We bake bread daily"], ["Baking of sour breads"])
    assert case_of(source, model, None, None).baselines["oracle"] == "baking of breads"


def test_bigrams_are_witten_bell():
    tokens = ["a", "b", "unseen", EDGE]
    matrix = Bigrams.count([["a", "b"], ["a", "a", "b"]]).probabilities(tokens, np.full(4, 0.25))
    assert matrix[0] == pytest.approx(np.array([1.5, 2.5, 0.5, 0.5]) / 5)
    assert matrix.sum(axis=1) == pytest.approx(1)


def test_a_stored_graph_is_read_back_whole(model, tmp_path):
    case = case_of(sources(1, 1)[0], model, None, None)
    write_cases(tmp_path / "graphs.parquet", [case])
    (read,) = read_cases(tmp_path / "graphs.parquet")
    assert replace(read, graph=None) == replace(case, graph=None)
    for name, values in vars(case.graph).items():
        assert np.array_equal(values, getattr(read.graph, name))
