"""How `sentorder evaluate` and the workflow match predictions to gold orders, and repair them."""

import json
from pathlib import Path

import pytest

from sentorder.corpora.documents import LISTING_FORMAT, Document, write_documents
from sentorder.evaluation.external.own_predictions import import_predictions
from sentorder.evaluation.predictions import read_predictions

GOLD = ["A seed fell.", "It sprouted.", "A tree grew."]
SHUFFLED = [GOLD[1], GOLD[2], GOLD[0]]


def documents_pmr_tau(row):
    return row["documents"], round(row["pmr"], 2), round(row["tau"], 4)


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ("shuffled_with_answers/a_right.jsonl --gold shuffled_with_answers/a.csv", (3, 100, 1)),
        ("numbered_steps/a_pred.txt --gold numbered_steps/a.txt", (2, 0, -1)),
        ("jumble_labels/a_plain.txt --gold jumble_labels/a.txt", (3, 100, 1)),
        ("jumble_answers/a.txt --gold jumble_answers/a_gold.txt", (3, 100, 1)),
        ("nseg_pred/a.txt", (3, 66.67, 0.8889)),
        ("rebart_markers/a.jsonl", (3, 66.67, 0.8889)),
        ("rebart_degenerate/a.jsonl --repair", (3, 33.33, -0.3333)),
        ("stack_results/a.tsv", (3, 100, 1)),
    ],
)
def test_the_sample_predictions_get_their_known_metrics(cases, metrics, arguments, expected):
    assert documents_pmr_tau(metrics(*arguments.split())) == expected


@pytest.mark.parametrize(
    ("arguments", "documents"),
    [
        ("exam_answers/a_pred.txt --gold exam_answers/a.txt", 2),
        ("chat_answers/a.txt --gold chat_answers/a_gold.txt", 3),
        ("evaluate_ids/a.csv --gold evaluate_ids/a.gold.csv", 2),
        ("answer_column/a_right.jsonl --gold answer_column/a.jsonl --answer permutation", 2),
    ],
)
def test_correct_sample_predictions_get_a_tau_of_1(cases, metrics, arguments, documents):
    row = metrics(*arguments.split())
    assert (row["documents"], row["tau"]) == (documents, 1)


@pytest.mark.parametrize(
    ("name", "text", "gold", "flags"),
    [
        ("a.csv", "id,answer\ny,0 1 2\nx,2 0 1", "id,answer\nx,2 0 1\ny,0 1 2", []),
        ("a.csv", "2,0,1\n0,1,2", "gold\n2 0 1\n0 1 2", []),
        ("a.csv", "prediction,target\n2 0 1,2 0 1", None, []),
        ("a.jsonl", '{"pred": ["Alpha 1.", "Beta 2."]}', "text\nAlpha 1. Beta 2.", ["--repair"]),
        ("a.txt", "BCA", 'text\n"B. One.\nC. Two.\nA. Three."', []),
    ],
    ids=range(5),
)
def test_correct_predictions_match_gold_in_another_form(metrics, name, text, gold, flags):
    Path(name).write_text(text)
    if gold:
        Path("gold.csv").write_text(gold)
        flags = [*flags, "--gold", "gold.csv"]
    _, pmr, tau = documents_pmr_tau(metrics(name, *flags))
    assert (pmr, tau) == (100, 1)


def test_an_ambiguous_column_an_unknown_id_and_an_invalid_answer_are_refused(cases, sentorder):
    def error_for(predictions, gold):
        return sentorder("evaluate", predictions, "--gold", gold, fails=True)

    assert "`permutation`" in error_for("answer_column/a_right.jsonl", "answer_column/a.jsonl")
    Path("a.csv").write_text(Path("evaluate_ids/a.csv").read_text().replace("p2", "p3"))
    assert "a.csv, line 3: the id 'p3'" in error_for("a.csv", "evaluate_ids/a.gold.csv")
    Path("a.txt").write_text(Path("exam_answers/a.txt").read_text().replace("CADB", "CADD"))
    assert "a.txt, line 7" in error_for("exam_answers/a_pred.txt", "a.txt")


@pytest.mark.parametrize("gold", ["0 1 2 3", "3 1 0 2"])
def test_the_score_of_a_repaired_order_does_not_depend_on_the_numbering(metrics, gold):
    Path("a.jsonl").write_text(json.dumps({"gold": gold, "pred": gold[:3]}))
    # The two missing indices are appended in reverse, so one of the six pairs is wrong.
    assert documents_pmr_tau(metrics("a.jsonl", "--repair")) == (1, 0, 0.6667)


def test_a_blank_prediction_counts_as_wrong(metrics):
    Path("a.txt").write_text("0 1\n\n0 1\n")
    Path("gold.txt").write_text("0 1\n" * 3)
    row = metrics("a.txt", "--gold", "gold.txt", "--repair")
    assert documents_pmr_tau(row) == (3, 66.67, 0.3333)


def test_indices_refer_to_the_sentences_in_their_own_row(cases, sentorder, metrics):
    predictions = "own_sentences/a.jsonl"
    arguments = [predictions, "--gold", "own_sentences/a_gold.jsonl"]
    assert metrics(*arguments)["pmr"] == 100
    assert "gives the answer away" not in sentorder("evaluate", *arguments)
    assert "--answer none" in sentorder("evaluate", predictions, fails=True)
    assert metrics(predictions, "--answer", "none")["pmr"] == 0


@pytest.mark.parametrize(
    "row",
    [
        {"sentences": SHUFFLED, "order": [2, 0, 1]},
        {"text": " ".join(SHUFFLED), "prediction": "It goes 3, 1, 2."},
        {
            "sentence1": SHUFFLED[0],
            "sentence2": SHUFFLED[1],
            "sentence3": SHUFFLED[2],
            "pred": "CAB",
        },
        {"shuffled": SHUFFLED, "pred": [2.0, 0.0, 1.0]},
        {"sentences": GOLD, "shuffled_sentences": SHUFFLED, "pred": [2, 0, 1]},
        {
            "sentences": [f"{n}. {s.upper()}" for n, s in zip("BCA", SHUFFLED, strict=True)],
            "pred": "ABC",
        },
        {"text": "Put these three in order.", "pred": [0, 1, 2]},
        {"input": SHUFFLED, "predicted_order": [2, 0, 1]},
        {"prediction": GOLD},
    ],
    ids=range(9),
)
def test_the_command_and_the_workflow_read_predictions_alike(metrics, row):
    Path("a.jsonl").write_text(json.dumps({"id": "a"} | row))
    Path("gold.jsonl").write_text(json.dumps({"id": "a", "sentences": GOLD}))
    assert metrics("a.jsonl", "--gold", "gold.jsonl")["pmr"] == 100
    write_documents(Path("test.parquet"), [Document("a", GOLD)])
    LISTING_FORMAT.write_json(Path("listing.json"), {"test": []})
    import_predictions(Path(), Path("a.jsonl"), Path(), "test")
    assert list(read_predictions(Path("predictions.parquet"))["order"][0]) == [0, 1, 2]


def test_indices_are_not_applied_again_to_sentences_that_they_already_ordered(metrics):
    Path("a.jsonl").write_text(json.dumps({"sentences": GOLD, "order": [2, 0, 1]}))
    Path("gold.jsonl").write_text(json.dumps({"sentences": SHUFFLED, "answer": [2, 0, 1]}))
    assert metrics("a.jsonl", "--gold", "gold.jsonl")["pmr"] == 100
