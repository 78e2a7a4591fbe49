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
from sentorder.models.card import verified_card
from sentorder.scoring.set import Settings as SetTraining
from sentorder.scoring.set import scorer as set_module
from sentorder.scoring.set import training as set_training
from sentorder.scoring.set.calibration import Calibration
from sentorder.scoring.set.difference import write_difference
from sentorder.scoring.set.network import ENCODER_TYPES
from sentorder.scoring.set.scorer import SetScorer, lengths_of
from sentorder.scoring.training import train_scorer
from sentorder.support.errors import InputError


@pytest.fixture(scope="module")
def splits(tmp_path_factory):
    return write_splits(tmp_path_factory.mktemp("splits"))


def train(out, splits, encoder, start=None, **changes):
    settings = SetTraining(
        **{"encoder": "tiny", "learning_rate": 2e-3, "epochs": 20, "dropout": 0} | changes
    )
    train_scorer(out, "set", splits, str(encoder), settings, start)
    return json.loads((out / "sentorder.json").read_text())


@pytest.fixture(scope="module", params=ENCODER_TYPES)
def model(request, tmp_path_factory, splits):
    folder = tmp_path_factory.mktemp("model")
    train(folder, splits, save_tiny_encoder(tmp_path_factory.mktemp("encoder"), request.param))
    return folder


def ordered(scorer, sentences):
    (terms,) = scorer.score([sentences])
    terms["precedence"] = terms["precedence"] * terms.pop("precedence_weight") / 2
    return [sentences[i] for i in best_order(**terms).order]


def test_learns_the_order_and_stores_no_pickle(model):
    scorer = SetScorer.load(model)
    for document in recipes(5, 9):
        assert ordered(scorer, document[::-1]) == document
    assert {path.suffix for path in model.rglob("*.*")} == {".json", ".safetensors"}


def test_the_network_cannot_see_the_order_of_its_input_or_its_batch(model):
    scorer = SetScorer.load(model, "fp32")
    document, longer = scorer.tokenize([["first we mix", "second", "third bake ."], *recipes(1, 0)])
    ((precedence, steps),) = scorer.predict([document])
    (moved_precedence, moved_steps), _ = scorer.predict([[document[i] for i in (2, 0, 1)], longer])
    assert moved_precedence == pytest.approx(precedence[[2, 0, 1]][:, [2, 0, 1]], abs=1e-4)
    assert moved_steps == pytest.approx(steps[[2, 0, 1, 3]][:, [2, 0, 1, 3]], abs=1e-4)


def test_shuffling_moves_no_bit_of_the_scores(model):
    scorer, (document,) = SetScorer.load(model), recipes(1, 3, sizes=[9])
    units = random.Random(0).sample(range(9), 9)
    (plain,), (moved,) = scorer.score([document]), scorer.score([[document[i] for i in units]])
    for name in ("precedence", "adjacency", "first", "last"):
        assert np.array_equal(moved[name], plain[name][np.ix_(*[units] * plain[name].ndim)])


def test_documents_from_none_to_far_beyond_the_encoders_positions(model):
    scorer = SetScorer.load(model)
    long = [f"{'we mix flour ' * 100}{i}" for i in range(40)]
    assert 512 < lengths_of(scorer.tokenize([long]))[0] <= scorer.max_document_tokens
    scores = scorer.score([[], ["first"], long])
    assert [terms["adjacency"].shape for terms in scores] == [(0, 0), (1, 1), (40, 40)]
    assert all(np.isfinite(term).all() for terms in scores for term in terms.values())


def test_gradients_taken_in_pieces_add_up(model, monkeypatch):
    scorer = SetScorer.load(model, "fp32")
    task = set_training.SetTask(scorer, scorer.tokenize(recipes(6, 4)), [])
    gradients = []
    for tokens in (10**4, 1):
        monkeypatch.setitem(set_module.BATCH_TOKENS, scorer.runtime.device.type, tokens)
        scorer.network.zero_grad()
        task.loss(np.arange(6)).backward()
        gradients.append(scorer.network.head.pair.weight.grad.clone())
    torch.testing.assert_close(*gradients, atol=1e-5, rtol=1e-3)


def test_training_goes_on_from_both_the_encoder_and_the_head_of_a_start(model, splits, tmp_path):
    card = train(tmp_path, splits, model, start=model, max_steps=1, learning_rate=1e-9)
    before = json.loads((model / "sentorder.json").read_text())
    assert card["metrics"]["dev_loss"] == pytest.approx(before["metrics"]["dev_loss"], abs=1e-3)
    assert card["start"]["data"] == before["data"]


def test_training_as_a_difference_gives_the_bytes_of_a_whole_model_s_difference(splits, tmp_path):
    source = save_tiny_encoder(tmp_path / "base")
    whole, made, direct = tmp_path / "whole", tmp_path / "made", tmp_path / "direct"
    with pytest.raises(InputError, match="could not find 'tiny' again"):
        train(direct, splits, source, as_difference=True)
    for out in (whole, direct):
        settings = SetTraining(encoder=str(source), max_steps=2, as_difference=out == direct)
        train_scorer(out, "set", splits, str(source), settings)
    write_difference(made, whole, {})
    assert verified_card(direct)["sha256"] == verified_card(made)["sha256"]


def test_token_dropout_thins_the_training_sentences_and_keeps_their_ends(model, monkeypatch):
    scorer, sentence, seen = SetScorer.load(model), [2, *range(5, 15), 3], []
    forward = scorer.forward
    monkeypatch.setattr(scorer, "forward", lambda batch: seen.extend(batch) or forward(batch))
    task = set_training.SetTask(scorer, [[sentence] * 50], [[sentence] * 2], token_dropout=0.3)
    torch.manual_seed(0)
    task.loss(np.arange(1))
    task.evaluate()
    thinned, evaluated = seen
    assert np.mean([len(s) - 2 for s in thinned]) == pytest.approx(7, abs=0.6)
    assert all(s == [2, *sorted(set(s) - {2, 3}), 3] for s in thinned)
    assert evaluated == [sentence] * 2


def test_cores_share_the_batches_and_are_given_back(model, monkeypatch):
    monkeypatch.setitem(set_module.BATCH_TOKENS, "cpu", 1)
    scorer, before, found = SetScorer.load(model, "fp32"), torch.get_num_threads(), []
    try:
        for cores in (1, 3):
            torch.set_num_threads(cores)
            found.append([terms["first"].tolist() for terms in scorer.score(recipes(6, 1))])
            assert torch.get_num_threads() == cores
    finally:
        torch.set_num_threads(before)
    assert found[0] == found[1]


def test_calibration_recovers_the_weights_that_drew_the_orders():
    rng, truth, logits = np.random.default_rng(0), Calibration(0.2, 2.0, 0.7), []
    for size in [3, 4, 5] * 160:
        noise, steps = rng.normal(size=(size, size)), 2 * rng.normal(size=(size + 1, size + 1))
        terms = truth.terms(2 * (noise - noise.T), steps)
        terms["precedence"] = terms["precedence"] * terms.pop("precedence_weight") / 2
        scores = all_order_scores(terms)
        gold = list(scores)[rng.choice(len(scores), p=softmax(list(scores.values())))]
        tour = [*gold, size]
        logits.append((2 * (noise - noise.T)[np.ix_(gold, gold)], steps[np.ix_(tour, tour)]))
    fitted = Calibration.fit(logits)
    assert fitted.step == pytest.approx(0.7, abs=0.08)
    assert fitted.precedence + fitted.precedence_by_length / 4 == pytest.approx(0.7, abs=0.08)


def test_an_encoder_of_another_kind_is_refused(splits, tmp_path):
    with pytest.raises(InputError, match="cannot use a llama encoder"):
        train(tmp_path, splits, save_tiny_encoder(tmp_path / "encoder", "llama"))


@pytest.mark.parametrize("stored", ["bf16", "bin", "shards"])
def test_a_difference_from_an_encoder_however_that_is_stored(tmp_path, splits, stored):
    encoder = save_tiny_encoder(tmp_path / "encoder")
    network = AutoModel.from_pretrained(encoder)
    (encoder / "model.safetensors").unlink()
    if stored == "bin":
        torch.save(network.state_dict(), encoder / "pytorch_model.bin")
    elif stored == "bf16":
        network.bfloat16().save_pretrained(encoder)
    else:
        network.save_pretrained(encoder, max_shard_size="20KB")
    scores = []
    for name in ("whole", "difference"):
        settings = SetTraining(encoder=str(encoder), max_steps=3, as_difference=name != "whole")
        train_scorer(tmp_path / name, "set", splits, str(encoder), settings)
        (terms,) = SetScorer.load(tmp_path / name, "fp32").score(recipes(1, 0))
        scores.append(terms["adjacency"])
    assert scores[1] == pytest.approx(scores[0], abs=0.02)
    save_tiny_encoder(encoder, initializer_range=0.1)
    with pytest.raises(InputError, match="no longer the encoder"):
        SetScorer.load(tmp_path / "difference")


def test_an_encoder_that_can_have_no_difference_is_refused_before_training(
    tmp_path, splits, monkeypatch
):
    encoder = save_tiny_encoder(tmp_path / "encoder")
    weights = load_file(encoder / "model.safetensors")
    del weights["embeddings.LayerNorm.bias"]
    save_file(weights, encoder / "model.safetensors", {"format": "pt"})
    monkeypatch.delattr(set_training, "fit")
    settings = SetTraining(encoder=str(encoder), as_difference=True)
    with pytest.raises(InputError, match=r"no weight named embeddings\.LayerNorm\.bias"):
        train_scorer(tmp_path / "model", "set", splits, str(encoder), settings)
