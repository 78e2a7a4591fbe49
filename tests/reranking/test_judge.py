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
from sentorder.reranking.features import pool_states
from sentorder.reranking.judge import JUDGE_FILE
from sentorder.reranking.judge_examples import EXAMPLES_FILE, SCHEMA, thinned
from sentorder.reranking.judge_training import WEIGHTS, JudgeExample, fit_judge_weights, train_judge
from sentorder.reranking.language.model import TokenizedDocument
from sentorder.reranking.settings import RerankSettings


def test_traits_are_each_units_opening_mean_and_end():
    text = TokenizedDocument([0, 0], [[1], [1, 1, 1, 1]], [[2], [2, 2, 2]], [3])
    states = np.array([[99], [99], [1], [2], [3], [4], [10]], np.float32)
    opening = (1 + 2 / 2 + 3 / 3 + 4 / 4) / (1 + 1 / 2 + 1 / 3 + 1 / 4)
    expected = [2 * opening + 10, 2 * 2.5 + 10, 2 * 4 + 10]
    assert pool_states(states, text, [1, 0]) == pytest.approx(expected)


def test_wrong_orders_are_drawn_evenly_whatever_their_score():
    listed = [Result([rank], -rank, True) for rank in range(7)]
    kept = [r.order[0] for seed in range(600) for r in thinned(listed, [2], str(seed))]
    assert np.bincount(kept) / 600 == pytest.approx([0.5, 0.5, 1, 0.5, 0.5, 0.5, 0.5], abs=0.06)


def lessons_under(truth, count, scorer_weights, rng):
    """The first trait repeats the fluency, and the second the score."""
    for number in range(count):
        kind, size = number % len(scorer_weights), rng.integers(2, 5)
        scores, fluency, features = *rng.normal(size=(2, size)), rng.normal(size=(size, len(truth)))
        features[:, 0], features[:, 1] = fluency, scores * kind
        chances = softmax(scorer_weights[kind] * scores + fluency + features @ truth)
        yield JudgeExample(str(kind), scores, fluency, features, rng.choice(size, p=chances))


def test_a_judge_learns_only_what_the_rest_leaves_unexplained(monkeypatch):
    monkeypatch.setattr("sentorder.reranking.judge_training.RIDGE", 10)
    truth = np.array([0, 0, 1, -0.5, 0])
    lessons = list(lessons_under(truth, 3000, (0.5, 2), np.random.default_rng(0)))
    assert fit_judge_weights(lessons) == pytest.approx(truth, abs=0.15)


def test_a_few_lessons_leave_an_earlier_judge_nearly_as_it_was():
    truth = np.array([0, 0, 1, -0.5, 0], np.float32)
    lessons = list(lessons_under(truth, 20, (1,), np.random.default_rng(0)))
    assert fit_judge_weights(lessons, truth) == pytest.approx(truth, abs=0.02)
    assert abs(fit_judge_weights(lessons)).max() < 0.02


@pytest.fixture(scope="module")
def start(weak_model, tmp_path_factory):
    """Its language model is untrained, so fluency says nothing, and only its states do."""
    blind = save_tiny_language_model(tmp_path_factory.mktemp("blind"), num_hidden_layers=4)
    folder = tmp_path_factory.mktemp("start")
    copy_model(folder, weak_model, {"rerank": {"language_model": str(blind), "k": 24}})
    return folder


def right_share(model):
    golds = recipes(40, 9, sizes=[3])
    found = model.order_batch(sorted(gold) for gold in golds)
    return np.mean([each.sentences == gold for each, gold in zip(found, golds, strict=True)])


def test_train_teaches_a_judge_that_later_models_keep(sentorder, start, tiny_language_model):
    Path("a.txt").write_text(as_text(recipes(250, 0, sizes=[3])))
    barely = ("--max-steps", 1, "--learning-rate", 1e-9)
    sentorder("train", "a.txt", "--out", "judged", "--start-from", start, "--judge", *barely)
    judged = Orderer.load("judged")
    assert right_share(judged) > right_share(Orderer.load(start)) + 0.25
    assert judged.reranker.settings.judge_weight not in (0, WEIGHTS["judge_weight"])
    assert not any(path.is_dir() for path in Path("judged").iterdir())

    document = recipes(1, 3, sizes=[3])[0]
    assert len({judged.order(each).confidence for each in permutations(document)}) == 1
    unjudged = replace(judged, reranker=replace(judged.reranker, judge=None))
    assert judged.order(document).confidence > unjudged.order(document).confidence
    assert Orderer.load("judged", rerank=tiny_language_model).reranker.judge is None

    sentorder("train", "a.txt", "--out", "later", "--start-from", "judged", *barely)
    later = Orderer.load("later").reranker
    assert (later.judge == judged.reranker.judge).all()
    assert later.settings == judged.reranker.settings

    Path("b.txt").write_text(as_text(recipes(10, 1, sizes=[3])))
    sentorder("train", "b.txt", "--out", "more", "--start-from", "judged", "--judge", *barely)
    more = Orderer.load("more").reranker
    assert np.corrcoef(more.judge, later.judge)[0, 1] > 0.9 and (more.judge != later.judge).any()
    assert more.settings.judge_weight == pytest.approx(later.settings.judge_weight, abs=0.3)

    shutil.copytree("judged", "newer")
    card = json.loads(Path("newer/sentorder.json").read_text())
    card["judge"]["version"] += 1
    Path("newer/sentorder.json").write_text(json.dumps(card))
    with pytest.raises(InputError, match="Upgrade sentorder"):
        Orderer.load("newer")
    Path("later", JUDGE_FILE).write_bytes(Path("later", JUDGE_FILE).read_bytes()[:-4] + bytes(4))
    with pytest.raises(InputError, match=r"judge\.safetensors is damaged"):
        Orderer.load("later")


def test_only_the_ids_of_a_mix_name_kinds(start, tmp_path):
    def judge(name, ids, **options):
        rng, rows = np.random.default_rng(0), []
        for number in range(40):
            row = {"id": ids.format(number), "split": "train" if number % 4 else "dev"}
            row["orders"] = rng.permutation([[0, 1], [1, 0]]).tolist()
            row["scores"], row["fluency"] = [0, -rng.random()], rng.normal(size=2).tolist()
            rows.append(row | {"traits": rng.normal(size=3).astype(np.float16).tobytes()})
        (folder := tmp_path / name).mkdir()
        copy_model(folder, start, {})
        pq.write_table(pa.Table.from_pylist(rows, SCHEMA), tmp_path / EXAMPLES_FILE)
        train_judge(folder, [tmp_path], RerankSettings(ks=[2], margins=[2]), **options)
        return (folder / JUDGE_FILE).read_bytes()

    plain = judge("plain", "{}")
    assert judge("paths", "{}/index.md") == plain != judge("mix", "{}/1", is_mix=True)


def test_a_judge_needs_a_start_that_reranks(sentorder, weak_model):
    Path("a.txt").write_text(as_text(recipes(30, 0)))
    asked = ("train", "a.txt", "--out", "m", "--judge", "--start-from", weak_model)
    assert "--judge needs a model that reranks" in sentorder(*asked, fails=True)
