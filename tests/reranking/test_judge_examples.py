"""The lists of orders that a judge is trained on."""

from collections import Counter
from itertools import permutations

import numpy as np
import pytest

from samples import recipes
from sentorder.corpora.documents import Document
from sentorder.reranking import judge_examples
from sentorder.reranking.judge_examples import (
    MAX_UNITS,
    choose_candidates,
    list_columns,
    orders_one_move_away,
    read_judge_examples,
    write_judge_examples,
)
from sentorder.scoring.scores import DocumentScores


def terms_that_prefer(order, strength):
    rank = np.argsort(order)
    return {"precedence": strength * (rank[:, None] < rank).astype(float)}


@pytest.mark.parametrize("size", [2, 3, 5])
def test_every_order_that_one_move_makes_is_listed_once(size):
    gold = np.random.default_rng(size).permutation(size).tolist()

    def without(order, unit):
        return [other for other in order if other != unit]

    expected = [
        list(order)
        for order in permutations(gold)
        if list(order) != gold and any(without(order, u) == without(gold, u) for u in gold)
    ]
    assert sorted(orders_one_move_away(gold)) == sorted(expected)


def test_a_document_gives_moves_if_its_gold_order_is_not_a_candidate(monkeypatch):
    monkeypatch.setattr(judge_examples, "MOVES_SHARE", 0)
    gold = [2, 0, 3, 1]
    kind, right, wrong = choose_candidates(terms_that_prefer(gold, 2.0), gold, "")
    assert (kind, right.order, right.score) == ("orders", gold, 12)
    assert [result.score for result in wrong] == [10, 10, 10]  # the three swaps of neighbors

    kind, right, wrong = choose_candidates(terms_that_prefer(gold[::-1], 2.0), gold, "")
    assert (kind, right.order, right.score) == ("moves", gold, 0)
    assert [result.score for result in wrong] == [6, 6, 4, 4, 4, 4]


def test_wrong_orders_are_sampled_uniformly_whatever_their_score(monkeypatch):
    monkeypatch.setattr(judge_examples, "MOVES_SHARE", 0)
    logits = np.array([[0, 0.1, 0.3], [-0.1, 0, 0.2], [-0.3, -0.2, 0]])
    counts = Counter()
    for seed in range(400):
        scores = DocumentScores(str(seed), np.arange(3), {"precedence": logits})
        columns = list_columns(Document(str(seed), list("abc")), scores, 0, "train")
        counts.update(map(tuple, columns["orders"]))
    assert counts.pop((0, 1, 2)) == 400
    assert np.array(list(counts.values())) / 400 == pytest.approx([0.6] * 5, abs=0.08)


def test_a_document_that_the_scorer_is_sure_of_has_wrong_orders_only_in_dev():
    scores = DocumentScores("", np.arange(2), {"precedence": np.array([[0, 9.0], [-9.0, 0]])})
    for split, orders in (("train", [[0, 1]]), ("dev", [[0, 1], [1, 0]])):
        assert list_columns(Document("", ["a", "b"]), scores, 0, split)["orders"] == orders


@pytest.fixture(scope="module")
def written(weak_model, tmp_path_factory):
    """A folder of examples from short and long documents, and those documents."""
    texts = recipes(30, 0, sizes=[3, 4])
    texts += [texts[i] + texts[i + 1] + texts[i + 2] for i in range(0, 30, 3)]
    documents = [Document(f"bread/{index}", text) for index, text in enumerate(texts)]
    folder = tmp_path_factory.mktemp("examples")
    write_judge_examples(folder, weak_model, {"train": documents})
    return folder, documents


def test_a_long_document_gives_links_into_one_unit_or_else_an_excerpt(written):
    folder, documents = written
    examples = read_judge_examples(folder, "train", documents)
    long = [example for example in examples if len(example.document.sentences) > MAX_UNITS]
    assert 0 < sum(example.kind == "links" for example in long) < len(long)
    for example in long:
        gold = example.orders[example.gold_index]
        assert gold == list(range(gold[0], gold[-1] + 1))
        if example.kind == "links":
            assert {unit for _, unit in example.orders} == {gold[1]}
            assert len({first for first, _ in example.orders}) == 4
        else:
            assert all(sorted(order) == gold for order in example.orders)


def test_an_id_names_a_dataset_only_in_a_mix(written):
    folder, documents = written
    for is_mix, dataset in ((True, "bread"), (False, "")):
        examples = read_judge_examples(folder, "train", documents, is_mix)
        assert {example.dataset for example in examples} == {dataset}
