"""Training a judge: what is trained must be what the reranker then runs."""

from itertools import permutations

import numpy as np
import pytest
import torch
from safetensors.numpy import save_file

from samples import recipes, save_tiny_language_model
from sentorder import Result
from sentorder.corpora.documents import Document
from sentorder.reranking import judge_lists, judge_losses, links
from sentorder.reranking.judge_examples import JudgeExample
from sentorder.reranking.judge_losses import sampled_log_probabilities, unit_cross_entropy
from sentorder.reranking.judge_task import JudgeTask
from sentorder.reranking.language import load_language_model
from sentorder.reranking.language.adapters import combine_adapters, weight_update
from sentorder.reranking.language.llama import Int8Llama
from sentorder.reranking.language.lora import export_adapters
from sentorder.reranking.language.torch_model import TorchLanguageModel
from sentorder.reranking.language.trie import Trie
from sentorder.reranking.reranker import Reranker
from sentorder.reranking.settings import JudgeTraining, RerankerConfig

UNITS = recipes(1, 0, sizes=[4])[0]
ORDERS = [[0, 1, 2, 3], [1, 0, 2, 3], [3, 1, 0, 2]]
LINKS = [[1, 2], [0, 2], [3, 2]]
SCORES = [0.5, 2.0, -1.0]
CONFIG = RerankerConfig(scorer_weight=0.7, decay=0.3, bonus=2)


def example(kind, orders):
    return JudgeExample(Document("", UNITS), "", kind, orders, SCORES)


def task_with_random_weights(folder, examples):
    """Return a task whose head and adapters are not zero, as if it had been trained."""
    model = TorchLanguageModel(folder, "cpu")
    task = JudgeTask(model, CONFIG, None, examples, examples, JudgeTraining(precision="fp32"))
    with torch.no_grad():
        for parameter in [task.head, *task.trainable["adapters"]]:
            parameter.normal_(std=0.03)
    return task


def save_adapters(task, path):
    adapters = export_adapters(task.model.model)
    save_file({name: np.ascontiguousarray(each) for name, each in adapters.items()}, path)
    return path


@pytest.mark.parametrize("family", ["llama", "gpt2"])
def test_the_reranker_gives_the_logits_that_were_trained(family, tmp_path):
    folder = save_tiny_language_model(tmp_path / family, family, num_hidden_layers=4)
    task = task_with_random_weights(folder, [example("orders", ORDERS), example("links", LINKS)])
    order_logits, link_logits = (task.forward(each)[0].detach().numpy() for each in task.train)
    adapters = save_adapters(task, tmp_path / "adapters.safetensors")
    config = task.trained_config()

    def reranker_with(adapter_file):
        model = load_language_model(str(folder), "fp32", "cpu", adapters=adapter_file)
        return Reranker(model, config, task.trained_head())

    def log_odds(reranker):
        document = reranker.model.tokenize_document(UNITS)
        candidates = [Result(*each, False) for each in zip(ORDERS, SCORES, strict=True)]
        return reranker.score_candidates(document, candidates).log_odds(config)

    reranker = reranker_with(adapters)
    assert log_odds(reranker) == pytest.approx(order_logits, abs=1e-3)
    assert log_odds(reranker_with(None)) != pytest.approx(order_logits, abs=0.05)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(links, "MIN_UNITS", 2)
        adjacency = reranker.add_link_scores(UNITS, {"adjacency": np.zeros((4, 4))})["adjacency"]
    gains = link_logits - SCORES
    assert [adjacency[tuple(link)] for link in LINKS] == pytest.approx(
        gains - gains.mean(), abs=1e-3
    )


def test_the_int8_graph_has_the_adapters_merged(wide_language_model, tmp_path):
    task = task_with_random_weights(wide_language_model, [example("orders", ORDERS)])
    adapters = save_adapters(task, tmp_path / "adapters.safetensors")
    texts = task.train[0].texts
    models = [
        TorchLanguageModel(wide_language_model, "cpu", adapters),
        Int8Llama(wide_language_model),  # first, so that its cached graph could be taken by mistake
        Int8Llama(wide_language_model, adapters=adapters),
    ]
    exact, plain, adapted = (np.concatenate(model.log_probabilities(texts)) for model in models)
    assert abs(adapted - exact).mean() < abs(plain - exact).mean() / 4


def test_combined_adapters_have_the_effect_of_both():
    rng = np.random.default_rng(0)

    def adapter(name, rank):
        return {
            f"{name}.left": rng.normal(size=(5, rank)),
            f"{name}.right": rng.normal(size=(rank, 4)),
        }

    old = adapter("a", 2) | adapter("b", 2)
    new = adapter("b", 3) | adapter("c", 3)
    for name in "abc":
        expected = weight_update(old, name) + weight_update(new, name)
        assert weight_update(combine_adapters(old, new), name) == pytest.approx(expected)


def test_each_unit_is_compared_with_itself_after_other_predecessors():
    scores = torch.tensor([[1.0, 2, 3, 4], [5, 6, 7, 8], [9, 10, 11, 12]])
    orders = [[0, 1, 2], [0, 2, 1], [1, 0, 2]]
    # For units 0, 1 and 2 and the end, the first score after each distinct predecessor.
    choices = [[1, 10], [2, 7, 9], [3, 6], [4, 8]]
    expected = sum(np.logaddexp.reduce(choice) - choice[0] for choice in choices)
    assert unit_cross_entropy(scores, orders).item() == pytest.approx(expected)


def test_the_sampled_softmax_is_close_to_the_full_one(tmp_path, monkeypatch):
    monkeypatch.setattr(judge_losses, "COMMON_TOKENS", 100)
    folder = save_tiny_language_model(tmp_path, vocab_size=6000)
    task = task_with_random_weights(folder, [example("orders", ORDERS)])
    texts = task.train[0].texts
    trie = Trie.from_texts(texts)
    with torch.no_grad():
        final_states, _ = task.model.forward_trie(trie, False)
        sampled = sampled_log_probabilities(final_states, task.model.model.lm_head.weight, trie)
    sampled = sampled[trie.predictions_by_text[0]]
    assert sampled.numpy() == pytest.approx(task.model.log_probabilities(texts)[0], abs=0.15)


def test_a_list_loses_wrong_orders_until_it_is_short_enough(tiny_language_model, monkeypatch):
    orders = [list(order) for order in permutations(range(4))][::-1]  # the gold order is last
    examples = [JudgeExample(Document("", UNITS), "", "orders", orders, list(range(24)))]
    monkeypatch.setattr(judge_lists, "MAX_LIST_TOKENS", 100)
    task = task_with_random_weights(tiny_language_model, examples)
    (kept,) = task.train
    assert task.lengths[0] <= 100
    assert 2 <= len(kept.scores) < 24
    assert kept.scores == [23, *range(len(kept.scores) - 1)]
    monkeypatch.setattr(judge_lists, "MAX_LIST_TOKENS", 10)
    assert not task_with_random_weights(tiny_language_model, examples).train
