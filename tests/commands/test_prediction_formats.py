"""The ways in which a file given to `sentorder evaluate` may write its orders and its header."""

import json
from pathlib import Path

import numpy as np
import pytest


@pytest.mark.parametrize(
    "line",
    [
        "BDAC",
        "b, d, a, c",
        "B-D-A-C",
        "7. BDAC",
        "QSPR",
        "2413",
        "2-4-1-3",
        "B > D > A > C",
        "Q1. BDAC",
        "11\tBDAC",
        "Answer: BDAC",
        "CEBD",
        "11\t1 3 0 2",
    ],
)
def test_an_order_is_read_in_any_notation(metrics, line):
    Path("a.txt").write_text(f"{line}\n")
    Path("gold.txt").write_text("1 3 2 0\n")
    row = metrics("a.txt", "--gold", "gold.txt")
    assert (row["documents"], row["pmr"], round(row["tau"], 4)) == (1, 0, 0.6667)


@pytest.mark.parametrize(
    "line",
    [
        "The correct order is 2, 4, 1, 3.",
        "**Answer:** [2, 4, 1, 3]",
        "Sure! For these 4 sentences: 2 -> 4 -> 1 -> 3",
        "Sentence 2, sentence 4, sentence 1, then sentence 3",
        "I think it is B, D, A and C.",
    ],
)
def test_words_around_an_order_do_not_change_it(metrics, line):
    Path("a.txt").write_text(f"{line}\n")
    Path("gold.txt").write_text("2 4 1 3\n")
    row = metrics("a.txt", "--gold", "gold.txt")
    assert (row["documents"], row["tau"]) == (1, 1)


def test_an_order_may_have_one_column_per_position(cases, metrics):
    rows = "".join(f"T{n},3,2,0,1\n" for n in range(3))
    Path("mine.csv").write_text(f"ID,answer_0,answer_1,answer_2,answer_3\n{rows}")
    row = metrics("mine.csv", "--gold", "shuffled_with_answers/a.csv")
    assert (row["documents"], row["pmr"], round(row["tau"], 4)) == (3, 0, 0.6667)


@pytest.mark.parametrize("style", ["%.18e", "%.0E", "%.1f", "%.3f", "%d"])
@pytest.mark.parametrize(("name", "separator"), [("a.txt", " "), ("a.csv", ",")])
def test_orders_saved_by_numpy_are_read(metrics, style, name, separator):
    np.savetxt(name, [[2, 0, 1], [0, 2, 1]], style, separator)
    Path("gold.txt").write_text("2 0 1\n0 1 2\n")
    assert metrics(name, "--gold", "gold.txt")["pmr"] == 50


def test_a_fraction_is_refused_as_an_index(sentorder):
    Path("a.txt").write_text("2.5 0 1\n")
    Path("gold.txt").write_text("2 0 1\n")
    assert "a.txt, line 1" in sentorder("evaluate", "a.txt", "--gold", "gold.txt", fails=True)


def test_the_gold_order_in_a_file_of_scores_may_be_floats_or_strings(metrics):
    row = {"p": [[0, 0.1], [0.9, 0]], "gold": [1.0, "0"]}
    Path("a.jsonl").write_text(json.dumps(row))
    assert metrics("a.jsonl")["pmr"] == 100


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
def test_a_header_line_does_not_change_the_metrics(cases, metrics, header):
    _, _, rows = Path("header_line/a.txt").read_text().partition("\n")
    Path("bare.txt").write_text(rows)
    Path("a.txt").write_text(f"{header}\n{rows}")
    assert metrics("a.txt") == metrics("bare.txt") == metrics("header_line/a.txt")
    assert metrics("a.txt")["documents"] == 3


@pytest.mark.parametrize(
    "text",
    [
        "gold|||prediction\n1 0 2|||1 0 2\n0 1 2|||1 2",
        "Predicted | Gold\n1 0 2 | 1 0 2\n1 2 | 0 1 2",
        "pred|||gold\n1 0 2|||1 0 2\npred|||gold\n1 2|||0 1 2",
        "pred\tgold\n1 0 2\t1 0 2\n1 2\t0 1 2",
    ],
)
def test_a_header_says_which_side_is_gold(metrics, text):
    Path("a.txt").write_text(text)
    assert metrics("a.txt", "--repair")["pmr"] == 50


def test_a_header_above_lines_of_indices_is_skipped(metrics):
    Path("a.txt").write_text("Predicted order\n------\n0 1 2\n1 0\n")
    assert (metrics("a.txt")["documents"], metrics("a.txt")["pmr"]) == (2, 50)


@pytest.mark.parametrize(
    "text",
    [
        "I cannot give an order\n0 1 2\n1 0\n",
        "I cannot say.\nSorry, no.\nThe order is 2, 0, 1.\n",
        "one|||two\nthree|||four\n",
    ],
)
def test_unreadable_predictions_are_refused_without_loading_a_model(sentorder, monkeypatch, text):
    monkeypatch.delattr("sentorder.orderer.orderer.Orderer.load")
    Path("a.txt").write_text(text)
    assert "a.txt, line 1" in sentorder("evaluate", "a.txt", fails=True)
