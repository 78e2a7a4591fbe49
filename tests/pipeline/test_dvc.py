"""The real workflow under DVC."""

import copy
import json
import re
import shlex

import pandas as pd

from project import DECODING, EVERYTHING, ROOT
from samples import recipes
from toy import MODEL, TABLE, WEIGHTS, set_smoothing, set_threshold, tau


def dvc(project, *arguments):
    output = project.run("dvc", *arguments)
    assert not re.search("warning|error|failed", output, re.IGNORECASE), output
    return output


def test_dvc_follows_snakemake_with_nothing_to_do_and_the_model_is_declared(toy):
    assert "Committed to DVC: data/tiny.dvc." in toy.first_output
    assert "Nothing to be done" in toy.repro_output
    assert json.loads(dvc(toy, "status", "--json")) == {}
    assert "path: tiny/models/bread/openers\n    type: model" in toy.read("data/dvc.yaml")


def test_repro_redoes_only_what_a_parameter_affects_on_the_cores_given(toy, cloned):
    set_threshold(cloned, 0)
    cloned.environment["SENTORDER_CORES"] = "1"
    assert cloned.worked("dvc", "repro") == DECODING
    assert "Provided cores: 1 " in cloned.output and "WARNING" not in cloned.output
    changes = json.loads(dvc(cloned, "metrics", "diff", "--json"))["results/tiny/metrics.json"]
    change = changes["ordering.bread.openers.ensemble.shuffled.tau"]
    assert change["old"] == tau(toy) != change["new"] == tau(cloned)
    assert all("diff" in change for change in changes.values()), "a metric is no number"
    assert json.loads(dvc(cloned, "status", "--json")) == {}


def test_an_edited_corpus_or_script_is_noticed(cloned):
    cloned.write_corpus(recipes(50, 1))
    cloned.append("workflow/scripts/split.py", "EDITED = 1\n")
    (status,) = json.loads(dvc(cloned, "status", "--json"))["reproduce"]
    assert set(status["changed deps"]) == {"corpora", "workflow"}


def test_a_clone_trusts_no_committed_table_and_trains_nothing_once_pulled(toy, tmp_path):
    dvc(toy, "push")
    clone = toy.git_clone(tmp_path / "clone")
    assert clone.rules_planned(TABLE) == EVERYTHING - {"write_page"}
    dvc(clone, "pull")
    # The page and the examples are in neither git nor DVC.
    assert clone.worked() == {"write_ordering_tables", "write_page"}
    assert not re.search("results/", clone.changes())
    set_smoothing(clone, 5)
    assert "train_scorer" in clone.rules_planned()


def test_a_replaced_model_comes_back_from_the_cache(cloned):
    old = cloned.read(WEIGHTS)
    set_smoothing(cloned, 5)
    assert cloned.worked("train") == {"train_scorer"} and cloned.read(WEIGHTS) != old
    cloned.run("git", "checkout", ".")
    dvc(cloned, "checkout")
    assert cloned.read(WEIGHTS) == old
    assert not cloned.worked("train")


def test_another_experiment_is_versioned_too_and_checkout_deletes_neither(cloned):
    with cloned.params() as params:
        params["experiments"]["other"] = copy.deepcopy(params["experiments"]["tiny"])
    assert "Committed to DVC: data/other.dvc." in cloned.snakemake(
        "train", "--config", "experiment=other"
    )
    with cloned.params() as params:
        params["experiment"] = "other"
    (other := cloned.folder / WEIGHTS.replace("tiny", "other")).unlink()
    dvc(cloned, "checkout")
    assert other.exists() and (cloned.folder / WEIGHTS).exists()


def test_a_sweep_on_dev_data_leaves_the_workspace_alone(toy, cloned):
    run = ("exp", "run", "--temp", "-S", "score.split=dev", "--name", "on-dev")
    assert "WARNING" not in cloned.run("dvc", *run)
    assert not cloned.changes()
    dvc(cloned, "exp", "apply", "on-dev")
    data = cloned.folder / "data/tiny"
    ids = pd.read_parquet(data / "predictions/bread/openers/predictions.parquet")["id"]
    assert set(ids) == set(pd.read_parquet(data / "corpora/splits/bread/dev.parquet")["id"])
    assert "These are dev documents" in cloned.read(TABLE)
    assert cloned.read(f"{MODEL}/record.json") == toy.read(f"{MODEL}/record.json")
    command = re.search("dvc (exp show .*)", (ROOT / "docs/workflow.md").read_text())[1]
    shown = dvc(cloned, *shlex.split(command.replace("--only-changed", "--csv")))
    assert "on-dev" in shown and str(tau(cloned)) in shown


def test_an_experiments_data_may_be_a_link_to_another_disk(cloned, tmp_path):
    link = cloned.folder / "data/tiny"
    link.symlink_to(link.rename(tmp_path / "disk"))
    set_smoothing(cloned, 5)
    assert "Committed to DVC" in cloned.snakemake("train")
    weights = cloned.read(WEIGHTS)
    (cloned.folder / WEIGHTS).unlink()
    dvc(cloned, "checkout")
    assert link.is_symlink() and cloned.read(WEIGHTS) == weights
