"""`sentorder evaluate` on its three kinds of input: predictions, scores and gold documents."""

import csv
import json
from itertools import permutations
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from samples import as_text, btsort_file, recipes
from sentorder import Ordered, Orderer
from sentorder.evaluation.external.pair_scores import summarize_predictions
from sentorder.evaluation.ordering import prediction_rows
from sentorder.evaluation.settings import DecodeSettings
from sentorder.scoring.scores import DocumentScores

# The first document is predicted exactly, and the second with one of its three pairs swapped.
GOLD = [[2, 0, 1], [1, 2, 0]]
PREDICTED = [[2, 0, 1], [2, 1, 0]]
SENTENCES = [["a .", "b .", "c ."], ["d .", "e .", "f ."]]

# The two stories of tests/cases/exam_answers/a.txt, in the order that its answer lines give.
EXAM_STORIES = [
    "A neighbour gave her some seeds.",
    "She planted them along the fence.",
    "Shoots came up within a week.",
    "By August they were taller than the shed.",
    "The bus stopped on the hill.",
    "The driver got out to look.",
    "He found that a belt had snapped.",
    "Everyone had to walk the last mile.",
]


def json_lines(rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


def index_lines(orders, start=0):
    return "".join(" ".join(str(i + start) for i in order) + "\n" for order in orders)


def sentences_in(orders):
    return [[document[i] for i in order] for document, order in zip(SENTENCES, orders, strict=True)]


def generated_text(order):
    """Return an order as a sequence-to-sequence model would write it."""
    return " ".join(map(str, order)) + " <eos>"


REBART = [
    {"shuf_sents": sentences, "orig_sents": list(map(str, gold))}
    for sentences, gold in zip(SENTENCES, GOLD, strict=True)
]
FILES = {
    "rebart.jsonl": json_lines(REBART),
    "gold.txt": index_lines(GOLD),
    "gold text.txt": as_text(sentences_in(GOLD)),
    "indices.txt": index_lines(PREDICTED),
    "from one.txt": index_lines(PREDICTED, 1),
    "lists.jsonl": json_lines(PREDICTED),
    "text.txt": as_text(sentences_in(PREDICTED)),
    "both.jsonl": json_lines(
        row | {"order": order} for row, order in zip(REBART, PREDICTED, strict=True)
    ),
    "generated.jsonl": json_lines(
        {"gold": generated_text(gold), "predictions": [generated_text(order)]}
        for gold, order in zip(GOLD, PREDICTED, strict=True)
    ),
    "table.csv": "Gold;Prediction\n2 0 1;2 0 1\n1 2 0;2 1 0\n",
    "positions.txt": "0 1 2\n1 0 2\n",
    "broken.txt": "2 0 1\n2 2 1 7\n",
    "garbled.jsonl": json_lines({"order": order} for order in ([2, 0], "2 1 -1 <S>")),
    "test_results_mine.jsonl": json_lines(
        {"shuf_sents": sentences, "order": order}
        for sentences, order in zip(SENTENCES, PREDICTED, strict=True)
    ),
}


@pytest.fixture
def evaluate(sentorder):
    """Write `FILES`, and return a function that runs `evaluate --json` and parses its report."""
    for name, content in FILES.items():
        Path(name).write_text(content)

    def run(*arguments):
        return json.loads(sentorder("evaluate", *arguments, "--json"))

    return run


@pytest.mark.parametrize(
    "arguments",
    [
        *((name, "--gold", "rebart.jsonl") for name in ("indices.txt", "from one.txt", "text.txt")),
        ("lists.jsonl", "--gold", "gold.txt"),
        ("garbled.jsonl", "--gold", "gold.txt", "--repair"),
        ("test_results_mine.jsonl", "--gold", "gold text.txt"),
        ("text.txt", "--gold", "gold text.txt"),
        ("broken.txt", "--gold", "rebart.jsonl", "--repair"),
        *([name] for name in ("both.jsonl", "generated.jsonl", "table.csv", "positions.txt")),
    ],
)
def test_every_form_of_predictions_gives_the_same_metrics(evaluate, arguments):
    (row,) = evaluate(*arguments)["results"]
    assert (row["pmr"], row["tau"], row["acc"]) == pytest.approx((50, 2 / 3, 400 / 6))


def test_evaluate_warns_when_the_numbering_leaks_the_answer(evaluate):
    assert evaluate("both.jsonl")["numbering"] == {"input_order_tau": pytest.approx(-1 / 3)}
    assert "gives the answer away" not in evaluate("positions.txt")["notes"][-1]
    Path("many.txt").write_text(FILES["positions.txt"] * 5)
    assert "gives the answer away" in evaluate("many.txt")["notes"][-1]


def test_a_model_scores_the_same_directly_and_through_its_output(evaluate, with_model, tiny_model):
    documents = recipes(4, 3)
    rows = [{"shuf_sents": d[::-1], "orig_sents": list(range(len(d)))[::-1]} for d in documents]
    Path("test.jsonl").write_text(json_lines(rows))
    report = evaluate("test.jsonl", "--model", tiny_model)
    assert [row["pmr"] for row in report["results"]] == [100] * 3
    assert report["numbering"] == {"set_tau_spread": 0}

    Path("right.txt").write_text(as_text(documents))
    with_model("order", "test.jsonl", "--json", "-o", "ours.jsonl")
    for gold in ("test.jsonl", "right.txt"):
        assert evaluate("ours.jsonl", "--gold", gold)["results"][0]["pmr"] == 100


def test_a_model_is_scored_against_the_answers_of_an_exam(cases, evaluate, tiny_model, monkeypatch):
    sizes = []

    def order_perfectly(self, documents):
        for sentences in documents:
            sizes.append(len(sentences))
            unlabeled = [sentence.partition(". ")[2] for sentence in sentences]
            order = sorted(range(len(sentences)), key=lambda i: EXAM_STORIES.index(unlabeled[i]))
            yield Ordered(order, [sentences[i] for i in order], True, [], None, order)

    monkeypatch.setattr(Orderer, "order_each", order_perfectly)
    # Neither story is printed in its right order, so a perfect model scores 0 without the answers.
    results = evaluate("exam_answers/a.txt", "-m", tiny_model)["results"]
    assert [(row["documents"], row["pmr"], row["tau"]) for row in results] == [(2, 100, 1)] * 3
    assert sizes == [4, 4] * 3  # once for each numbering


def test_each_of_bertsps_two_score_files_goes_to_its_own_decoders(evaluate, sentorder):
    Path("run").mkdir()
    cyclic_pairs = [(0, 1, 2), (1, 2, 2), (0, 2, -2)]
    correct_pairs = [(a, b, 2 if a < b else -2) for a, b in permutations(range(3), 2)]
    for name, pairs in {"TopoSort": cyclic_pairs, "TSP": correct_pairs}.items():
        lines = [
            f"1-3-{len(pairs)}\ts{a}\ts{b}\t1\t{a}\t{b}\t0\t{logit}\t1\n" for a, b, logit in pairs
        ]
        Path(f"run/test_results_{name}.tsv").write_text("".join(lines))

    report = evaluate("run", "--subset", "cyclic")
    pmr = {(row["system"], row["indexing"]): row["pmr"] for row in report["results"]}
    assert (pmr["toposort", "correct"], pmr["toposort", "reverse"]) == (100, 0)
    assert pmr["atsp", "correct"] == pmr["atsp", "reverse"] == 100
    assert report["numbering"]["lop_tau_spread"] == 0
    assert report["numbering"]["toposort_tau_spread"] > 0

    output = sentorder("evaluate", "run", "--indexing", "reverse")
    assert "toposort depends on the numbering" in output
    assert "no acyclic document" in sentorder("evaluate", "run", "--subset", "acyclic", fails=True)


def test_the_reference_scores_give_the_expected_metrics(evaluate, shared):
    with (shared / "reference/btsort_nips_expected.tsv").open() as table:
        rows = [row for row in csv.DictReader(table, delimiter="\t") if row["subset"] == "all"]
    results = evaluate(shared / "reference/btsort_nips_logits.tsv")["results"]
    results_by_key = {(row["system"], row["indexing"]): row for row in results}
    for expected in rows:
        actual = results_by_key[
            expected["decoder"], expected["indexing"].replace("any", "shuffled")
        ]
        for metric in ("documents", "pmr", "acc", "tau"):
            assert actual[metric] == pytest.approx(float(expected[metric]), abs=0.001)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["broken.txt", "--gold", "gold.txt"], "broken.txt, line 2: the order does not list"),
        (["text.txt", "--gold", "gold.txt"], "one has indices"),
        (["indices.txt", "--gold", "one.txt"], "has 2 documents and one.txt has 1"),
        (["indices.txt", "--decoder", "lop"], "--decoder does not apply"),
        (["indices.txt", "--rerank"], "--rerank does not apply"),
        (["broken.txt", "--repair"], "Pass --gold"),
        (["test_results.tsv", "--decoder", "tsp"], "Unknown decoder 'tsp'"),
        (["test_results_cut.tsv"], "lacks some pairs"),
        (["test_results.tsv", "test_results.tsv"], "one at a time"),
    ],
)
def test_bad_input_and_flags_that_do_not_apply_are_refused(evaluate, sentorder, arguments, message):
    scores = btsort_file(SENTENCES)
    Path("one.txt").write_text("0 1 2\n")
    Path("test_results.tsv").write_text(scores)
    Path("test_results_cut.tsv").write_text("".join(scores.splitlines(True)[:-1]))
    assert message in sentorder("evaluate", *arguments, fails=True)


@pytest.mark.parametrize("suffix", ["csv", "tsv", "jsonl", "txt"])
def test_an_empty_gold_file_is_refused(sentorder, suffix):
    Path("orders.txt").write_text(index_lines(PREDICTED))
    Path(f"gold.{suffix}").touch()
    message = sentorder("evaluate", "orders.txt", "--gold", f"gold.{suffix}", fails=True)
    assert f"gold.{suffix} is empty" in message


def test_a_timeout_under_any_numbering_is_reported():
    document = DocumentScores("a", np.arange(3), {"precedence": np.triu(np.ones((3, 3)), 1)})
    rows = pd.DataFrame(prediction_rows(document, DecodeSettings(shuffles=2)))
    rows["timed_out"] = rows["indexing"] == "shuffled"
    notes = summarize_predictions(rows, ["lop"], shuffles=2).notes
    assert "lop reached its time limit on 1 documents." in notes
