"""The whole workflow on datasets of titles and summaries."""

import json
from pathlib import Path

import pandas as pd
import pytest

from project import Project
from samples import cookbook, reviews_table

SMALL_MEMORY = """
from sentorder.decoding.selection import color_coding
color_coding.MEMORY_LIMIT = 200
"""


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    project = Project.toy(tmp_path)
    Path("corpora/book").mkdir()
    for name, text in cookbook(12, 0).items():
        Path("corpora/book", name).write_text(text)
    for seed, split in enumerate(("train", "dev", "test")):
        Path("corpora", split).write_text(reviews_table(5, seed))
    with project.params() as params:
        reviews = {split: {"local": split} for split in ("train", "dev", "test")}
        params["corpora"]["reviews"] = {"format": "fewsum", "files": reviews}
        params["corpora"]["book"] = {"format": "markdown", "files": {"all": {"local": "book"}}}
        params["decode"]["built_in"] = ["toposort"]
        params["select"] |= {"sweep_lengths": [2, 3], "sweep_graphs": 1}
        params["experiments"]["tiny"]["datasets"] |= {
            "book": {"task": "titles", "corpus": "book", "max_vertices": 8},
            "reviews": {"task": "summaries", "corpus": "reviews", "ordering_model": "bread"},
        }
        params["experiments"]["tiny"]["datasets"]["reviews"]["scorer"] = "openers"
    return project


def test_a_run_fills_every_table_and_settings_rerun_only_their_jobs(project, wide_language_model):
    with project.params() as params:
        rerank = {"language_model": str(wide_language_model), "ks": [2], "max_dev_documents": 4}
        params["experiments"]["tiny"]["rerank"] = rerank
    project.snakemake()
    for table in Path("results/tiny/tables").glob("*.csv"):
        assert len(pd.read_csv(table)) or table.stem == "table2_cyclic", table
    table = pd.read_csv("results/tiny/tables/selection.csv", index_col=["dataset", "decoder"])
    assert list(table)[:4] == ["mean_seconds", "median_seconds", "rouge_l", "optimal_percent"]
    proved_percent = table["proved_percent"]
    assert (proved_percent[:, "exact"] == 100).all()
    assert (proved_percent[:, "color_coding"] == 0).all()
    assert (table["optimal_percent"][:, "ilp"] == 100).all()
    rouge = table["rouge_l"]
    assert rouge["book", "exact"] == rouge["book", "oracle"] == 1
    assert rouge["reviews", "exact"] > rouge["reviews", "lead"]
    assert rouge["reviews", "reranked"] > rouge["reviews", "lead"]
    assert rouge["book", "reranked"] > 0.5

    claim = pd.read_csv("results/tiny/tables/claims_selection.csv").iloc[0]
    assert "finds every optimum" in claim["claim"]
    assert claim["direction"] == "holds"
    quoted = pd.read_csv("results/tiny/examples/titles.csv")
    assert (quoted["exact"].str.lower() == quoted["reference"].str.lower()).any()

    # After that run, a changed setting reruns only the jobs that depend on it.
    assert project.jobs_planned("--config", "select={delta: 0.5}") == {
        *("decode_selections book", "decode_selections reviews", "write_selection_tables"),
        *("measure_selections book", "measure_selections reviews", "write_page"),
    }
    on_dev = project.jobs_planned("--config", "score={split: dev}")
    assert "build_graphs reviews" in on_dev
    assert not any("book" in job for job in on_dev)
    capped = project.jobs_planned(
        "--config", "experiments={tiny: {datasets: {book: {max_test: 2}}}}"
    )
    assert "build_graphs book" in capped
    assert "train_titles book" not in capped


def test_decoder_timeouts_and_refusals_are_counted_and_do_not_fail_the_run(project):
    project.append("workflow/sentorder/evaluation/selecting.py", SMALL_MEMORY)
    with project.params() as params:
        params["select"]["time_limit"] = 1e-9
        tiny = params["experiments"]["tiny"]
        tiny |= {"datasets": {"book": tiny["datasets"]["book"]}, "train": {}}
    project.snakemake()
    table = pd.read_csv("results/tiny/tables/selection.csv", index_col="decoder")
    assert table["timeouts"]["ilp"] == table["refusals"]["color_coding"] == table["graphs"]["exact"]
    assert table["proved_percent"]["ilp"] == table["optimal_percent"]["color_coding"] == 0
    claims = pd.read_csv("results/tiny/tables/claims_selection.csv")
    assert "holds" not in set(claims["direction"][claims["claim"].str.contains("Color-coding")])
    assert "ordering" not in json.loads(project.read("results/tiny/metrics.json"))
