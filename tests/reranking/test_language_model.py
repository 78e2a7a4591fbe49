"""The torch and int8 language models, compared with plain transformers, and their trie."""

import json
import random
from itertools import permutations

import numpy as np
import pytest
import torch
from transformers import AutoModelForCausalLM

from samples import recipes, save_tiny_language_model
from sentorder.models.int8 import sessions
from sentorder.reranking.language import load_language_model, trie
from sentorder.reranking.language.llama import Int8Llama
from sentorder.reranking.language.memory import Memory
from sentorder.support.errors import InputError


def reference_log_likelihoods(folder, texts):
    model = AutoModelForCausalLM.from_pretrained(folder).eval()
    log_likelihoods = []
    for text in texts:
        input_ids = torch.tensor([text])
        with torch.no_grad():
            mean_loss = model(input_ids, labels=input_ids).loss.item()
        log_likelihoods.append(-mean_loss * (len(text) - 1))
    return np.array(log_likelihoods)


def sample_texts(model):
    """Return all 24 orders of a document, then a duplicate, and then a prefix of one."""
    document = model.tokenize_document([*recipes(1, 0, sizes=[3])[0], "mix"])
    texts = [document.tokens_in_order(order) for order in permutations(range(4))]
    random.Random(0).shuffle(texts)
    return [*texts, texts[0], texts[1][:5]]


@pytest.fixture(autouse=True)
def short_blocks(monkeypatch):
    monkeypatch.setattr(trie, "MAX_BLOCK_QUERIES", 17)


@pytest.mark.parametrize(
    ("family", "uses_tree_attention"),
    [("llama", True), ("gpt2", True), ("qwen2", True), ("bloom", False)],
)
def test_any_causal_model_matches_transformers(family, uses_tree_attention, tmp_path):
    model = load_language_model(str(save_tiny_language_model(tmp_path, family)))
    texts = sample_texts(model)
    assert model.uses_tree_attention == uses_tree_attention
    expected = reference_log_likelihoods(tmp_path, texts)
    assert model.log_likelihoods(texts) == pytest.approx(expected, rel=1e-5)


def save_wide_llama(folder, **overrides):
    """Save a Llama that is wide enough to be quantized, with norm weights other than 1."""
    config = {"hidden_size": 256, "initializer_range": 0.06} | overrides
    model = AutoModelForCausalLM.from_pretrained(save_tiny_language_model(folder, **config))
    for name, weight in model.named_parameters():
        if "norm" in name:
            weight.data.uniform_(0.5, 1.5)
    model.save_pretrained(folder)


def assert_int8_is_close_to_transformers(folder):
    model = load_language_model(str(folder), device="cpu")
    texts = sample_texts(model)
    expected = reference_log_likelihoods(folder, texts)
    assert isinstance(model, Int8Llama)
    assert (model.log_likelihoods(texts) - expected).std() < 0.1 * expected[:24].std()


@pytest.mark.parametrize(("tied", "lacks_vnni"), [(True, False), (False, True)])
def test_an_int8_llama_is_close_to_transformers(tied, lacks_vnni, tmp_path, monkeypatch):
    if lacks_vnni:
        monkeypatch.setattr(sessions, "signed_weights_overflow", lambda: True)
    save_wide_llama(tmp_path, tie_word_embeddings=tied)
    assert_int8_is_close_to_transformers(tmp_path)
    assert not isinstance(load_language_model(str(tmp_path), "fp32"), Int8Llama)


@pytest.mark.parametrize(
    ("added", "removed"),
    [
        ({"rope_theta": 5.0, "rope_parameters": {"rope_type": "default"}}, []),
        ({"rope_theta": 5.0}, ["rope_parameters", "head_dim"]),
        ({}, ["hidden_act", "rms_norm_eps", "bos_token_id"]),
    ],
)
def test_an_int8_llama_interprets_its_config_as_transformers_does(added, removed, tmp_path):
    save_wide_llama(tmp_path)
    config = json.loads((tmp_path / "config.json").read_text()) | added
    config = {name: value for name, value in config.items() if name not in removed}
    (tmp_path / "config.json").write_text(json.dumps(config))
    assert_int8_is_close_to_transformers(tmp_path)


@pytest.mark.parametrize(("heads", "key_value_heads"), [(2, 1), (4, 2), (8, 1), (8, 8), (16, 4)])
def test_an_int8_llama_is_close_to_fp32_for_any_head_size(heads, key_value_heads, tmp_path):
    save_wide_llama(tmp_path, num_attention_heads=heads, num_key_value_heads=key_value_heads)
    texts = np.random.default_rng(0).integers(0, 20, (20, 20)).tolist()
    int8, fp32 = (
        np.array(load_language_model(str(tmp_path), precision, "cpu").log_probabilities(texts))
        for precision in ("auto", "fp32")
    )
    assert 0 < (int8 - fp32).std() < 0.05 * fp32.std()


def test_rope_scaling_under_its_legacy_key_falls_back_to_torch(tmp_path):
    save_wide_llama(tmp_path)
    config = json.loads((tmp_path / "config.json").read_text())
    config["rope_parameters"] = {"type": "linear", "factor": 4.0}
    (tmp_path / "config.json").write_text(json.dumps(config))
    assert not isinstance(load_language_model(str(tmp_path), device="cpu"), Int8Llama)


def test_a_large_int8_llama_gives_all_its_threads_to_one_document(tmp_path, monkeypatch):
    save_wide_llama(tmp_path)
    monkeypatch.setattr("joblib.cpu_count", lambda: 3)
    monkeypatch.setattr("torch.get_num_threads", lambda: 3)
    small = load_language_model(str(tmp_path), device="cpu")
    large = load_language_model(str(tmp_path), device="cpu", is_large=True)
    assert (large.threads, large.session.get_session_options().intra_op_num_threads) == (1, 3)
    texts = sample_texts(small)
    assert large.log_likelihoods(texts) == pytest.approx(small.log_likelihoods(texts))


@pytest.mark.parametrize(
    ("family", "precision", "tolerance"),
    [("llama", "auto", 0.05), ("llama", "fp32", 1e-4), ("bloom", "fp32", 1e-4)],
)
def test_hidden_states_match_transformers(family, precision, tolerance, tmp_path):
    if family == "llama":
        save_wide_llama(tmp_path, num_hidden_layers=6)
    else:
        save_tiny_language_model(tmp_path, family, num_hidden_layers=6)
    model = load_language_model(str(tmp_path), precision, "cpu")
    reference = AutoModelForCausalLM.from_pretrained(tmp_path)
    texts = sample_texts(model)[-6:]
    outputs = model.score_tokens(texts, with_hidden_states=True)
    for text, output in zip(texts, outputs, strict=True):
        all_layers = reference(torch.tensor([text[:-1]]), output_hidden_states=True).hidden_states
        layers = [all_layers[layer][0].detach().numpy() for layer in (2, 3, 4, 4)]
        expected = np.hstack([rows / np.sqrt((rows**2).mean(1, keepdims=True)) for rows in layers])
        assert abs(output.hidden_states - expected).mean() < tolerance


def test_with_memory_an_int8_llama_gives_the_same_outputs_and_reads_little_twice(tmp_path):
    save_wide_llama(tmp_path)
    model = load_language_model(str(tmp_path), device="cpu")
    reference = load_language_model(str(tmp_path), "fp32", "cpu")
    texts = sample_texts(model)
    rng = random.Random(0)
    calls = [[text[: rng.randint(2, 30)] for text in rng.sample(texts, 3)] for _ in range(12)]
    memory = Memory()
    for call in [*calls, texts, texts]:
        outputs = model.score_with_memory(call, True, memory)
        for output, expected in zip(outputs, reference.score_tokens(call, True), strict=True):
            assert output.log_probabilities == pytest.approx(expected.log_probabilities, abs=0.15)
            assert abs(output.hidden_states - expected.hidden_states).mean() < 0.05
    # A token is read again only to predict a new token after it.
    assert memory.kv_cache[0].shape[2] <= len(trie.Trie.from_texts(texts).prediction_nodes)


def test_an_int8_llama_uses_at_most_four_threads(tmp_path, monkeypatch):
    save_wide_llama(tmp_path)
    monkeypatch.setattr("joblib.cpu_count", lambda: 64)
    monkeypatch.setattr("torch.get_num_threads", lambda: 64)
    assert load_language_model(str(tmp_path), device="cpu").threads == 4


def test_a_trie_is_split_into_even_blocks_and_leaves_no_single_token():
    text = list(range(trie.MAX_BLOCK_QUERIES + 2))
    blocks = trie.Trie.from_texts([text]).attention_blocks(np.arange(len(text) - 1))
    assert [len(mask) for _, _, mask in blocks] == [9, 9]


def test_a_trie_has_one_node_for_each_prefix():
    texts = [[0, 1, 2, 3], [0, 2, 1, 3], [0, 1, 3, 2]]
    prefixes = {tuple(text[:size]) for text in texts for size in range(1, len(text))}
    assert len(trie.Trie.from_texts(texts).tokens) == len(prefixes) == 6


def test_an_encoder_is_refused_as_a_language_model(tiny_encoder):
    with pytest.raises(InputError, match="not a causal language model"):
        load_language_model(str(tiny_encoder))
