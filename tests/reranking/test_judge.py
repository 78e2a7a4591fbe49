"""The judge: its features, its training examples, its fit, and `train --judge`."""

import json
import shutil
from dataclasses import replace
from itertools import permutations
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from scipy.special import softmax

from samples import as_text, recipes, save_tiny_language_model
from sentorder import InputError, Orderer, Result
from sentorder.models.card import copy_model
from sentorder.reranking.features import pool_hidden_states
from sentorder.reranking.judge import JUDGE_FILE
from sentorder.reranking.judge_examples import (
    EXAMPLES_FILE,
    EXAMPLES_SCHEMA,
    FEATURES_COLUMN,
    sample_candidates,
)
from sentorder.reranking.judge_training import (
    PRIOR_WEIGHTS_WITH_JUDGE,
    JudgeExample,
    fit_judge_weights,
    train_judge,
)
from sentorder.reranking.language.model import TokenizedDocument
from sentorder.reranking.settings import RerankSettings

# With these options, training leaves the scorer as it was.
FROZEN_SCORER = ("--max-steps", 1, "--learning-rate", 1e-9)


def test_features_pool_each_units_opening_mean_and_last_token():
    document = TokenizedDocument([0, 0], [[1], [1, 1, 1, 1]], [[2], [2, 2, 2]], [3])
    hidden_states = np.array([[99], [99], [1], [2], [3], [4], [10]], np.float32)
    opening = (1 + 2 / 2 + 3 / 3 + 4 / 4) / (1 + 1 / 2 + 1 / 3 + 1 / 4)
    expected = [2 * opening + 10, 2 * 2.5 + 10, 2 * 4 + 10]
    assert pool_hidden_states(hidden_states, document, [1, 0]) == pytest.approx(expected)


def test_wrong_orders_are_sampled_uniformly_whatever_their_score():
    candidates = [Result([rank], -rank, True) for rank in range(7)]
    ranks = []
    for seed in range(600):
        ranks += [result.order[0] for result in sample_candidates(candidates, [2], str(seed))]
    assert np.bincount(ranks) / 600 == pytest.approx([0.5, 0.5, 1, 0.5, 0.5, 0.5, 0.5], abs=0.06)


def synthetic_examples(true_judge, count, scorer_weights):
    """Sample one dataset for each scorer weight. Features 0 and 1 repeat the fluency and score."""
    rng = np.random.default_rng(0)
    examples = []
    for index in range(count):
        dataset = index % len(scorer_weights)
        size = rng.integers(2, 5)
        scores, fluencies = rng.normal(size=(2, size))
        features = rng.normal(size=(size, len(true_judge)))
        features[:, 0] = fluencies
        features[:, 1] = scores * dataset
        logits = scorer_weights[dataset] * scores + fluencies + features @ true_judge
        gold_index = rng.choice(size, p=softmax(logits))
        examples.append(JudgeExample(str(dataset), scores, fluencies, features, gold_index))
    return examples


def test_a_judge_learns_only_what_score_and_fluency_leave_unexplained(monkeypatch):
    monkeypatch.setattr("sentorder.reranking.judge_training.L2_REGULARIZATION", 10)
    true_judge = np.array([0, 0, 1, -0.5, 0])
    examples = synthetic_examples(true_judge, 3000, (0.5, 2))
    assert fit_judge_weights(examples) == pytest.approx(true_judge, abs=0.15)


def test_a_few_examples_barely_change_an_earlier_judge():
    true_judge = np.array([0, 0, 1, -0.5, 0], np.float32)
    examples = synthetic_examples(true_judge, 20, (1,))
    assert fit_judge_weights(examples, true_judge) == pytest.approx(true_judge, abs=0.02)
    assert abs(fit_judge_weights(examples)).max() < 0.02


@pytest.fixture(scope="module")
def start_model(weak_model, tmp_path_factory):
    """A model with an untrained language model: its fluency is useless, but its states are not."""
    untrained = save_tiny_language_model(tmp_path_factory.mktemp("untrained"), num_hidden_layers=4)
    folder = tmp_path_factory.mktemp("start")
    copy_model(folder, weak_model, {"rerank": {"language_model": str(untrained), "k": 24}})
    return folder


def fraction_correct(orderer):
    documents = recipes(40, 9, sizes=[3])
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
    assert updated.settings.judge_weight == pytest.approx(first.settings.judge_weight, abs=0.3)

    assert_newer_or_damaged_judge_is_refused("inherited")


def test_an_id_names_a_dataset_only_in_a_mix(start_model, tmp_path):
    def train_with_ids(name, id_template, **options):
        rng = np.random.default_rng(0)
        rows = [
            {
                "id": id_template.format(index),
                "split": "train" if index % 4 else "dev",
                "orders": rng.permutation([[0, 1], [1, 0]]).tolist(),
                "scores": [0, -rng.random()],
                "fluency": rng.normal(size=2).tolist(),
                FEATURES_COLUMN: rng.normal(size=3).astype(np.float16).tobytes(),
            }
            for index in range(40)
        ]
        pq.write_table(pa.Table.from_pylist(rows, EXAMPLES_SCHEMA), tmp_path / EXAMPLES_FILE)
        folder = tmp_path / name
        folder.mkdir()
        copy_model(folder, start_model, {})
        train_judge(folder, [tmp_path], RerankSettings(ks=[2], margins=[2]), **options)
        return (folder / JUDGE_FILE).read_bytes()

    with_plain_ids = train_with_ids("plain", "{}")
    assert train_with_ids("paths", "{}/index.md") == with_plain_ids
    assert train_with_ids("mix", "{}/1", is_mix=True) != with_plain_ids


def test_training_a_judge_needs_a_start_model_that_reranks(sentorder, weak_model):
    Path("a.txt").write_text(as_text(recipes(30, 0)))
    command = ("train", "a.txt", "--out", "m", "--judge", "--start-from", weak_model)
    assert "--judge needs a model that reranks" in sentorder(*command, fails=True)
