"""The public `Orderer`: loading it, its results, and the arguments that it refuses."""

import random
import re
import shutil
from itertools import permutations

import numpy as np
import pytest

import sentorder
from samples import CORRUPTED_RECIPE, RECIPE, WORDS, recipes
from sentorder import Orderer
from sentorder.corpora.documents import Document
from sentorder.scoring.scorers import Scorer
from sentorder.scoring.stage import score_documents

NAN = float("nan")


@pytest.fixture(scope="module")
def model(tiny_model):
    return Orderer.load(tiny_model)


def test_the_result_depends_on_neither_the_input_order_nor_the_batch(model):
    rng = random.Random(0)

    def random_sentence():
        return " ".join(rng.choices(WORDS, k=rng.randint(1, 2)))

    documents = [[random_sentence() for _ in range(size)] for size in range(16)]
    results = [model.order(document) for document in documents]
    assert model.order_batch(iter(documents)) == results
    for document, result in zip(documents, results, strict=True):
        assert [document[i] for i in result.order] == result.sentences
        assert result.optimal
        assert sorted(result.order) == list(range(len(document)))
        shuffled = model.order(rng.sample(document, len(document)))
        assert (shuffled.sentences, shuffled.confidence) == (result.sentences, result.confidence)


def test_orders_that_only_swap_duplicate_sentences_count_once(model):
    document = ["we mix", "salt", "we mix", "bake"]
    result = model.order(document)
    ranked = [(result.order, result.confidence), *result.alternatives(100)]
    texts = [tuple(document[i] for i in order) for order, _ in ranked]
    assert sorted(texts) == sorted(set(permutations(document)))
    assert sum(probability for _, probability in ranked) == pytest.approx(1)
    positions = sum(probability * np.eye(4)[:, order] for order, probability in ranked)
    assert result.positions == pytest.approx(positions)


def test_confidence_is_absent_above_16_sentences(model):
    result = model.order([*recipes(1, 0, [12])[0], *WORDS[:5]], time_limit=0.1)
    assert (result.confidence, result.positions, result.alternatives(2)) == (None, None, [])


@pytest.mark.parametrize(
    ("document", "message"),
    [
        (["a", 1], "list of strings"),
        (["a"] * 201, "limit of 200"),
    ],
)
def test_a_document_with_a_non_string_or_too_many_sentences_is_refused(model, document, message):
    with pytest.raises(ValueError, match=message):
        model.order(document)


def test_a_late_bad_document_is_refused_before_the_first_result(model):
    with pytest.raises(ValueError, match="document 101 must be"):
        next(model.order_each([["a", "b"]] * 100 + [["c", 1]]))


def test_a_string_is_split_into_sentences(model):
    units = ["Second we bake 2 lbs. of bread.", "First we mix."]
    prose = "Second we bake 2 lbs. of\nbread. First we mix."
    assert sentorder.split(prose) == units
    assert model.order(prose) == model.order(units)
    assert model.check(prose) == model.check(units)
    assert len(sentorder.split("Am 5. Mai kam er. Dann ging er.", language="de")) == 2
    with pytest.raises(sentorder.InputError, match="A batch is a list"):
        model.order_batch(prose)


def test_the_model_and_its_results_print_readably(model):
    assert repr(model).startswith("<Orderer: set scorer on ")

    result = model.order(RECIPE)
    assert f"confidence={round(result.confidence, 3)}" in repr(result)
    assert RECIPE[0] in repr(result)

    move = model.check(CORRUPTED_RECIPE).moves[0]
    assert (move.text, move.neighbour) == (RECIPE[4], RECIPE[3])
    assert RECIPE[4] in repr(move)
    assert re.fullmatch(r'move "fifth.*" after "fourth.*" \(score [01]\.\d\d\)', str(move))


@pytest.mark.parametrize("faulty", [{"adjacent": np.zeros((2, 2))}, {"first": np.zeros((2, 1))}])
def test_a_scorer_term_with_the_wrong_name_or_shape_is_refused(faulty):
    class Mine(Scorer):
        extra = (("precedence_weight", 0.5),)

        def score(self, documents):
            return [{"precedence": [[0, 1], [-1, 0]], **dict(self.extra)} for _ in documents]

    scorer = Mine()
    assert len(Orderer(scorer, {}).order(["a", "b"]).order) == 2
    scorer.extra = faulty
    with pytest.raises(ValueError, match=f"Mine.score gives no valid `{min(faulty)}`"):
        Orderer(scorer, {}).order(["a", "b"])
    with pytest.raises(ValueError, match="no valid"):
        score_documents(scorer, [Document("", ["a", "b"])])


def test_a_model_is_loaded_by_its_hub_name_from_the_cache(tiny_model, tmp_path, monkeypatch):
    repository = tmp_path / "models--someone--bread"
    commit = "a" * 40
    shutil.copytree(tiny_model, repository / "snapshots" / commit)
    (repository / "refs").mkdir()
    (repository / "refs/main").write_text(commit)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    (document,) = recipes(1, 5)
    assert Orderer.load("someone/bread").order(document[::-1]).sentences == document
    with pytest.raises(ValueError, match="Cannot get 'someone/cake' from the model hub"):
        Orderer.load("someone/cake")


@pytest.mark.parametrize(
    "call",
    [
        lambda model: model.order(NAN),
        lambda model: model.order(None),
        lambda model: model.order(["a", NAN]),
        lambda model: model.order({"a": 1, "b": 2}),
        lambda model: model.order(["a", "b"], first=0.5),
        lambda model: model.order_batch(NAN),
        lambda model: model.order_batch([["a", "b"], NAN]),
        lambda model: model.order_batch([["a", "b"]], constraints=[NAN]),
        lambda model: model.order_batch([["a", "b"]], constraints=[]),
        lambda model: model.scores(NAN),
        lambda model: model.check(NAN),
        lambda model: model.check(["a", "b"], context=NAN),
        lambda model: model.check(["a", "b"], threshold="high"),
        lambda model: model.insert(NAN, "a"),
        lambda model: model.insert(["a", "b"], NAN),
        lambda _: sentorder.split(NAN),
        lambda _: sentorder.title(NAN),
        lambda _: sentorder.summarize(NAN),
    ],
    ids=range(18),
)
def test_a_missing_or_mistyped_argument_raises_an_input_error(weak_model, call):
    with pytest.raises(sentorder.InputError):
        call(sentorder.Orderer.load(weak_model))


def test_accents_and_spaces_are_normalized_before_scoring(weak_model, monkeypatch):
    model = Orderer.load(weak_model)
    scorer_inputs = []
    score = model.scorer.score

    def record_input(documents):
        scorer_inputs.append(documents)
        return score(documents)

    monkeypatch.setattr(model.scorer, "score", record_input)
    for units in (["we mix caf\xe9 .", "we bake ."], ["we\xa0mix cafe\u0301 .", "we\u202fbake ."]):
        assert sorted(model.order(units).sentences) == sorted(units)
    assert scorer_inputs[0] == scorer_inputs[1]
