"""`sentorder evaluate` on two files of predictions."""

import json
from pathlib import Path

import pytest

RIGHT = [0, 1, 2]
WRONG = [2, 1, 0]


def write(name, orders, **columns):
    rows = ({"id": f"d{i}", **order, **columns} for i, order in orders)
    Path(name).write_text("".join(json.dumps(row) + "\n" for row in rows))


@pytest.mark.parametrize("gold", [[], ["--gold", "gold.jsonl"]])
def test_two_files_are_paired_by_id_and_tested(sentorder, gold):
    write("gold.jsonl", enumerate([{"gold": RIGHT}] * 20))
    write("a.jsonl", enumerate([{"order": WRONG}] * 10 + [{"order": RIGHT}] * 10))
    write("b.jsonl", list(enumerate([{"order": WRONG}] * 7 + [{"order": RIGHT}] * 13))[::-1])
    found = json.loads(sentorder("evaluate", "a.jsonl", "b.jsonl", *gold, "--json"))
    assert {row["system"]: row["pmr"] for row in found["results"]} == {"a.jsonl": 50, "b.jsonl": 65}
    pmr, tau = found["comparisons"]
    assert (pmr["difference"], tau["difference"]) == pytest.approx((15, 0.3))
    # Three documents differ, all in one direction, so the exact p-value is 2 / 2**3.
    assert pmr["p"] == pytest.approx(0.25, abs=0.03)
    printed = sentorder("evaluate", "a.jsonl", "b.jsonl", *gold)
    assert "pmr of b.jsonl minus a.jsonl: +15.00 (95% interval" in printed


def test_too_few_documents_give_a_test_without_an_interval(sentorder):
    Path("a.txt").write_text("0 1 2\n2 1 0\n")
    Path("b.txt").write_text("0 1 2\n0 1 2\n")
    test = json.loads(sentorder("evaluate", "a.txt", "b.txt", "--json"))["comparisons"][0]
    assert (test["difference"], test["low"], test["high"]) == (50, None, None)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("0 1 2\n", "have 2 and 1 documents"),
        ("0 1 2\n0 1 2 3\n", "b.txt, line 2 and a.txt, line 2 are different documents"),
        ("We mix.\nWe bake.\n\nWe eat.\nWe rest.\n", "Pass the correct orders with --gold"),
    ],
)
def test_files_of_different_documents_are_not_compared(sentorder, text, message):
    Path("a.txt").write_text("0 1 2\n2 1 0\n")
    Path("b.txt").write_text(text)
    assert message in sentorder("evaluate", "a.txt", "b.txt", fails=True)
