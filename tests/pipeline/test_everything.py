"""One command for every experiment, on a machine with two GPUs, and the record that it leaves."""

import copy
import hashlib
import json
import re
import shutil
import statistics

import pandas as pd
import pytest

from project import REPORT_RULES, Project

SCORER = "workflow/sentorder/scoring/openers.py"
# No training ends until both have begun, nor the second until a decoder has run.
MEETING = """
    import os, pathlib, time
    if "CARDS" in os.environ:
        cards, deadline = pathlib.Path(os.environ["CARDS"]), time.time() + 200
        (cards / os.environ["CUDA_VISIBLE_DEVICES"]).touch()
        decoded = "data/tiny/predictions/**/record.json"
        while len(list(cards.iterdir())) < 2 or (
            job.settings.seed == 2 and not list(pathlib.Path().glob(decoded))
        ):
            assert time.time() < deadline
            time.sleep(0.1)
    job = __import__("dataclasses").replace(job, train=job.train[job.settings.seed :: 20])
    places, counts ="""


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    project = Project.toy(tmp_path_factory.mktemp("everything") / "project")
    project.edit(SCORER, "\n    places, counts =", MEETING)
    with project.params() as params:
        tiny = params["experiments"]["tiny"]
        params["experiments"]["big"] = copy.deepcopy(tiny) | {"gpus": 1, "note": "<b>A GPU</b>"}
        sample = {"max_documents": {"test": 12}, "min_long_documents": 99, "seeds": [1, 2]}
        tiny["datasets"]["bread"] |= sample
    (cards := project.folder.parent / "cards").mkdir()
    project.environment |= {"CUDA_VISIBLE_DEVICES": "3,5", "CARDS": str(cards)}
    project.run("git", "init")
    project.commit()
    project.first_commit = project.run("git", "rev-parse", "HEAD").strip()
    project.run("snakemake", "--cores", "6", "everything")
    project.commit()
    return project


def provenance(project):
    return json.loads(project.read("results/tiny/provenance.json"))


def test_trainings_have_a_card_each_and_decoding_runs_beside_them(project):
    assert {card.name for card in (project.folder.parent / "cards").iterdir()} == {"3", "5"}


def test_the_overview_links_what_was_made_and_names_what_was_not(project):
    page = project.read("results/README.md")
    links = re.findall(r"\]\((tiny/.*?)\)", page)
    assert len(links) > 1 and all((project.folder / "results" / link).exists() for link in links)
    assert r"`big`: \<b\>A GPU\</b\> **It has no results here.**" in page


def test_every_result_says_what_made_it(project):
    record = provenance(project)
    (trained,) = record["stages"]["train"]
    assert (trained["commit"], record["clean"]) == (project.first_commit, True)
    assert trained["command"] == "snakemake --cores 6 everything"
    corpus = hashlib.sha256((project.folder / "corpora/a b.txt").read_bytes()).hexdigest()
    assert record["data"] == {"a b.txt": corpus}
    assert record["settings"]["decode"]["built_in"] == ["ensemble"]
    assert list(record["stages"]) == ["prepare", "train", "score"]
    assert trained["jobs"] == 2 and trained["versions"]["snakemake"]
    assert str(project.folder) not in json.dumps(record)
    results = project.folder / "results/tiny"
    tables = [*results.glob("tables/*.md"), *results.glob("tables/*.tex")]
    for file in (*tables, results / "report.html"):
        assert f"at commit {project.first_commit[:7]}" in file.read_text(), file


def test_a_run_with_nothing_to_do_leaves_git_clean(project):
    assert "Nothing to be done" in project.snakemake("everything")
    assert not project.run("git", "status", "--porcelain")


def test_a_table_names_the_commit_of_its_scores_and_whether_it_was_clean(project, tmp_path):
    cloned = project.clone(tmp_path / "clone")
    assert cloned.rules_run("everything", "--config", "report={seed: 1}") == REPORT_RULES
    assert provenance(cloned)["stages"] == provenance(project)["stages"]
    cloned.snakemake("everything", "--config", "score={precision: fp32}", "--forcerun", "report")
    later = cloned.run("git", "rev-parse", "HEAD").strip()
    commits = f"commit {project.first_commit[:7]} and commit {later[:7]} with uncommitted changes"
    for file in ("README.md", "tiny/tables/table3_all.md"):
        assert commits in cloned.read(f"results/{file}")


def test_tables_that_an_experiment_no_longer_has_are_deleted_in_a_clone(project, tmp_path):
    cloned = project.clone(tmp_path / "clone")
    shutil.rmtree(cloned.folder / "data/tiny/report")
    with cloned.params() as params:
        params["experiments"]["tiny"]["datasets"]["bread"]["seeds"] = []
        params["experiments"]["tiny"]["train"]["openers"] = {"seed": 1}
    assert (seeds := cloned.folder / "results/tiny/tables/seeds.csv").exists()
    assert cloned.rules_run() == REPORT_RULES and not seeds.exists()


def test_added_long_documents_count_only_as_long_and_each_seed_counts_once(project):
    folder = project.folder / "data/tiny"
    test = pd.read_parquet(folder / "corpora/uncapped/bread/test.parquet")
    table = pd.read_csv(project.folder / "results/tiny/tables/ordering.csv")
    sizes = table.groupby("subset")["documents"].first()
    long = test["sentences"].map(len) > 10
    assert (sizes["all"], sizes["long"]) == (12, long.sum()) and long[12:].any()
    for name, column in (("table8_datasets", "test"), ("numbering", "documents")):
        assert pd.read_csv(project.folder / f"results/tiny/tables/{name}.csv")[column].item() == 12
    rights = []
    for name in ("openers", "openers_seed2"):
        rows = pd.read_parquet(folder / f"predictions/bread/{name}/predictions.parquet")
        orders = rows[rows["id"].isin(test["id"][:12]) & (rows["indexing"] == "shuffled")]["order"]
        right = sum(place == unit for order in orders for place, unit in enumerate(order))
        rights.append(100 * right / orders.map(len).sum())
    seeds = pd.read_csv(project.folder / "results/tiny/tables/seeds.csv").iloc[0]
    expected = statistics.mean(rights), statistics.stdev(rights)
    assert (seeds["acc_mean"], seeds["acc_sd"]) == pytest.approx(expected) and expected[1]
