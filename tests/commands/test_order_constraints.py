"""Constraints on `sentorder order`, given as flags or as fields of a row."""

import json
from pathlib import Path

import numpy as np
import pytest

from samples import RECIPE, as_text
from sentorder import Constraints

STORY = ["A seed fell.", "It sprouted.", "A tree grew."]


@pytest.fixture
def orders(order_records):
    """Run `order`, and return just the order of each document."""
    return lambda *arguments: [record["order"] for record in order_records(*arguments)]


def test_constraints_count_from_1_in_flags_and_from_0_in_fields(with_model, order_records):
    Path("a.txt").write_text(as_text([RECIPE]))
    output = with_model("order", "a.txt", "--first", "3", "--before", "5,1", "--keep", "4,2")
    positions = [output.splitlines().index(sentence) for sentence in RECIPE]
    assert positions[2] == 0
    assert positions[4] < positions[0]
    assert positions[3] < positions[1]

    rows = [{"sentences": ["", *RECIPE], "last": 1}, {"sentences": RECIPE, "first": None}]
    Path("a.jsonl").write_text("\n".join(map(json.dumps, rows)))
    constrained, unconstrained = order_records("a.jsonl")
    assert constrained["order"][-1] == 1
    assert unconstrained["sentences"] == RECIPE


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (
            ["--first", "0"],
            "a.txt, line 1: a constraint names unit 0, but there are 5 units, counted from 1",
        ),
        (["--keep", "2,1", "--keep", "1,2"], "make a cycle"),
        (["--diff", "--json"], "Drop one"),
        (["--before", "1"], "two numbers"),
        (["--keep", "1;2"], "commas"),
        (["--last", "2", "--before", "2,5"], "2 before 5 (before)"),
    ],
)
def test_bad_constraints_are_refused_before_a_model_is_loaded(sentorder, flags, message):
    Path("a.txt").write_text(as_text([RECIPE]))
    assert message in sentorder("order", "a.txt", "-m", "absent", *flags, fails=True)


def test_a_constraint_that_pandas_wrote_as_a_float_is_obeyed(cases, orders):
    assert orders("float_numbers/a.jsonl")[0][0] == 2


@pytest.mark.parametrize("style", ["{}.0", '"{}"', "{}E+00", '"{}.00"'])
def test_a_constraint_is_obeyed_however_its_numbers_are_written(orders, style):
    zero, one, two = (style.format(index) for index in range(3))
    fields = [
        f'"first": {two}, "last": {zero}',
        f'"keep": [{two}, {one}, {zero}], "first": NaN',
        f'"before": [[{two}, {one}], [{one}, {zero}]], "last": null',
    ]
    units = json.dumps(STORY)
    Path("a.jsonl").write_text("".join(f'{{"sentences": {units}, {row}}}\n' for row in fields))
    assert orders("a.jsonl") == [[2, 1, 0]] * 3

    text = " ".join(STORY)
    Path("a.csv").write_text(f'text,first,before\n{text},{two},"[(1, 0)]"\n{text},,"[[2,1],[1,0]]"')
    assert orders("a.csv") == [[2, 1, 0]] * 2


@pytest.mark.parametrize(
    "field",
    [{"first": 1.5}, {"first": "two"}, {"last": True}, {"last": [1]}, {"keep": 1}, {"keep": [0.5]}],
    ids=range(6),
)
def test_a_constraint_field_that_is_not_an_index_is_refused(sentorder, field):
    Path("a.jsonl").write_text(json.dumps({"sentences": STORY} | field))
    assert "a.jsonl, line 1" in sentorder("order", "a.jsonl", "-m", "absent", fails=True)


def test_whole_floats_are_accepted_in_positions_flags_and_the_api(orders):
    Path("a.csv").write_text("id,position,sentence\na,1E+01,Two.\na,2.0,One.\n")
    assert orders("a.csv", "--first", "2.0") == [[1, 0]]
    constraints = Constraints(
        np.float64(2), float("nan"), [(1.0, np.int8(0))], np.array([1.0, 0.0])
    )
    assert constraints == Constraints(2, None, [(1, 0)], [1, 0])
