"""Building the ready model with the workflow, and shipping it with `snakemake ship`.

The fixtures run `ship` six times in one project, and each depends on the one before. Each returns
a snapshot of the project after its run. Tests only read the snapshots, so their order is free.
"""

import json
import shutil
from dataclasses import dataclass

import pandas as pd
import pytest

from project import FROM_DECODING, Project, rules_in
from samples import eos_lines, recipes, save_tiny_encoder
from sentorder import Orderer
from sentorder.reranking.settings import ThoroughConfig

BREAD = {"corpus": "bread", "test_share": 0.3, "dev_share": 0.2}
BREAD_WITH_READY_MODEL = BREAD | {"model_of": "general"}
READY_FOLDER = "workflow/sentorder/ready"


@dataclass(frozen=True)
class ShipRun:
    """The output of one `snakemake ship`, and a copy of the project just after it."""

    output: str
    snapshot: Project

    @property
    def card(self):
        return json.loads(self.snapshot.read(f"{READY_FOLDER}/sentorder.json"))

    def table(self, name):
        return pd.read_csv(self.snapshot.folder / f"results/tiny/tables/{name}.csv")


def ship(project, snapshot_name, fails=False):
    output = project.snakemake("ship", fails=fails)
    return ShipRun(output, project.clone(project.folder.with_name(snapshot_name)))


def set_experiment(project, experiment):
    with project.params() as params:
        params["experiments"]["tiny"] = experiment


def reranking_row(run):
    (row,) = run.table("reranking").to_dict("records")
    return row


@pytest.fixture(scope="module")
def project(tmp_path_factory, wide_language_model):
    """A project that trains on two mixes in turn, and fits a reranker, a judge and `check`."""
    folder = tmp_path_factory.mktemp("ship")
    encoder = save_tiny_encoder(folder / "wide", hidden_size=256, initializer_range=0.02)
    project = Project.tiny(folder / "project", encoder)
    shutil.copytree(wide_language_model, project.folder / "corpora/language")
    project.write_corpus(recipes(60, 0, sizes=(3, 4)))
    (project.folder / "corpora/other.txt").write_text(eos_lines(recipes(2, 1)))
    with project.params() as params:
        params["decode"] |= {"built_in": ["toposort", "joint"], "shuffles": 2}
        params["corpora"]["other"] = {"format": "eos", "files": {"test": {"local": "other.txt"}}}
    experiment = {
        "datasets": {
            "first": {
                "mix": {"documents": {"bread": 8}},
                "train": {"set": {"learning_rate": 1e-9}},
            },
            "all": {"mix": {"documents": {"bread": 40}}, "start_from": "first"},
            "bread": BREAD | {"model_of": "all"},
        },
        "held_out": {"other": {"corpus": "other"}},
        "train": {"set": {"encoder": str(encoder), "max_steps": 2, "as_difference": True}},
        "rerank": {"language_model": "language", "ks": [2, 24], "margins": [99]},
        "judge": {"documents": {"bread": 20}},
        "mend": {"max_documents": 8},
    }
    set_experiment(project, experiment)
    return project


@pytest.fixture(scope="module")
def refused(project):
    """Train everything, and try to ship it over the package's real ready model."""
    return ship(project, "refused", fails=True)


@pytest.fixture(scope="module")
def shipped(project, refused):
    """Ship the same model after removing the real one."""
    shutil.rmtree(project.folder / READY_FOLDER)
    return ship(project, "shipped")


@pytest.fixture(scope="module")
def remeasured(project, shipped):
    """Ship an experiment that only tests the ready model, on two datasets."""
    datasets = {"bread": BREAD_WITH_READY_MODEL, "loaf": BREAD_WITH_READY_MODEL}
    set_experiment(project, {"datasets": datasets, "rerank": {"language_model": "language"}})
    return ship(project, "remeasured")


@pytest.fixture(scope="module")
def with_new_check(project, remeasured):
    """Ship an experiment that only fits `check` for the ready model."""
    mend = {"fit_on": ["bread"], "max_dev_documents": 3}
    set_experiment(project, {"datasets": {"bread": BREAD_WITH_READY_MODEL}, "mend": mend})
    return ship(project, "with_new_check")


@pytest.fixture(scope="module")
def with_new_judge(project, with_new_check):
    """Ship an experiment that only trains a judge for the ready model."""
    experiment = {
        "datasets": {"bread": BREAD_WITH_READY_MODEL, "loaf": BREAD_WITH_READY_MODEL},
        "judge": {"documents": {"bread": 9}},
        "rerank": {"language_model": "language", "margins": [99]},
    }
    set_experiment(project, experiment)
    return ship(project, "with_new_judge")


@pytest.fixture(scope="module")
def with_thorough_mode(project, with_new_judge):
    """Ship an experiment that fits thorough mode for the ready model, and then `check`."""
    experiment = {
        "datasets": {"bread": BREAD_WITH_READY_MODEL},
        "rerank": {"language_model": "language"},
        "thorough": {"language_model": "language", "fit_on": ["bread"], "margin": 99},
        "mend": {"fit_on": ["bread"], "max_documents": 8},
    }
    set_experiment(project, experiment)
    return ship(project, "with_thorough_mode")


def test_ship_builds_the_mixes_the_reranker_and_the_judge(refused):
    assert {"mix", "fit_reranker", "fit_judge", "rerank"} <= rules_in(refused.output)


def test_ship_refuses_a_model_that_is_not_shown_to_match_the_ready_one(refused):
    assert "The ready model was left as it is" in refused.output


def test_ship_succeeds_once_the_ready_model_is_moved_away(shipped):
    assert "Shipped to" in shipped.output


def test_reranking_improves_on_a_weak_scorer(shipped):
    row = reranking_row(shipped)
    assert row["pmr"] < 60
    assert row["reranked_pmr"] > 90
    assert row["low"] > 0


def test_the_reliability_table_agrees_with_the_reranking_table(shipped):
    row = reranking_row(shipped)
    pmr_by_decoder = shipped.table("reliability").set_index("decoder")["pmr"].to_dict()
    assert pmr_by_decoder == pytest.approx({"joint": row["pmr"], "reranked": row["reranked_pmr"]})


def test_reranked_orders_do_not_depend_on_the_numbering(shipped):
    numbering = shipped.table("numbering").set_index("decoder")
    assert numbering.loc["reranked", "changed"] == 0


def test_insert_beats_the_random_baseline(shipped):
    row = shipped.table("mending").iloc[-1]
    assert row["inserted"] == 100
    assert 25 <= row["chance"] <= 34


def test_no_result_contains_the_path_of_the_users_folder(project, shipped):
    private_path = bytes(project.folder / "corpora")
    results = [path for path in (shipped.snapshot.folder / "results").rglob("*") if path.is_file()]
    assert not [path for path in results if private_path in path.read_bytes()]


def test_the_model_card_describes_the_data_of_both_mixes(shipped):
    card = shipped.card
    assert card["data"]["train_documents"] == 40
    assert card["sources"]["bread"]["drawn"] == 48
    assert card["sources"]["bread"]["distinct"] > 8


def test_the_model_card_describes_the_reranker_the_judge_and_check(shipped):
    card = shipped.card
    assert card["rerank"]["k"] == 24
    assert card["judge"]["sources"]["bread"]["drawn"] == 20
    assert card["judge"]["lessons"] <= 20
    assert card["check"].keys() == {"plain", "reranked"}


def test_the_shipped_model_has_a_judge_and_orders_a_document(shipped):
    orderer = Orderer.load(shipped.snapshot.folder / READY_FOLDER)
    assert orderer.reranker.judge.any()
    gold = recipes(1, 5, sizes=[4])[0]
    assert orderer.order(gold[::-1]).sentences == gold


def test_changing_the_rerank_settings_retrains_no_scorer(shipped, tmp_path):
    copy = shipped.snapshot.clone(tmp_path / "copy")
    with copy.params() as params:
        params["experiments"]["tiny"]["rerank"]["ks"] = [3]
    assert "train_scorer" not in copy.rules_planned()


def test_shipping_new_measurements_changes_only_the_figures(shipped, remeasured):
    assert {"copy_ready", "score_documents"} <= rules_in(remeasured.output)
    figures = remeasured.card["figures"]
    assert [row["dataset"] for row in figures] == ["bread", "loaf"]
    assert remeasured.card == shipped.card | {"figures": figures}


def test_the_shipped_model_is_as_accurate_as_the_trained_one(shipped, remeasured):
    metrics = json.loads(remeasured.snapshot.read("results/tiny/metrics.json"))
    tau = metrics["ordering"]["loaf"]["set"]["joint"]["shuffled"]["tau"]
    assert abs(tau - reranking_row(shipped)["tau"]) < 0.05


def changed_card_keys(before, after):
    old_card = before.card
    new_card = after.card
    return {key for key in old_card if old_card[key] != new_card[key]}


def test_shipping_a_refitted_check_changes_only_check(remeasured, with_new_check):
    assert {"fit_checker", "measure_mending"} <= rules_in(with_new_check.output)
    assert changed_card_keys(remeasured, with_new_check) == {"check"}


def test_shipping_a_new_judge_changes_only_the_judge_and_the_figures(
    with_new_check, with_new_judge
):
    assert {"build_judge_examples", "fit_judge", "rerank"} <= rules_in(with_new_judge.output)
    assert changed_card_keys(with_new_check, with_new_judge) == {"judge", "sha256", "figures"}
    assert with_new_judge.card["judge"]["lessons"] <= 9


def test_shipping_thorough_mode_changes_only_it_and_check(with_new_judge, with_thorough_mode):
    card = with_thorough_mode.card
    assert changed_card_keys(with_new_judge, with_thorough_mode) == {"check"}
    assert card["check"].keys() == {"plain", "reranked", "thorough"}
    assert card["thorough"]["margin"] == 99
    assert card["thorough"]["weight"] > ThoroughConfig().weight


def test_thorough_mode_is_compared_with_the_default(with_thorough_mode):
    (row,) = with_thorough_mode.table("thorough").to_dict("records")
    assert row["pmr"] == reranking_row(with_thorough_mode)["reranked_pmr"]
    assert row["thorough_pmr"] > 90
    assert with_thorough_mode.table("mending_thorough").iloc[-1]["inserted"] == 100
    numbering = with_thorough_mode.table("numbering").set_index("decoder")
    assert numbering.loc["thorough", "changed"] == 0


@pytest.fixture(scope="module")
def with_shipped_orders(remeasured):
    """A project with shipped scores and reranked orders, and no data or results of its own."""
    project = remeasured.snapshot.clone(remeasured.snapshot.folder.with_name("shipped_orders"))
    project.snakemake("ship_scores")
    for name in ("data/tiny", "results"):
        shutil.rmtree(project.folder / name)
    return project


def test_shipped_reranked_orders_give_the_same_tables_without_a_model(
    remeasured, with_shipped_orders, tmp_path
):
    project = with_shipped_orders.clone(tmp_path / "copy")
    copy_rules = {"copy_shipped_scores", "copy_shipped_reranked"}
    assert project.rules_run() == {*copy_rules, *FROM_DECODING}
    table = "results/tiny/tables/reranking.md"
    rows_and_notes = project.read(table).partition("Made by")[0]
    assert "Its judge was trained on" in rows_and_notes
    assert remeasured.snapshot.read(table).startswith(rows_and_notes)
    assert not project.rules_planned()


def test_shipped_scores_are_not_used_without_their_reranked_orders(with_shipped_orders, tmp_path):
    project = with_shipped_orders.clone(tmp_path / "copy")
    with project.params() as params:
        params["experiments"]["tiny"]["rerank"]["max_tokens"] = 999
    assert {"score_documents", "rerank"} <= project.rules_planned()


def test_a_change_to_the_ready_model_can_be_accepted(with_shipped_orders, tmp_path):
    project = with_shipped_orders.clone(tmp_path / "copy")
    project.append(f"{READY_FOLDER}/sentorder.json", "\n")
    assert "rerank" in project.rules_planned()
    project.snakemake("accept_shipped")
    assert "rerank" not in project.rules_planned()
