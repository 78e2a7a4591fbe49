"""The judge: its features, and `train --judge`."""

import json
import shutil
from dataclasses import replace
from itertools import permutations
from pathlib import Path

import numpy as np
import pytest

from samples import as_text, recipes, save_tiny_language_model
from sentorder import InputError, Orderer
from sentorder.corpora.documents import Document, write_documents
from sentorder.models.card import copy_model
from sentorder.reranking.features import pooling_weights
from sentorder.reranking.fitting import PRIOR_WEIGHTS_WITH_JUDGE, fit_reranker
from sentorder.reranking.judge import JUDGE_FILE
from sentorder.reranking.language.model import TokenizedDocument
from sentorder.reranking.settings import RerankSettings

# With these options, training leaves the scorer as it was.
FROZEN_SCORER = ("--max-steps", 1, "--learning-rate", 1e-9)


def test_features_pool_each_units_opening_mean_and_last_token():
    document = TokenizedDocument([0, 0], [[1], [1, 1, 1, 1]], [[2], [2, 2, 2]], [3])
    hidden_states = np.array([[99], [99], [1], [2], [3], [4], [10]], np.float32)
    opening = (1 + 2 / 2 + 3 / 3 + 4 / 4) / (1 + 1 / 2 + 1 / 3 + 1 / 4)
    expected = [2 * opening + 10, 2 * 2.5 + 10, 2 * 4 + 10]
    assert pooling_weights(document, [1, 0]) @ hidden_states[:, 0] == pytest.approx(expected)


@pytest.fixture(scope="module")
def start_model(weak_model, tmp_path_factory):
    """A model with an untrained language model: its fluency is useless, but its states are not."""
    untrained = save_tiny_language_model(tmp_path_factory.mktemp("untrained"), num_hidden_layers=4)
    folder = tmp_path_factory.mktemp("start")
    copy_model(folder, weak_model, {"rerank": {"language_model": str(untrained), "k": 24}})
    return folder


def fraction_correct(orderer, count=40):
    documents = recipes(count, 9, sizes=[3])
    results = orderer.order_batch(sorted(document) for document in documents)
    return np.mean([r.sentences == gold for r, gold in zip(results, documents, strict=True)])


def assert_judge_is_used(folder, start_model, other_language_model):
    orderer = Orderer.load(folder)
    assert fraction_correct(orderer) > fraction_correct(Orderer.load(start_model)) + 0.25
    prior_weight = PRIOR_WEIGHTS_WITH_JUDGE["judge_weight"]
    assert orderer.reranker.settings.judge_weight not in (0, prior_weight)
    assert not any(path.is_dir() for path in Path(folder).iterdir())

    document = recipes(1, 3, sizes=[3])[0]
    assert len({orderer.order(shuffled).confidence for shuffled in permutations(document)}) == 1
    without_judge = replace(orderer, reranker=replace(orderer.reranker, judge=None))
    assert orderer.order(document).confidence > without_judge.order(document).confidence
    assert Orderer.load(folder, rerank=other_language_model).reranker.judge is None


def assert_newer_or_damaged_judge_is_refused(folder):
    shutil.copytree(folder, "newer")
    card = json.loads(Path("newer/sentorder.json").read_text())
    card["judge"]["version"] += 1
    Path("newer/sentorder.json").write_text(json.dumps(card))
    with pytest.raises(InputError, match="Upgrade sentorder"):
        Orderer.load("newer")

    shutil.copytree(folder, "damaged")
    judge_file = Path("damaged", JUDGE_FILE)
    judge_file.write_bytes(judge_file.read_bytes()[:-4] + bytes(4))
    with pytest.raises(InputError, match=r"judge\.safetensors is damaged"):
        Orderer.load("damaged")

    card = json.loads(Path("damaged/sentorder.json").read_text())
    del card["sha256"]
    Path("damaged/sentorder.json").write_text(json.dumps(card))
    judge_file.write_bytes(b"not weights")
    with pytest.raises(InputError, match=r"judge\.safetensors"):
        Orderer.load("damaged")


def assert_workflow_keeps_the_judge(start, model, other_language_model):
    dev = [Document(str(i), units) for i, units in enumerate(recipes(20, 5, sizes=[3]))]
    write_documents(Path("dev.parquet"), dev)
    old = Orderer.load(start).reranker

    def refit(out, language_model):
        Path(out).mkdir()
        fields = {"ks": [5], "margins": [50], "search": {"k": 7}, "long_precedence_weight": 2}
        settings = RerankSettings(language_model=language_model, **fields)
        fit_reranker(Path(out), Path(model), Path(), settings, start)
        return Orderer.load(out).reranker

    kept = refit("kept", old.settings.language_model)
    assert (kept.judge == old.judge).all()
    assert (kept.settings.k, kept.settings.margin) == (5, 50)
    assert kept.settings.judge_weight not in (0, old.settings.judge_weight)
    dropped = refit("dropped", str(other_language_model))
    assert dropped.judge is None
    for config in (kept.settings, dropped.settings):
        assert (config.search.k, config.long_precedence_weight) == (7, 2)


def test_train_fits_a_judge_that_later_models_inherit(sentorder, start_model, tiny_language_model):
    def train(file, out, start, *flags):
        sentorder("train", file, "--out", out, "--start-from", start, *flags, *FROZEN_SCORER)
        return Orderer.load(out).reranker

    Path("a.txt").write_text(as_text(recipes(250, 0, sizes=[3])))
    first = train("a.txt", "first", start_model, "--judge")
    assert_judge_is_used("first", start_model, tiny_language_model)

    inherited = train("a.txt", "inherited", "first")
    assert (inherited.judge == first.judge).all()
    assert inherited.settings == first.settings

    Path("b.txt").write_text(as_text(recipes(10, 1, sizes=[3])))
    updated = train("b.txt", "updated", "first", "--judge")
    assert np.corrcoef(updated.judge, first.judge)[0, 1] > 0.9
    assert (updated.judge != first.judge).any()
    # The two models are close, so a small sample would vary too much between processors.
    accuracy_before = fraction_correct(Orderer.load("first"), count=400)
    assert fraction_correct(Orderer.load("updated"), count=400) > accuracy_before - 0.1

    assert_newer_or_damaged_judge_is_refused("inherited")
    assert_workflow_keeps_the_judge(Path("first"), start_model, tiny_language_model)


def test_training_a_judge_needs_a_start_model_that_reranks(sentorder, weak_model):
    Path("a.txt").write_text(as_text(recipes(30, 0)))
    command = ("train", "a.txt", "--out", "m", "--judge", "--start-from", weak_model)
    assert "--judge needs a model that reranks" in sentorder(*command, fails=True)
