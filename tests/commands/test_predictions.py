"""How `evaluate` and the workflow read predictions, and how indices may be written."""

import json
from pathlib import Path

import numpy as np
import pytest

from project import ROOT
from sentorder import Constraints
from sentorder.corpora.documents import LISTING, Document, write_documents
from sentorder.evaluation.external.own_predictions import import_predictions
from sentorder.evaluation.predictions import read_predictions

CASES = ROOT / "tests/cases"
GOLD = ["A seed fell.", "It sprouted.", "A tree grew."]
SHOWN = [GOLD[1], GOLD[2], GOLD[0]]


@pytest.fixture
def measure(sentorder):
    def run(*arguments):
        return json.loads(sentorder("evaluate", *arguments, "--json"))["results"][0]

    return run


@pytest.mark.parametrize(
    "header",
    [
        "prediction|||gold",
        "Pred ||| Truth",
        "Run 3, on the dev split\n\npred|||gold",
        "# results",
        "```",
    ],
)
def test_a_header_changes_no_figure(measure, header):
    _, _, rows = (CASES / "header_line/a.txt").read_text().partition("\n")
    Path("bare.txt").write_text(rows)
    Path("a.txt").write_text(f"{header}\n{rows}")
    assert measure("a.txt") == measure("bare.txt") == measure(CASES / "header_line/a.txt")
    assert measure("a.txt")["documents"] == 3


@pytest.mark.parametrize(
    "text",
    [
        "gold|||prediction\n1 0 2|||1 0 2\n0 1 2|||1 2",
        "Predicted | Gold\n1 0 2 | 1 0 2\n1 2 | 0 1 2",
        "pred|||gold\n1 0 2|||1 0 2\npred|||gold\n1 2|||0 1 2",
        "pred\tgold\n1 0 2\t1 0 2\n1 2\t0 1 2",
    ],
)
def test_a_header_says_which_side_is_gold(measure, text):
    Path("a.txt").write_text(text)
    assert measure("a.txt", "--repair")["pmr"] == 50


def test_a_header_above_lines_of_indices(measure):
    Path("a.txt").write_text("Predicted order\n------\n0 1 2\n1 0\n")
    assert (measure("a.txt")["documents"], measure("a.txt")["pmr"]) == (2, 50)


@pytest.mark.parametrize(
    "text",
    [
        "I cannot give an order\n0 1 2\n1 0\n",
        "I cannot say.\nSorry, no.\nThe order is 2, 0, 1.\n",
        "one|||two\nthree|||four\n",
    ],
)
def test_predictions_that_cannot_be_read_never_go_to_a_model(sentorder, monkeypatch, text):
    monkeypatch.delattr("sentorder.orderer.orderer.Orderer.load")
    Path("a.txt").write_text(text)
    assert "a.txt, line 1" in sentorder("evaluate", "a.txt", fails=True)


def test_indices_count_the_sentences_beside_them(sentorder, measure):
    files = CASES / "own_sentences/a.jsonl", "--gold", CASES / "own_sentences/a_gold.jsonl"
    assert measure(*files)["pmr"] == 100
    assert "gives the answer away" not in sentorder("evaluate", *files)
    assert "--answer none" in sentorder("evaluate", files[0], fails=True)
    assert measure(files[0], "--answer", "none")["pmr"] == 0


@pytest.mark.parametrize(
    "row",
    [
        {"sentences": SHOWN, "order": [2, 0, 1]},
        {"text": " ".join(SHOWN), "prediction": "It goes 3, 1, 2."},
        {"sentence1": SHOWN[0], "sentence2": SHOWN[1], "sentence3": SHOWN[2], "pred": "CAB"},
        {"shuffled": SHOWN, "pred": [2.0, 0.0, 1.0]},
        {"sentences": GOLD, "shuffled_sentences": SHOWN, "pred": [2, 0, 1]},
        {
            "sentences": [f"{n}. {s.upper()}" for n, s in zip("BCA", SHOWN, strict=True)],
            "pred": "ABC",
        },
        {"text": "Put these three in order.", "pred": [0, 1, 2]},
        {"input": SHOWN, "predicted_order": [2, 0, 1]},
        {"prediction": GOLD},
    ],
    ids=range(9),
)
def test_the_command_and_the_workflow_agree(measure, row):
    Path("a.jsonl").write_text(json.dumps({"id": "a"} | row))
    Path("gold.jsonl").write_text(json.dumps({"id": "a", "sentences": GOLD}))
    assert measure("a.jsonl", "--gold", "gold.jsonl")["pmr"] == 100
    write_documents(Path("test.parquet"), [Document("a", GOLD)])
    LISTING.write_json(Path("listing.json"), {"test": []})
    import_predictions(Path(), Path("a.jsonl"), Path(), "test")
    assert list(read_predictions(Path("predictions.parquet"))["order"][0]) == [0, 1, 2]


def test_sentences_that_are_the_result_of_the_indices_are_not_ordered_again(measure):
    Path("a.jsonl").write_text(json.dumps({"sentences": GOLD, "order": [2, 0, 1]}))
    Path("gold.jsonl").write_text(json.dumps({"sentences": SHOWN, "answer": [2, 0, 1]}))
    assert measure("a.jsonl", "--gold", "gold.jsonl")["pmr"] == 100


@pytest.mark.parametrize("style", ["%.18e", "%.0E", "%.1f", "%.3f", "%d"])
@pytest.mark.parametrize(("name", "separator"), [("a.txt", " "), ("a.csv", ",")])
def test_orders_as_numpy_saves_them(measure, style, name, separator):
    np.savetxt(name, [[2, 0, 1], [0, 2, 1]], style, separator)
    Path("gold.txt").write_text("2 0 1\n0 1 2\n")
    assert measure(name, "--gold", "gold.txt")["pmr"] == 50


def test_a_fraction_is_no_index(sentorder):
    Path("a.txt").write_text("2.5 0 1\n")
    Path("gold.txt").write_text("2 0 1\n")
    assert "a.txt, line 1" in sentorder("evaluate", "a.txt", "--gold", "gold.txt", fails=True)


def test_the_gold_of_a_file_of_scores_may_be_floats(measure):
    row = {"p": [[0, 0.1], [0.9, 0]], "gold": [1.0, "0"]}
    Path("a.jsonl").write_text(json.dumps(row))
    assert measure("a.jsonl")["pmr"] == 100


@pytest.fixture
def orders(sentorder, tiny_model):
    def run(*arguments):
        output = sentorder("order", *arguments, "-m", tiny_model, "--json")
        return [json.loads(line)["order"] for line in output.splitlines()]

    return run


def test_a_constraint_that_pandas_wrote_is_obeyed(orders):
    assert orders(CASES / "float_numbers/a.jsonl")[0][0] == 2


@pytest.mark.parametrize("style", ["{}.0", '"{}"', "{}E+00", '"{}.00"'])
def test_a_constraint_however_its_number_is_written(orders, style):
    units = json.dumps(GOLD)
    zero, one, two = (style.format(index) for index in range(3))
    rows = [f'"first": {two}, "last": {zero}', f'"keep": [{two}, {one}, {zero}], "first": NaN']
    rows.append(f'"before": [[{two}, {one}], [{one}, {zero}]], "last": null')
    Path("a.jsonl").write_text("".join(f'{{"sentences": {units}, {row}}}\n' for row in rows))
    assert orders("a.jsonl") == [[2, 1, 0]] * 3
    text = " ".join(GOLD)
    Path("a.csv").write_text(f'text,first,before\n{text},{two},"[(1, 0)]"\n{text},,"[[2,1],[1,0]]"')
    assert orders("a.csv") == [[2, 1, 0]] * 2


@pytest.mark.parametrize(
    "field",
    [{"first": 1.5}, {"first": "two"}, {"last": True}, {"last": [1]}, {"keep": 1}, {"keep": [0.5]}],
    ids=range(6),
)
def test_any_other_value_of_a_constraint_is_refused(sentorder, field):
    Path("a.jsonl").write_text(json.dumps({"sentences": GOLD} | field))
    assert "a.jsonl, line 1" in sentorder("order", "a.jsonl", "-m", "absent", fails=True)


def test_positions_flags_and_python_take_floats_too(orders):
    Path("a.csv").write_text("id,position,sentence\na,1E+01,Two.\na,2.0,One.\n")
    assert orders("a.csv", "--first", "2.0") == [[1, 0]]
    given = Constraints(np.float64(2), float("nan"), [(1.0, np.int8(0))], np.array([1.0, 0.0]))
    assert given == Constraints(2, None, [(1, 0)], [1, 0])
