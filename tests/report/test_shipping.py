import numpy as np

from sentorder.corpora.documents import COUNTS
from sentorder.models.card import copy_model, verified_card
from sentorder.report.shipping import ship, sources_of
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
