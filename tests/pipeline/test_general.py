"""A mix, a reranker, and the ready model that they make."""

import json
import shutil

import pandas as pd
import pytest

from project import Project, computed
from samples import eos_lines, recipes, save_tiny_encoder
from sentorder import Orderer


def test_a_mix_is_reranked_shipped_and_started_from(tmp_path, wide_language_model):
    wide = {"hidden_size": 256, "initializer_range": 0.02}
    encoder = save_tiny_encoder(tmp_path / "wide", **wide)
    project = Project.tiny(tmp_path, encoder)
    shutil.copytree(wide_language_model, tmp_path / "corpora/language")
    project.write_corpus(recipes(60, 0, sizes=(3, 4)))
    (tmp_path / "corpora/other.txt").write_text(eos_lines(recipes(2, 1)))
    with project.params() as params:
        params["decode"] |= {"built_in": ["toposort", "joint"], "shuffles": 2}
        params["corpora"]["other"] = {"format": "eos", "files": {"test": {"local": "other.txt"}}}
        bread = {"corpus": "bread", "test_share": 0.3, "dev_share": 0.2}
        training = {"encoder": str(encoder), "max_steps": 2, "as_difference": True}
        params["experiments"]["tiny"] = {
            "datasets": {
                "first": {
                    "mix": {"documents": {"bread": 8}},
                    "train": {"set": {"learning_rate": 1e-9}},
                },
                "all": {"mix": {"documents": {"bread": 40}}, "start_from": "first"},
                "bread": bread | {"model_of": "all"},
            },
            "held_out": {"other": {"corpus": "other"}},
            "train": {"set": training},
            "rerank": {"language_model": "language", "ks": [2, 24], "margins": [99]},
            "judge": {"documents": {"bread": 20}},
            "mend": {"max_documents": 8},
        }
    refused = project.snakemake("ship", fails=True)
    assert {"mix", "fit_reranker", "fit_judge", "rerank"} <= computed(refused)
    assert "The ready model was left as it is" in refused
    ready = tmp_path / "workflow/sentorder/ready"
    shutil.rmtree(ready)
    assert "Shipped to" in project.snakemake("ship")
    (row,) = pd.read_csv(tmp_path / "results/tiny/tables/reranking.csv").to_dict("records")
    assert row["pmr"] < 60 < 90 < row["reranked_pmr"] and row["low"] > 0
    binned = pd.read_csv(tmp_path / "results/tiny/tables/reliability.csv").set_index("decoder")
    assert binned["pmr"].to_dict() == pytest.approx(
        {"joint": row["pmr"], "reranked": row["reranked_pmr"]}
    )
    numbering = pd.read_csv(tmp_path / "results/tiny/tables/numbering.csv").set_index("decoder")
    assert numbering.loc["reranked", "changed"] == 0
    mended = pd.read_csv(tmp_path / "results/tiny/tables/mending.csv").iloc[-1]
    assert mended["inserted"] == 100 and 25 <= mended["chance"] <= 34
    published = [path for path in (tmp_path / "results").rglob("*") if path.is_file()]
    assert not [path for path in published if bytes(tmp_path / "corpora") in path.read_bytes()]

    card = json.loads((ready / "sentorder.json").read_text())
    assert card["rerank"]["k"] == 24 and card["data"]["train_documents"] == 40
    assert card["sources"]["bread"]["drawn"] == 48 and card["sources"]["bread"]["distinct"] > 8
    assert card["check"].keys() == {"plain", "reranked"}
    assert card["judge"]["sources"]["bread"]["drawn"] == 20 >= card["judge"]["lessons"]
    assert Orderer.load(ready).reranker.judge.any()
    gold = recipes(1, 5, sizes=[4])[0]
    assert Orderer.load(ready).order(gold[::-1]).sentences == gold

    with project.params() as params:
        params["experiments"]["tiny"]["rerank"]["ks"] = [3]
    assert "train_scorer" not in project.rules_planned()
    with project.params() as params:
        params["experiments"]["tiny"] = {
            "datasets": dict.fromkeys(["bread", "loaf"], bread | {"model_of": "general"}),
            "rerank": {"language_model": "language"},
        }
    assert {"copy_ready", "score_documents"} <= computed(project.snakemake("ship"))
    remeasured = json.loads((ready / "sentorder.json").read_text())
    assert [each["dataset"] for each in remeasured["figures"]] == ["bread", "loaf"]
    assert remeasured == card | {"figures": remeasured["figures"]}
    again = json.loads(project.read("results/tiny/metrics.json"))["ordering"]["loaf"]["set"]
    assert abs(again["joint"]["shuffled"]["tau"] - row["tau"]) < 0.05

    with project.params() as params:
        params["experiments"]["tiny"] = {
            "datasets": {"bread": bread | {"model_of": "general"}},
            "mend": {"fit_on": ["bread"], "max_dev_documents": 3},
        }
    assert {"fit_checker", "measure_mending"} <= computed(project.snakemake("ship"))
    refitted = json.loads((ready / "sentorder.json").read_text())
    assert {name for name in card if remeasured[name] != refitted[name]} == {"check"}

    with project.params() as params:
        del params["experiments"]["tiny"]["mend"]
        params["experiments"]["tiny"]["datasets"]["loaf"] = bread | {"model_of": "general"}
        params["experiments"]["tiny"]["judge"] = {"documents": {"bread": 9}}
        params["experiments"]["tiny"]["rerank"] = {"language_model": "language", "margins": [99]}
    assert {"build_judge_examples", "fit_judge", "rerank"} <= computed(project.snakemake("ship"))
    rejudged = json.loads((ready / "sentorder.json").read_text())
    changed = {name for name in card if rejudged[name] != refitted[name]}
    assert changed == {"judge", "sha256", "figures"} and rejudged["judge"]["lessons"] <= 9
