"""The time limit of each document's search, whose default depends on the document's size."""

import pytest

from samples import recipes
from sentorder import Orderer
from sentorder.decoding.order import solver
from sentorder.decoding.stopping import seconds_left
from sentorder.orderer import time_limits


@pytest.mark.parametrize("rerank", [False, True])
@pytest.mark.parametrize(
    ("time_limit", "expected"), [({}, [1000, 5000]), ({"time_limit": 3000}, [3000, 3000])]
)
def test_only_the_default_limit_is_shorter_for_a_long_document(
    weak_model, tiny_language_model, monkeypatch, rerank, time_limit, expected
):
    monkeypatch.setattr(time_limits, "DEFAULT_SECONDS", 5000)
    monkeypatch.setattr(time_limits, "LONG_DOCUMENT_SECONDS", 1000)
    monkeypatch.setattr(time_limits, "MAX_UNITS_FOR_DEFAULT", 15)
    seconds_by_size = {}
    branch_and_cut = solver.branch_and_cut

    def record_and_stop_at_once(before, step, deadline, *options):
        seconds_by_size.setdefault(len(before), round(seconds_left(deadline), -3))
        return branch_and_cut(before, step, 0)

    monkeypatch.setattr(solver, "branch_and_cut", record_and_stop_at_once)
    units = [unit for document in recipes(6, 0, sizes=[4]) for unit in document]
    orderer = Orderer.load(weak_model, rerank=rerank and tiny_language_model)
    results = orderer.order_batch([units[:16], units[:15]], **time_limit)
    assert [len(result.order) for result in results] == [16, 15]
    assert [seconds_by_size[16], seconds_by_size[15]] == expected
