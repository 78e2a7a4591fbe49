"""The real workflow with a tiny model, under both tools. Each test goes on from the one before."""

import copy
import json
import re

import pandas as pd
import pytest

from project import EVERYTHING, Project, computed
from samples import recipes

DECODING = {"decode", "write"}


def assert_settled(project):
    assert "Nothing to be done" in project.snakemake()
    output = project.run("dvc", "repro")
    assert "up to date" in output
    assert "Running stage" not in output


def tau(project, decoder):
    metrics = json.loads(project.read("results/tiny/metrics.json"))
    return metrics["ordering"]["bread"]["pair"][decoder]["tau"]


def set_threshold(project, sentences):
    with project.params() as params:
        params["decode"]["exact_up_to"] = sentences


@pytest.fixture(scope="module")
def project(tmp_path_factory, tiny_encoder):
    project = Project.tiny(tmp_path_factory.mktemp("workflow") / "my project", tiny_encoder)
    project.run("git", "init")
    project.run("dvc", "remote", "add", "--default", "store", str(project.folder.parent / "remote"))
    project.first_output = project.snakemake()
    project.commit()
    return project


def test_snakemake_writes_everything_once(project):
    assert computed(project.first_output) == EVERYTHING
    assert project.first_output.strip().endswith(
        "report.html for the results. Not the papers' data."
    )
    for table in (project.folder / "results/tiny/tables").glob("*.csv"):
        assert len(pd.read_csv(table)), table
    assert tau(project, "lop") > 0.3
    assert_settled(project)


def test_a_decoding_parameter_reruns_only_decoding_from_either_tool(project):
    assert tau(project, "ensemble") != tau(project, "approx")
    set_threshold(project, 0)
    assert computed(project.snakemake()) == DECODING
    assert tau(project, "ensemble") == tau(project, "approx")
    assert "Running stage" not in project.run("dvc", "repro")
    set_threshold(project, 12)
    output = project.run("dvc", "repro")
    assert re.findall(r"Running stage '(\w+)'", output) == ["decode", "report"]
    assert computed(output) == DECODING
    assert tau(project, "ensemble") == tau(project, "atsp")
    assert_settled(project)


def test_dvc_shows_metrics_and_plots(project):
    name = "ordering.bread.pair.ensemble.tau"
    assert name in project.run("dvc", "metrics", "show")
    changes = json.loads(project.run("dvc", "metrics", "diff", "--json"))
    assert changes["results/tiny/metrics.json"][name]["new"] == tau(project, "ensemble")
    project.run("dvc", "plots", "show")
    page = project.read("dvc_plots/index.html")
    assert "dev_loss" in page
    assert "indexing_leak.png" in page


def test_a_pulled_clone_reruns_nothing_until_a_parameter_changes(project):
    project.commit()
    project.run("dvc", "push")
    clone = Project(project.folder.with_name("clone"))
    project.run("git", "clone", ".", str(clone.folder))
    assert "train_bread_pair" in clone.snakemake("--dry-run"), "committed tables hid missing work"
    clone.run("dvc", "pull")
    assert_settled(clone)
    set_threshold(clone, 0)
    assert computed(clone.snakemake()) == DECODING
    assert tau(clone, "ensemble") == tau(clone, "approx") != tau(project, "ensemble")
    set_threshold(clone, 40)
    assert computed(clone.run("dvc", "repro")) == DECODING
    assert tau(clone, "ensemble") == tau(clone, "atsp") != tau(clone, "approx")


def test_another_experiment_and_back_retrains_nothing(project):
    results = project.read("results/tiny/tables/ordering.csv")
    with project.params() as params:
        params["experiments"]["other"] = copy.deepcopy(params["experiments"]["tiny"])
        params["experiments"]["other"]["train"]["pair"]["seed"] = 7
    lock = project.read("dvc.lock")
    output = project.snakemake("--config", "experiment=other")
    assert "train" in computed(output)
    assert "Nothing was committed to DVC" in output
    assert project.read("dvc.lock") == lock
    for experiment in ("other", "tiny"):
        with project.params() as params:
            params["experiment"] = experiment
        assert not computed(project.run("dvc", "repro")) & {"train", "score"}
    assert project.read("results/tiny/tables/ordering.csv") == results
    assert project.read("results/other/tables/ordering.csv") != results
    assert_settled(project)


def test_an_edited_corpus_is_noticed_by_either_tool(project):
    project.write_corpus(recipes(50, 1))
    assert computed(project.snakemake("prepare")) == {"split"}
    assert set(json.loads(project.run("dvc", "status", "--json"))) == {"train", "score"}
    project.write_corpus(recipes(60, 1))
    assert computed(project.run("dvc", "repro")) == EVERYTHING
    assert pd.read_csv(project.folder / "results/tiny/tables/dropped.csv")["read"].sum() == 60
