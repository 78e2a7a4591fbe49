import numpy as np
import pytest
import torch
from transformers import AutoModel, AutoModelForSequenceClassification, AutoTokenizer

from samples import recipes, save_tiny_encoder
from sentorder.scoring import set as set_module
from sentorder.scoring.frozen import BERT_TYPES, FrozenLayers, packs_bf16
from sentorder.scoring.pair import Pairs, PairScorer
from sentorder.scoring.runtime import Runtime
from sentorder.scoring.set import SetScorer
from sentorder.scoring.set_network import SetNetwork

FP32, BF16 = (Runtime(torch.device("cpu"), bf16) for bf16 in (False, True))
DOCUMENTS = [*recipes(6, 1), ["first", "second we mix flour " * 9, "third ."]]
needs_bf16 = pytest.mark.skipif(not packs_bf16(), reason="this processor has no bf16 kernels")


def with_varied_weights(model):
    """Biases start at 0 and norms at 1, where it would not show if one were left out."""
    torch.manual_seed(1)
    for parameter in model.parameters():
        if parameter.ndim == 1:
            parameter.data += 0.2 * torch.randn_like(parameter)
    return model.eval()


def pair_scorers(folder):
    torch.manual_seed(0)
    model = with_varied_weights(AutoModelForSequenceClassification.from_pretrained(folder))
    parts = model, AutoTokenizer.from_pretrained(folder), 64
    frozen = FrozenLayers.if_faster(model.base_model, BF16)
    return PairScorer(*parts, FP32), PairScorer(*parts, BF16, frozen)


def set_scorer(folder, runtime):
    encoder = with_varied_weights(AutoModel.from_pretrained(folder))
    network = SetNetwork(encoder).eval()
    network.frozen = FrozenLayers.if_faster(encoder, runtime)
    return SetScorer(network, AutoTokenizer.from_pretrained(folder), 64, 1024, runtime)


def steps_of(scorer):
    logits = scorer.predict(scorer.tokenize(DOCUMENTS))
    return np.concatenate([steps[steps > -1000] for _, steps in logits])


def assert_alike(found, expected):
    assert np.abs(found - expected).mean() < 0.08 * expected.std()


@pytest.fixture(scope="module", params=BERT_TYPES)
def encoder(request, tmp_path_factory):
    return save_tiny_encoder(tmp_path_factory.mktemp("encoder"), request.param, num_hidden_layers=2)


@needs_bf16
def test_frozen_layers_score_pairs_as_the_library_does(encoder):
    plain, fast = pair_scorers(encoder)
    assert fast.frozen
    assert_alike(fast.predict(Pairs.within(DOCUMENTS)), plain.predict(Pairs.within(DOCUMENTS)))


@needs_bf16
def test_frozen_layers_score_sets_as_the_library_does(encoder):
    fast = set_scorer(encoder, BF16)
    assert_alike(steps_of(fast), steps_of(set_scorer(encoder, FP32)))
    assert fast.network.frozen


@needs_bf16
def test_a_scorer_that_is_trained_further_gives_up_its_frozen_copy(encoder):
    (_, pair), one_pass = pair_scorers(encoder), set_scorer(encoder, BF16)
    pair.forward(Pairs.within(DOCUMENTS[:1])).sum().backward()
    one_pass.forward(one_pass.tokenize(DOCUMENTS[:1]))[0][0][0, 1].backward()
    for model in (pair.model.base_model, one_pass.network.encoder):
        assert model.encoder.layer[0].intermediate.dense.weight.grad.any()
    assert pair.frozen is one_pass.network.frozen is None


@pytest.mark.parametrize(
    ("family", "changes"),
    [("distilbert", {}), ("bert", {"hidden_act": "relu"}), ("bert", {"is_decoder": True})],
)
def test_other_designs_of_layer_are_left_to_the_library(tmp_path, family, changes):
    model = AutoModel.from_pretrained(save_tiny_encoder(tmp_path, family, **changes))
    assert FrozenLayers.if_faster(model, BF16) is None


def test_cores_share_the_batches_and_are_given_back(tiny_encoder, monkeypatch):
    monkeypatch.setitem(set_module.BATCH_TOKENS, "cpu", 1)
    scorer, before, found = set_scorer(tiny_encoder, FP32), torch.get_num_threads(), []
    try:
        for cores in (1, 3):
            torch.set_num_threads(cores)
            found.append(steps_of(scorer))
            assert torch.get_num_threads() == cores
    finally:
        torch.set_num_threads(before)
    assert np.array_equal(*found)
