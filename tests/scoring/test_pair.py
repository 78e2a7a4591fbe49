"""The pair scorer in torch, and through it the training loop and the score stage."""

import json
import random

import numpy as np
import pytest
import torch
from transformers import AutoConfig, AutoModelForSequenceClassification, AutoTokenizer

from samples import recipes, save_tiny_encoder, write_splits
from sentorder.corpora.documents import Document
from sentorder.models import training
from sentorder.models.batching import training_batches
from sentorder.models.runtime import Runtime
from sentorder.scoring.pair import Settings as PairSettings
from sentorder.scoring.pair import training as pair_training
from sentorder.scoring.pair.scorer import PairScorer
from sentorder.scoring.scores import read_scores
from sentorder.scoring.settings import ScoreSettings
from sentorder.scoring.stage import score_documents, score_split
from sentorder.scoring.training import train_scorer
from sentorder.support.errors import InputError


@pytest.fixture(scope="module")
def splits(tmp_path_factory):
    return write_splits(tmp_path_factory.mktemp("splits"))


def train(out, splits, encoder, **overrides):
    """Train a pair scorer, and return its card."""
    settings = {"encoder": "tiny", "learning_rate": 3e-3, "epochs": 4, "checkpoint_steps": 10}
    train_scorer(out, "pair", splits, str(encoder), PairSettings(**settings | overrides))
    return json.loads((out / "sentorder.json").read_text())


@pytest.fixture(scope="module")
def model(tmp_path_factory, splits, tiny_encoder):
    folder = tmp_path_factory.mktemp("model")
    train(folder, splits, tiny_encoder)
    return folder


def test_the_scorer_learns_the_order_and_stores_no_pickle(model):
    (scores,) = PairScorer.load(model).score(recipes(1, 9, sizes=[4]))
    assert np.array_equal(scores["precedence"] > 0, np.triu(np.ones((4, 4), bool), 1))
    assert {path.suffix for path in model.rglob("*.*")} == {".json", ".safetensors"}


def test_scores_match_the_classifier_loaded_by_transformers(model):
    documents = [*recipes(3, 9), ["first " * 500, "second we", "third"]]
    scores = PairScorer.load(model, "fp32").score(documents)
    classifier = AutoModelForSequenceClassification.from_pretrained(model)
    tokenizer = AutoTokenizer.from_pretrained(model)
    for document, terms in zip(documents, scores, strict=True):
        for i, j in ((0, 1), (1, 0), (2, 1)):
            pair = tokenizer(document[i], document[j], truncation=True, max_length=105)
            after, before = classifier(**pair.convert_to_tensors("pt", True)).logits[0].tolist()
            assert terms["precedence"][i, j] == pytest.approx(before - after, abs=1e-4)


def test_scores_do_not_depend_on_the_gold_order(model):
    scorer = PairScorer.load(model)
    documents = recipes(10, 9)
    shuffled = [random.Random(0).sample(document, len(document)) for document in documents]
    gold_scores = score_documents(scorer, [Document("", sentences) for sentences in documents])
    shuffled_scores = score_documents(scorer, [Document("", sentences) for sentences in shuffled])
    for one, other in zip(gold_scores, shuffled_scores, strict=True):
        assert np.array_equal(one.terms["precedence"], other.terms["precedence"])


def test_logits_do_not_tie_in_bf16(tiny_encoder):
    torch.manual_seed(0)
    classifier = AutoModelForSequenceClassification.from_pretrained(tiny_encoder)
    classifier.classifier.bias.data += 8
    runtime = Runtime(torch.device("cpu"), bf16=True)
    scorer = PairScorer(classifier, AutoTokenizer.from_pretrained(tiny_encoder), 64, runtime)
    (scores,) = scorer.score(recipes(1, 0, sizes=[12]))
    assert len(np.unique(scores["precedence"])) > 125


def test_scoring_again_redoes_only_missing_and_damaged_shards(model, splits, tmp_path, monkeypatch):
    arguments = (splits / "test.parquet", model, ScoreSettings(shard_documents=4))
    score_split(tmp_path, *arguments)
    expected = (tmp_path / "scores.parquet").read_bytes()
    (tmp_path / "resume/3.parquet").unlink()
    (tmp_path / "resume/1.parquet").write_bytes(expected[:99])
    shard_sizes = []
    score = PairScorer.score

    def record_and_score(self, documents):
        shard_sizes.append(len(documents))
        return score(self, documents)

    monkeypatch.setattr(PairScorer, "score", record_and_score)
    score_split(tmp_path, *arguments)
    assert shard_sizes == [4, 3]
    assert (tmp_path / "scores.parquet").read_bytes() == expected
    assert [d.id for d in read_scores(tmp_path / "scores.parquet")] == [str(i) for i in range(15)]


def test_a_resumed_run_equals_an_uninterrupted_one(
    model, splits, tiny_encoder, tmp_path, monkeypatch
):
    steps = []
    take_step = training.take_step

    def interrupt_once(state, *arguments):
        steps.append(state.step)
        if len(steps) == 56:
            raise KeyboardInterrupt
        take_step(state, *arguments)

    monkeypatch.setattr(training, "take_step", interrupt_once)
    with pytest.raises(KeyboardInterrupt):
        train(tmp_path, splits, tiny_encoder)
    train(tmp_path, splits, tiny_encoder)
    assert steps[55:57] == [55, 50]
    for name in ("model.safetensors", "sentorder.json"):
        assert (tmp_path / name).read_bytes() == (model / name).read_bytes()


def test_a_truncated_checkpoint_restarts_training(model, splits, tiny_encoder, tmp_path, caplog):
    checkpoint = (model / "resume/checkpoint.safetensors").read_bytes()
    (tmp_path / "resume").mkdir()
    (tmp_path / "resume/checkpoint.safetensors").write_bytes(checkpoint[: len(checkpoint) // 2])
    train(tmp_path, splits, tiny_encoder)
    assert "is damaged, so training starts again" in caplog.text
    expected = (model / "model.safetensors").read_bytes()
    assert (tmp_path / "model.safetensors").read_bytes() == expected


def test_training_keeps_the_weights_that_did_best_on_dev(
    splits, tiny_encoder, tmp_path, monkeypatch
):
    biases = []

    def evaluate(task):
        biases.append(task.scorer.model.classifier.bias.tolist())
        return {"dev_loss": 1.0, "dev_accuracy": [99, 98, 97, 60, 90, 70][len(biases) - 1]}

    monkeypatch.setattr(pair_training.PairTask, "evaluate", evaluate)
    card = train(tmp_path, splits, tiny_encoder, epochs=9, max_steps=48, evaluations=3)
    # The first three points only show how the curve starts, and cannot be kept.
    assert [point["step"] for point in card["curve"]] == [0, 1, 4, 16, 32, 48]
    assert card["metrics"]["step"] == 32
    assert PairScorer.load(tmp_path).model.classifier.bias.tolist() == biases[4] != biases[5]


def test_settings_limit_the_training_pairs(splits, tiny_encoder, tmp_path):
    all_pairs = sum(len(document) * (len(document) - 1) for document in recipes(60, 0))
    cases = [({}, all_pairs), ({"directions": "one"}, all_pairs / 2), ({"max_pairs": 7}, 7)]
    for overrides, expected in cases:
        card = train(tmp_path, splits, tiny_encoder, max_steps=1, **overrides)
        assert card["data"]["train_pairs"] == expected
    with pytest.raises(InputError, match="drop_above_tokens"):
        train(tmp_path, splits, tiny_encoder, drop_above_tokens=14)


# What each family needs in its config, beyond the sizes of the tiny encoder.
OTHER_FAMILIES = {
    "roberta": {},
    "distilbert": {},
    "electra": {},
    "albert": {"embedding_size": 16},
    "bart": {
        "decoder_layers": 1,
        "decoder_attention_heads": 4,
        "encoder_ffn_dim": 64,
        "decoder_ffn_dim": 64,
        "eos_token_id": 3,
        "init_std": 0.15,
    },
}


@pytest.mark.parametrize("family", OTHER_FAMILIES)
def test_other_encoder_families_learn(splits, tmp_path, family):
    encoder = save_tiny_encoder(tmp_path / "encoder", family, **OTHER_FAMILIES[family])
    curve = train(tmp_path / "model", splits, encoder, dropout=0, evaluations=3)["curve"]
    assert curve[-1]["train_loss"] < curve[-3]["train_loss"]


def test_training_batches_hold_every_example_once_with_little_padding():
    lengths = np.random.default_rng(0).integers(10, 100, 5000)
    batches = training_batches(lengths, 32, np.random.default_rng(0))
    assert sorted(np.concatenate(batches)) == list(range(5000))
    assert sum(len(batch) * lengths[batch].max() for batch in batches) < 1.05 * lengths.sum()


@pytest.mark.parametrize("family", ["bert", "roberta", "distilbert"])
def test_keeping_only_the_first_token_in_the_last_layer_changes_no_gradient(family):
    sizes = {"vocab_size": 30, "hidden_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2}
    config = AutoConfig.for_model(family, **sizes)
    model = AutoModelForSequenceClassification.from_config(config).double().eval()
    input_ids = torch.randint(3, 30, (4, 9))

    def gradients():
        loss = model(input_ids).logits.square().sum()
        return torch.autograd.grad(loss, list(model.parameters()))

    expected = gradients()
    pair_training.keep_only_first_token_in_last_layer(model)
    torch.testing.assert_close(gradients(), expected)
