"""Shipping a model as the package's ready model."""

import numpy as np
import pandas as pd
import pytest

from project import contents
from sentorder import InputError
from sentorder.corpora.documents import COUNTS_FORMAT
from sentorder.models.card import copy_model, read_verified_card
from sentorder.orderer.shipping import count_sources, ship
from sentorder.reranking.judge import add_judge, read_config_and_judge


def write_mix(folder, **documents_drawn):
    """Write the counts of a mix of datasets that have 30 documents each, and return its folder."""
    folder.mkdir()
    counts = {
        name: {"drawn": drawn, "distinct": min(drawn, 30)}
        for name, drawn in documents_drawn.items()
    }
    COUNTS_FORMAT.write_json(folder / "counts.json", {"mix": counts})
    return folder


def write_metrics(folder, **taus):
    """Write a table with the reranked tau of each dataset, and return its path."""
    rows = [
        {"dataset": name, "documents": 9, "tau": tau - 0.2, "reranked_tau": tau}
        for name, tau in taus.items()
    ]
    pd.DataFrame(rows).to_csv(folder / "table.csv", index=False)
    return folder / "table.csv"


def test_the_sources_of_several_mixes_are_combined(tmp_path):
    mixes = [write_mix(tmp_path / "a", news=20, tales=5), write_mix(tmp_path / "b", news=50)]
    assert count_sources(mixes, {"news": "CC0", "tales": "MIT"}) == {
        "news": {"note": "CC0", "drawn": 70, "distinct": 30},
        "tales": {"note": "MIT", "drawn": 5, "distinct": 5},
    }


def test_a_full_model_ships_as_a_delta_with_its_judge(weak_model, tmp_path):
    model = tmp_path / "model"
    model.mkdir()
    copy_model(model, weak_model, {"rerank": {"language_model": "any"}})
    add_judge(model, np.arange(3.0), {}, {"rerank": {"language_model": "any"}})
    mixes = {"scorer": [write_mix(tmp_path / "mix", news=1)]}
    ready = tmp_path / "ready"
    ship(ready, model, mixes, None, {"news": ""})
    files = ["difference.safetensors", "head.safetensors", "judge.safetensors"]
    assert read_verified_card(ready)["files"] == files
    assert read_config_and_judge(ready, {})[1].head.tolist() == [0, 1, 2]


@pytest.mark.parametrize(
    ("has_judge", "taus", "message"),
    [
        (False, {"news": 0.1, "tales": 0.6}, "mean tau of 0.150, and the current one has 0.350"),
        (True, {"news": 0.9, "toy": 1.0}, "not measured on as many documents of tales"),
        (True, {"news": 0.1, "tales": 0.6}, "mean tau of 0.350, and the current one has 0.550"),
    ],
)
def test_a_worse_model_does_not_replace_the_ready_one(
    weak_model, tmp_path, caplog, has_judge, taus, message
):
    model = tmp_path / "model"
    model.mkdir()
    copy_model(model, weak_model, {})
    add_judge(model, np.arange(3.0), {}, {"rerank": {}})
    mixes = {"scorer": [write_mix(tmp_path / "mix", news=1)]}
    notes = {"news": ""}
    ready = tmp_path / "ready"
    ship(ready, model, mixes, write_metrics(tmp_path, news=0.5, tales=0.6), notes)
    assert "New: difference.safetensors, head.safetensors, judge.safetensors" in caplog.text

    before = contents(ready)
    worse_model = model if has_judge else weak_model
    with pytest.raises(InputError, match=message):
        ship(ready, worse_model, mixes, write_metrics(tmp_path, **taus), notes)
    assert contents(ready) == before

    ship(ready, model, mixes, write_metrics(tmp_path, news=0.6, tales=0.6), notes)
    assert "New: `figures`." in caplog.text

    ship(ready, weak_model, mixes, write_metrics(tmp_path, news=0.6, tales=0.6), notes)
    assert "It has no judge: ship the experiment `judge`" in caplog.text
