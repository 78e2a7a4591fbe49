import random
from itertools import permutations

import numpy as np
import pytest
import torch
from transformers import AutoModelForCausalLM

from samples import recipes, save_tiny_language_model
from sentorder.errors import InputError
from sentorder.scoring.int8 import graph
from sentorder.scoring.int8.llama import Int8Llama
from sentorder.scoring.language import trie
from sentorder.scoring.language.loading import load_language_model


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


@pytest.mark.parametrize(("tied", "largest_weight"), [(True, None), (False, 64)])
def test_a_wide_llama_in_8_bits_is_close_to_the_library(
    tied, largest_weight, tmp_path, monkeypatch
):
    if largest_weight:
        monkeypatch.setattr(graph, "largest_weight", lambda: largest_weight)
    sizes = {"hidden_size": 256, "initializer_range": 0.06, "tie_word_embeddings": tied}
    library = AutoModelForCausalLM.from_pretrained(save_tiny_language_model(tmp_path, **sizes))
    for name, weight in library.named_parameters():
        if "norm" in name:
            weight.data.uniform_(0.5, 1.5)
    library.save_pretrained(tmp_path)
    model = load_language_model(str(tmp_path), device="cpu")
    expected = by_the_library(tmp_path, texts := orders_of(model))
    assert isinstance(model, Int8Llama)
    assert (model.log_likelihoods(texts) - expected).std() < 0.1 * expected[:24].std()
    assert not isinstance(load_language_model(str(tmp_path), "fp32"), Int8Llama)


def test_each_prefix_is_read_once():
    texts = [[0, 1, 2, 3], [0, 2, 1, 3], [0, 1, 3, 2]]
    prefixes = {tuple(text[:size]) for text in texts for size in range(1, len(text))}
    assert len(trie.Trie.of(texts).tokens) == len(prefixes) == 6


def test_an_encoder_is_no_language_model(tiny_encoder):
    with pytest.raises(InputError, match="no causal language model"):
        load_language_model(str(tiny_encoder))
