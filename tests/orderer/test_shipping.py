import numpy as np
import pandas as pd
import pytest

from project import contents
from sentorder import InputError
from sentorder.corpora.documents import COUNTS
from sentorder.models.card import copy_model, verified_card
from sentorder.orderer.shipping import ship, sources_of
from sentorder.reranking.judge import add_judge, stored_reranking


def mix_of(folder, **kinds):
    folder.mkdir()
    tallies = {name: {"drawn": drawn, "distinct": min(drawn, 30)} for name, drawn in kinds.items()}
    COUNTS.write_json(folder / "counts.json", {"mix": tallies})
    return folder


def test_a_model_of_several_mixes_names_the_sources_of_all(tmp_path):
    mixes = [mix_of(tmp_path / "a", news=20, tales=5), mix_of(tmp_path / "b", news=50)]
    assert sources_of(mixes, {"news": "CC0", "tales": "MIT"}) == {
        "news": {"note": "CC0", "drawn": 70, "distinct": 30},
        "tales": {"note": "MIT", "drawn": 5, "distinct": 5},
    }


def test_a_whole_model_ships_as_a_difference_with_its_judge(weak_model, tmp_path):
    (model := tmp_path / "model").mkdir()
    copy_model(model, weak_model, {"rerank": {"language_model": "any"}})
    add_judge(model, np.arange(3.0), {"rerank": {"language_model": "any"}})
    mixes = {"scorer": [mix_of(tmp_path / "mix", news=1)]}
    ship(ready := tmp_path / "ready", model, mixes, None, {"news": ""})
    files = ["difference.safetensors", "head.safetensors", "judge.safetensors"]
    assert verified_card(ready)["files"] == files
    assert stored_reranking(ready, {})[1].tolist() == [0, 1, 2]


def figures(folder, **taus):
    rows = [{"dataset": name, "documents": 9, "reranked_tau": tau} for name, tau in taus.items()]
    pd.DataFrame(rows).to_csv(folder / "table.csv", index=False)
    return folder / "table.csv"


@pytest.mark.parametrize(
    ("has_judge", "taus", "fault"),
    [
        (False, {"news": 0.9, "tales": 0.9}, "has no judge"),
        (True, {"news": 0.9, "toy": 1.0}, "not measured on as many documents of tales"),
        (True, {"news": 0.1, "tales": 0.6}, "mean tau of 0.350, where that one has 0.550"),
    ],
)
def test_a_lesser_model_does_not_replace_the_ready_one(
    weak_model, tmp_path, caplog, has_judge, taus, fault
):
    (model := tmp_path / "model").mkdir()
    copy_model(model, weak_model, {})
    add_judge(model, np.arange(3.0), {"rerank": {}})
    mixes = {"scorer": [mix_of(tmp_path / "mix", news=1)]}
    ready = tmp_path / "ready"
    ship(ready, model, mixes, figures(tmp_path, news=0.5, tales=0.6), {"news": ""})
    assert "New: difference.safetensors, head.safetensors, judge.safetensors" in caplog.text
    before = contents(ready)
    with pytest.raises(InputError, match=fault):
        ship(
            ready,
            model if has_judge else weak_model,
            mixes,
            figures(tmp_path, **taus),
            {"news": ""},
        )
    assert contents(ready) == before
    ship(ready, model, mixes, figures(tmp_path, news=0.6, tales=0.6), {"news": ""})
    assert "New: `figures`." in caplog.text
