"""Titles and summaries through every stage, run as jobs without Snakemake."""

import json
from pathlib import Path

import pandas as pd
import pytest

from project import Project
from samples import cookbook, reviews_table
from sentorder.pipeline.__main__ import main
from sentorder.pipeline.params import load_settings
from sentorder.pipeline.plan import Plan


@pytest.fixture
def project(tmp_path, tiny_encoder, monkeypatch):
    monkeypatch.chdir(tmp_path)
    project = Project.tiny(tmp_path, tiny_encoder)
    Path("corpora/book").mkdir()
    for name, text in cookbook(12, 0).items():
        Path("corpora/book", name).write_text(text)
    for seed, split in enumerate(("train", "dev", "test")):
        Path("corpora", split).write_text(reviews_table(5, seed))
    with project.params() as params:
        reviews = {split: {"local": split} for split in ("train", "dev", "test")}
        params["corpora"]["reviews"] = {"format": "fewsum", "files": reviews}
        params["corpora"]["book"] = {"format": "markdown", "files": {"all": {"local": "book"}}}
        params["select"] |= {"sweep_lengths": [2, 3], "sweep_graphs": 1}
        params["experiments"]["tiny"]["datasets"] |= {
            "book": {"task": "titles", "corpus": "book", "max_vertices": 8},
            "reviews": {"task": "summaries", "corpus": "reviews", "ordering_model": "bread"},
        }
    return project


def plan(overrides=None):
    return Plan(load_settings(Path("params.yaml"), overrides))


def test_every_table_and_figure(project):
    assert main(list(plan().jobs)) == 0
    assert all(job.is_done for job in plan().jobs.values())
    for table in Path("results/tiny/tables").glob("*.csv"):
        assert len(pd.read_csv(table)), table
    table = pd.read_csv("results/tiny/tables/selection.csv", index_col=["dataset", "decoder"])
    assert list(table)[:4] == ["mean_seconds", "median_seconds", "rouge_l", "optimal_percent"]
    proved = table["proved_percent"]
    assert (proved[:, "exact"] == 100).all() and (proved[:, "color_coding"] == 0).all()
    assert (table["optimal_percent"][:, "ilp"] == 100).all()
    assert table["rouge_l"]["book", "exact"] == table["rouge_l"]["book", "oracle"] == 1
    assert table["rouge_l"]["reviews", "exact"] > table["rouge_l"]["reviews", "lead"]


def test_timeouts_and_refusals_are_counted_and_fail_no_run(project, monkeypatch):
    monkeypatch.setattr("sentorder.decoding.selection.color_coding.MEMORY_LIMIT", 200)
    with project.params() as params:
        params["select"]["time_limit"] = 1e-9
        tiny = params["experiments"]["tiny"]
        tiny |= {"datasets": {"book": tiny["datasets"]["book"]}, "train": {}}
    assert main(list(plan().jobs)) == 0
    table = pd.read_csv("results/tiny/tables/selection.csv", index_col="decoder")
    assert table["timeouts"]["ilp"] == table["refusals"]["color_coding"] == table["graphs"]["exact"]
    assert table["proved_percent"]["ilp"] == table["optimal_percent"]["color_coding"] == 0
    assert "ordering" not in json.loads(project.read("results/tiny/metrics.json"))


def test_a_color_coding_parameter_reruns_only_selection_decoding(project):
    before, after = plan().jobs, plan({"select": {"delta": 0.5}}).jobs
    stale = [name for name in after if after[name].key != before[name].key]
    assert sorted(stale) == ["decode_book", "decode_reviews", "write_report"]


def test_a_job_asks_for_its_inputs(project, capsys):
    assert main(["train_book"]) == 1
    assert "needs the result of split_book" in capsys.readouterr().err
