"""Running the workflow with DVC, and versioning its data."""

import copy
import json
import re
import shlex

import pandas as pd

from project import ALL_RULES, FROM_DECODING, ROOT
from samples import recipes
from toy import MODEL, TABLE, WEIGHTS, set_exact_up_to, set_smoothing, tau


def dvc(project, *arguments):
    """Run a DVC command, which must print no warning or error, and return its output."""
    output = project.run("dvc", *arguments)
    assert not re.search("warning|error|failed", output, re.IGNORECASE), output
    return output


def test_a_snakemake_run_leaves_dvc_up_to_date_and_declares_the_model(toy):
    assert "Committed to DVC: data/tiny.dvc." in toy.first_output
    assert "Nothing to be done" in toy.repro_output
    assert json.loads(dvc(toy, "status", "--json")) == {}
    assert "path: tiny/models/bread/openers\n    type: model" in toy.read("data/dvc.yaml")


def test_repro_reruns_only_the_affected_jobs_and_respects_the_core_limit(toy, cloned):
    set_exact_up_to(cloned, 0)
    cloned.environment["SENTORDER_CORES"] = "1"
    assert cloned.rules_run("dvc", "repro") == FROM_DECODING
    assert "Provided cores: 1 " in cloned.output
    assert "WARNING" not in cloned.output
    changes = json.loads(dvc(cloned, "metrics", "diff", "--json"))["results/tiny/metrics.json"]
    change = changes["ordering.bread.openers.ensemble.shuffled.tau"]
    assert change["old"] == tau(toy)
    assert change["new"] == tau(cloned)
    assert change["old"] != change["new"]
    assert all("diff" in change for change in changes.values()), "a metric is not a number"
    assert json.loads(dvc(cloned, "status", "--json")) == {}


def test_dvc_status_reports_an_edited_corpus_or_script(cloned):
    cloned.write_corpus(recipes(50, 1))
    cloned.append("workflow/scripts/split.py", "EDITED = 1\n")
    (status,) = json.loads(dvc(cloned, "status", "--json"))["reproduce"]
    assert set(status["changed deps"]) == {"corpora", "workflow"}


def test_a_git_clone_would_rebuild_everything_but_trains_nothing_after_dvc_pull(toy, tmp_path):
    dvc(toy, "push")
    clone = toy.git_clone(tmp_path / "clone")
    assert clone.rules_planned(TABLE) == ALL_RULES - {"write_page"}
    dvc(clone, "pull")
    # The page and the examples are in neither git nor DVC.
    assert clone.rules_run() == {"write_ordering_tables", "write_page"}
    assert not re.search("results/", clone.git_status())
    set_smoothing(clone, 5)
    assert "train_scorer" in clone.rules_planned()


def test_checkout_restores_a_replaced_model(cloned):
    old = cloned.read(WEIGHTS)
    set_smoothing(cloned, 5)
    assert cloned.rules_run("train") == {"train_scorer"}
    assert cloned.read(WEIGHTS) != old
    cloned.run("git", "checkout", ".")
    dvc(cloned, "checkout")
    assert cloned.read(WEIGHTS) == old
    assert not cloned.rules_run("train")


def test_checkout_keeps_the_data_of_every_experiment(cloned):
    with cloned.params() as params:
        params["experiments"]["other"] = copy.deepcopy(params["experiments"]["tiny"])
    output = cloned.snakemake("train", "--config", "experiment=other")
    assert "Committed to DVC: data/other.dvc." in output
    with cloned.params() as params:
        params["experiment"] = "other"
    other_weights = cloned.folder / WEIGHTS.replace("tiny", "other")
    other_weights.unlink()
    dvc(cloned, "checkout")
    assert other_weights.exists()
    assert (cloned.folder / WEIGHTS).exists()


def test_a_sweep_on_dev_data_leaves_the_workspace_alone(toy, cloned):
    run = ("exp", "run", "--temp", "-S", "score.split=dev", "--name", "on-dev")
    assert "WARNING" not in cloned.run("dvc", *run)
    assert not cloned.git_status()
    dvc(cloned, "exp", "apply", "on-dev")
    data = cloned.folder / "data/tiny"
    ids = pd.read_parquet(data / "predictions/bread/openers/predictions.parquet")["id"]
    assert set(ids) == set(pd.read_parquet(data / "corpora/splits/bread/dev.parquet")["id"])
    assert "These are dev documents" in cloned.read(TABLE)
    assert cloned.read(f"{MODEL}/record.json") == toy.read(f"{MODEL}/record.json")
    command = re.search("dvc (exp show .*)", (ROOT / "docs/workflow.md").read_text())[1]
    shown = dvc(cloned, *shlex.split(command.replace("--only-changed", "--csv")))
    assert "on-dev" in shown
    assert str(tau(cloned)) in shown


def test_an_experiments_data_may_be_a_link_to_another_disk(cloned, tmp_path):
    link = cloned.folder / "data/tiny"
    link.symlink_to(link.rename(tmp_path / "disk"))
    set_smoothing(cloned, 5)
    assert "Committed to DVC" in cloned.snakemake("train")
    weights = cloned.read(WEIGHTS)
    (cloned.folder / WEIGHTS).unlink()
    dvc(cloned, "checkout")
    assert link.is_symlink()
    assert cloned.read(WEIGHTS) == weights
