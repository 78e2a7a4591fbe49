import json
import random
from itertools import permutations

import numpy as np
import pytest
import torch
from transformers import AutoModelForCausalLM

from samples import recipes, save_tiny_language_model
from sentorder.models.int8 import sessions
from sentorder.reranking.language import trie
from sentorder.reranking.language.llama import Int8Llama
from sentorder.reranking.language.loading import load_language_model
from sentorder.support.errors import InputError


def by_the_library(folder, texts):
    model = AutoModelForCausalLM.from_pretrained(folder).eval()
    with torch.no_grad():
        losses = [model(t, labels=t).loss.item() for t in (torch.tensor([x]) for x in texts)]
    return np.array([-loss * (len(text) - 1) for loss, text in zip(losses, texts, strict=True)])


def orders_of(model):
    text = model.text_of([*recipes(1, 0, sizes=[3])[0], "mix"])
    texts = [text.in_order(order) for order in permutations(range(4))]
    random.Random(0).shuffle(texts)
    return [*texts, texts[0], texts[1][:5]]


@pytest.fixture(autouse=True)
def short_blocks(monkeypatch):
    monkeypatch.setattr(trie, "QUERIES_A_BLOCK", 17)


@pytest.mark.parametrize(
    ("family", "reads_tries"), [("llama", True), ("gpt2", True), ("qwen2", True), ("bloom", False)]
)
def test_any_causal_model_scores_as_the_library_does(family, reads_tries, tmp_path):
    model = load_language_model(str(save_tiny_language_model(tmp_path, family)))
    texts = orders_of(model)
    assert model.reads_tries == reads_tries
    assert model.log_likelihoods(texts) == pytest.approx(by_the_library(tmp_path, texts), rel=1e-5)


def save_wide_llama(folder, **changes):
    sizes = {"hidden_size": 256, "initializer_range": 0.06} | changes
    library = AutoModelForCausalLM.from_pretrained(save_tiny_language_model(folder, **sizes))
    for name, weight in library.named_parameters():
        if "norm" in name:
            weight.data.uniform_(0.5, 1.5)
    library.save_pretrained(folder)


def assert_close_in_8_bits(folder):
    model = load_language_model(str(folder), device="cpu")
    expected = by_the_library(folder, texts := orders_of(model))
    assert isinstance(model, Int8Llama)
    assert (model.log_likelihoods(texts) - expected).std() < 0.1 * expected[:24].std()


@pytest.mark.parametrize(("tied", "lacks_vnni"), [(True, False), (False, True)])
def test_a_wide_llama_in_8_bits_is_close_to_the_library(tied, lacks_vnni, tmp_path, monkeypatch):
    if lacks_vnni:
        monkeypatch.setattr(sessions, "signed_weights_overflow", lambda: True)
    save_wide_llama(tmp_path, tie_word_embeddings=tied)
    assert_close_in_8_bits(tmp_path)
    assert not isinstance(load_language_model(str(tmp_path), "fp32"), Int8Llama)


@pytest.mark.parametrize(
    ("added", "left_out"),
    [
        ({"rope_theta": 5.0, "rope_parameters": {"rope_type": "default"}}, []),
        ({"rope_theta": 5.0}, ["rope_parameters", "head_dim"]),
        ({}, ["hidden_act", "rms_norm_eps", "bos_token_id"]),
    ],
)
def test_a_config_means_what_it_does_to_the_library(added, left_out, tmp_path):
    save_wide_llama(tmp_path)
    config = json.loads((tmp_path / "config.json").read_text()) | added
    kept = {name: value for name, value in config.items() if name not in left_out}
    (tmp_path / "config.json").write_text(json.dumps(kept))
    assert_close_in_8_bits(tmp_path)


def test_scaled_positions_under_their_older_name_are_left_to_torch(tmp_path):
    save_wide_llama(tmp_path)
    config = json.loads((tmp_path / "config.json").read_text())
    config["rope_parameters"] = {"type": "linear", "factor": 4.0}
    (tmp_path / "config.json").write_text(json.dumps(config))
    assert not isinstance(load_language_model(str(tmp_path), device="cpu"), Int8Llama)


def test_in_8_bits_an_order_scores_the_same_whichever_others_are_listed(tmp_path):
    save_wide_llama(tmp_path, num_hidden_layers=6)
    model = load_language_model(str(tmp_path), device="cpu")
    text = model.text_of(recipes(1, 0, sizes=[4])[0])
    texts = [text.in_order(order) for order in permutations(range(4))]
    alone = [model.log_likelihoods([text])[0] for text in texts]
    assert model.log_likelihoods(texts) == pytest.approx(alone, abs=1e-4)


@pytest.mark.parametrize(
    ("family", "precision", "error"),
    [("llama", "auto", 0.05), ("llama", "fp32", 1e-4), ("bloom", "fp32", 1e-4)],
)
def test_states_are_those_of_the_library(family, precision, error, tmp_path):
    if family == "llama":
        save_wide_llama(tmp_path, num_hidden_layers=6)
    else:
        save_tiny_language_model(tmp_path, family, num_hidden_layers=6)
    model = load_language_model(str(tmp_path), precision, "cpu")
    library, texts = AutoModelForCausalLM.from_pretrained(tmp_path), orders_of(model)[-6:]
    for text, (_, states) in zip(texts, model.read(texts, with_states=True), strict=True):
        hidden = library(torch.tensor([text[:-1]]), output_hidden_states=True).hidden_states
        layers = [hidden[layer][0].detach().numpy() for layer in (2, 3, 4, 4)]
        expected = np.hstack([rows / np.sqrt((rows**2).mean(1, keepdims=True)) for rows in layers])
        assert abs(states - expected).mean() < error


def test_many_cores_do_not_read_more_documents_at_once(tmp_path, monkeypatch):
    save_wide_llama(tmp_path)
    monkeypatch.setattr("joblib.cpu_count", lambda: 64)
    monkeypatch.setattr("torch.get_num_threads", lambda: 64)
    assert load_language_model(str(tmp_path), device="cpu").threads == 4


def test_no_block_is_a_single_token():
    blocks = trie.Trie.of([list(range(trie.QUERIES_A_BLOCK + 2))]).blocks()
    assert [len(allowed) for _, _, allowed in blocks] == [9, 9]


def test_each_prefix_is_read_once():
    texts = [[0, 1, 2, 3], [0, 2, 1, 3], [0, 1, 3, 2]]
    prefixes = {tuple(text[:size]) for text in texts for size in range(1, len(text))}
    assert len(trie.Trie.of(texts).tokens) == len(prefixes) == 6


def test_an_encoder_is_no_language_model(tiny_encoder):
    with pytest.raises(InputError, match="no causal language model"):
        load_language_model(str(tiny_encoder))
