"""The set scorer in torch: its network, training and calibration."""

import json
import random

import numpy as np
import pytest
import torch
from safetensors.numpy import load_file, save_file
from scipy.special import softmax
from transformers import AutoModel

from oracles import all_order_scores
from samples import recipes, save_tiny_encoder, write_splits
from sentorder import best_order
from sentorder.models.card import read_verified_card
from sentorder.scoring.set import Settings as SetSettings
from sentorder.scoring.set import training as set_training
from sentorder.scoring.set.calibration import Calibration
from sentorder.scoring.set.delta import copy_model_as_delta
from sentorder.scoring.set.head import scatter_sum
from sentorder.scoring.set.network import ENCODER_TYPES
from sentorder.scoring.set.scorer import BATCH_TOKENS, SetScorer, document_lengths
from sentorder.scoring.training import train_scorer
from sentorder.support.errors import InputError


@pytest.fixture(scope="module")
def splits(tmp_path_factory):
    return write_splits(tmp_path_factory.mktemp("splits"))


def train(out, splits, encoder, start=None, **overrides):
    """Train a set scorer, and return its card."""
    settings = {"encoder": "tiny", "learning_rate": 2e-3, "epochs": 20, "dropout": 0}
    train_scorer(out, "set", splits, str(encoder), SetSettings(**settings | overrides), start)
    return json.loads((out / "sentorder.json").read_text())


@pytest.fixture(scope="module", params=ENCODER_TYPES)
def model(request, tmp_path_factory, splits):
    folder = tmp_path_factory.mktemp("model")
    train(folder, splits, save_tiny_encoder(tmp_path_factory.mktemp("encoder"), request.param))
    return folder


def decoder_terms(terms):
    """Fold `precedence_weight` into `precedence`, as `best_order` needs."""
    terms = dict(terms)
    weight = terms.pop("precedence_weight")
    return terms | {"precedence": terms["precedence"] * weight / 2}


def test_the_scorer_learns_the_order_and_stores_no_pickle(model):
    scorer = SetScorer.load(model)
    for document in recipes(5, 9):
        backwards = document[::-1]
        (terms,) = scorer.score([backwards])
        assert [backwards[i] for i in best_order(**decoder_terms(terms)).order] == document
    assert {path.suffix for path in model.rglob("*.*")} == {".json", ".safetensors"}


def test_logits_do_not_depend_on_the_input_order_or_the_rest_of_the_batch(model):
    scorer = SetScorer.load(model, "fp32")
    document, longer = scorer.tokenize([["first we mix", "second", "third bake ."], *recipes(1, 0)])
    ((precedence, steps),) = scorer.predict([document])
    shuffled = [document[i] for i in (2, 0, 1)]
    (shuffled_precedence, shuffled_steps), _ = scorer.predict([shuffled, longer])
    assert shuffled_precedence == pytest.approx(precedence[[2, 0, 1]][:, [2, 0, 1]], abs=1e-4)
    assert shuffled_steps == pytest.approx(steps[[2, 0, 1, 3]][:, [2, 0, 1, 3]], abs=1e-4)


def test_shuffling_a_document_permutes_its_scores_exactly(model):
    scorer = SetScorer.load(model)
    (document,) = recipes(1, 3, sizes=[9])
    permutation = random.Random(0).sample(range(9), 9)
    (terms,) = scorer.score([document])
    (shuffled_terms,) = scorer.score([[document[i] for i in permutation]])
    for name in ("precedence", "adjacency", "first", "last"):
        on_every_axis = np.ix_(*[permutation] * terms[name].ndim)
        assert np.array_equal(shuffled_terms[name], terms[name][on_every_axis])


def test_documents_may_be_empty_or_longer_than_the_encoders_position_limit(model):
    scorer = SetScorer.load(model)
    long = [f"{'we mix flour ' * 100}{i}" for i in range(40)]
    assert 512 < document_lengths(scorer.tokenize([long]))[0] <= scorer.max_document_tokens
    scores = scorer.score([[], ["first"], long])
    assert [terms["adjacency"].shape for terms in scores] == [(0, 0), (1, 1), (40, 40)]
    assert all(np.isfinite(term).all() for terms in scores for term in terms.values())


def test_gradients_accumulated_over_micro_batches_equal_those_of_one_batch(model, monkeypatch):
    scorer = SetScorer.load(model, "fp32")
    task = set_training.SetTask(scorer, scorer.tokenize(recipes(6, 4)), [])
    gradients = []
    for batch_tokens in (10**4, 1):
        monkeypatch.setitem(BATCH_TOKENS, scorer.runtime.device.type, batch_tokens)
        scorer.network.zero_grad()
        task.backward(np.arange(6))
        gradients.append(scorer.network.head.pair.weight.grad.clone())
    torch.testing.assert_close(*gradients, atol=1e-5, rtol=1e-3)


def test_scatter_sum_gives_the_same_sums_and_gradients_with_its_cuda_method():
    values = torch.randn(50, 3, requires_grad=True)
    rows = torch.randint(7, (50,))
    sums = [scatter_sum(values, rows, 7, on_cuda) for on_cuda in (False, True)]
    gradients = [torch.autograd.grad(result.square().sum(), values) for result in sums]
    torch.testing.assert_close(*sums)
    torch.testing.assert_close(*gradients)


def test_training_from_a_model_restores_both_its_encoder_and_its_head(model, splits, tmp_path):
    card = train(tmp_path, splits, model, start=model, max_steps=1, learning_rate=1e-9)
    before = json.loads((model / "sentorder.json").read_text())
    assert card["metrics"]["dev_loss"] == pytest.approx(before["metrics"]["dev_loss"], abs=1e-3)
    assert card["start"]["data"] == before["data"]


def test_token_dropout_shortens_only_training_sentences_and_keeps_their_ends(model, monkeypatch):
    scorer = SetScorer.load(model)
    sentence = [2, *range(5, 15), 3]
    forwarded = []
    forward = scorer.forward

    def record_and_forward(documents):
        forwarded.extend(documents)
        return forward(documents)

    monkeypatch.setattr(scorer, "forward", record_and_forward)
    task = set_training.SetTask(scorer, [[sentence] * 50], [[sentence] * 2], token_dropout=0.3)
    torch.manual_seed(0)
    task.backward(np.arange(1))
    task.evaluate()
    train_document, dev_document = forwarded
    assert np.mean([len(ids) - 2 for ids in train_document]) == pytest.approx(7, abs=0.6)
    assert all(ids == [2, *sorted(set(ids) - {2, 3}), 3] for ids in train_document)
    assert dev_document == [sentence] * 2


def test_scoring_on_several_threads_gives_the_same_scores_and_restores_the_thread_count(
    model, monkeypatch
):
    monkeypatch.setitem(BATCH_TOKENS, "cpu", 1)
    scorer = SetScorer.load(model, "fp32")
    original_threads = torch.get_num_threads()
    scores = []
    try:
        for threads in (1, 3):
            torch.set_num_threads(threads)
            scores.append([terms["first"].tolist() for terms in scorer.score(recipes(6, 1))])
            assert torch.get_num_threads() == threads
    finally:
        torch.set_num_threads(original_threads)
    assert scores[0] == scores[1]


def test_calibration_recovers_the_weights_that_generated_the_orders():
    rng = np.random.default_rng(0)
    true_calibration = Calibration(0.2, 2.0, 0.7)
    logits = []
    for size in [3, 4, 5] * 160:
        noise = rng.normal(size=(size, size))
        precedence = 2 * (noise - noise.T)
        steps = 2 * rng.normal(size=(size + 1, size + 1))
        scores = all_order_scores(decoder_terms(true_calibration.terms(precedence, steps)))
        gold = list(scores)[rng.choice(len(scores), p=softmax(list(scores.values())))]
        with_boundary = [*gold, size]
        logits.append((precedence[np.ix_(gold, gold)], steps[np.ix_(with_boundary, with_boundary)]))
    fitted = Calibration.fit(logits)
    assert fitted.step == pytest.approx(0.7, abs=0.08)
    assert fitted.precedence + fitted.precedence_by_length / 4 == pytest.approx(0.7, abs=0.08)


def test_an_unsupported_encoder_type_is_refused(splits, tmp_path):
    with pytest.raises(InputError, match="cannot use a llama encoder"):
        train(tmp_path, splits, save_tiny_encoder(tmp_path / "encoder", "llama"))


def test_training_as_a_delta_gives_the_same_bytes_as_converting_the_full_model(splits, tmp_path):
    encoder = str(save_tiny_encoder(tmp_path / "base"))
    full = tmp_path / "full"
    converted = tmp_path / "converted"
    direct = tmp_path / "direct"
    with pytest.raises(InputError, match="could not find 'tiny' again"):
        train(direct, splits, encoder, as_difference=True)
    for out, as_difference in ((full, False), (direct, True)):
        settings = SetSettings(encoder=encoder, max_steps=2, as_difference=as_difference)
        train_scorer(out, "set", splits, encoder, settings)
    copy_model_as_delta(converted, full, {})
    assert read_verified_card(direct)["sha256"] == read_verified_card(converted)["sha256"]


@pytest.mark.parametrize("storage", ["bf16", "bin", "shards"])
def test_a_delta_accepts_a_base_in_any_format_and_detects_a_changed_one(tmp_path, splits, storage):
    encoder = save_tiny_encoder(tmp_path / "encoder")
    network = AutoModel.from_pretrained(encoder)
    (encoder / "model.safetensors").unlink()
    if storage == "bin":
        torch.save(network.state_dict(), encoder / "pytorch_model.bin")
    elif storage == "bf16":
        network.bfloat16().save_pretrained(encoder)
    else:
        network.save_pretrained(encoder, max_shard_size="20KB")
    adjacency = {}
    for name in ("full", "delta"):
        settings = SetSettings(encoder=str(encoder), max_steps=3, as_difference=name == "delta")
        train_scorer(tmp_path / name, "set", splits, str(encoder), settings)
        (terms,) = SetScorer.load(tmp_path / name, "fp32").score(recipes(1, 0))
        adjacency[name] = terms["adjacency"]
    assert adjacency["delta"] == pytest.approx(adjacency["full"], abs=0.02)
    save_tiny_encoder(encoder, initializer_range=0.1)
    with pytest.raises(InputError, match="no longer the encoder"):
        SetScorer.load(tmp_path / "delta")


def test_a_base_with_a_missing_weight_is_refused_before_a_delta_is_trained(
    tmp_path, splits, monkeypatch
):
    encoder = save_tiny_encoder(tmp_path / "encoder")
    weights = load_file(encoder / "model.safetensors")
    del weights["embeddings.LayerNorm.bias"]
    save_file(weights, encoder / "model.safetensors", {"format": "pt"})
    monkeypatch.delattr(set_training, "fit")  # so that any attempt to train fails the test
    settings = SetSettings(encoder=str(encoder), as_difference=True)
    with pytest.raises(InputError, match=r"no weight named embeddings\.LayerNorm\.bias"):
        train_scorer(tmp_path / "model", "set", splits, str(encoder), settings)
