"""The workflow on a user's CSV file as the corpus, trained with several seeds."""

import html
import json
import re
import statistics
from pathlib import Path

import pandas as pd
import pytest

from project import Project
from samples import recipes
from sentorder import evaluate

# Text that HTML, LaTeX, Markdown, spreadsheets and Jinja would each interpret unless escaped.
MARKUP = r"<script>alert(1)</script> \input{x} a|b =SUM(A1) {{ 7 }}"


@pytest.fixture(scope="module")
def project(tmp_path_factory, tiny_encoder):
    project = Project.tiny(tmp_path_factory.mktemp("own"), tiny_encoder)
    documents = [[*document, MARKUP] for document in recipes(60, 0)]
    rows = {"id": [f"=<b>{n}" for n in range(60)], "sentences": map(json.dumps, documents)}
    pd.DataFrame(rows).to_csv(project.folder / "corpora/mine.csv", sep=";")
    with project.params() as params:
        params["corpora"]["bread"] = {"files": {"all": {"local": "mine.csv"}}, "note": MARKUP}
        params["decode"] |= {"built_in": ["toposort", "joint"], "shuffles": 1}
        train = params["experiments"]["tiny"]["train"]
        train["set"] = train.pop("pair") | {"max_steps": 4}
        train["seeds"] = [5, 6]
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(project.folder)
        project.snakemake()
        yield project


def test_the_seeds_table_has_the_mean_and_standard_deviation_over_seeds(project):
    taus = []
    for seed, name in zip((5, 6), ("set", "set_seed6"), strict=True):
        card = json.loads(project.read(f"data/tiny/models/bread/{name}/sentorder.json"))
        assert card["settings"]["seed"] == seed
        rows = pd.read_parquet(f"data/tiny/predictions/bread/{name}/predictions.parquet")
        orders = rows.query("decoder == 'joint' and indexing == 'shuffled'")["order"]
        taus.append(evaluate(orders)["tau"])
    table = pd.read_csv("results/tiny/tables/seeds.csv", index_col=["scorer", "decoder"])
    row = table.loc["set", "joint"]
    assert (row["tau_mean"], row["tau_sd"]) == pytest.approx(
        (statistics.mean(taus), statistics.stdev(taus)), abs=1e-6
    )
    assert row["seeds"] == len(set(taus)) == 2
    spread = f"{statistics.mean(taus):.3f} ± {statistics.stdev(taus):.3f}"
    assert spread in project.read("results/tiny/tables/additions.md")


def test_the_report_is_self_contained_and_escapes_corpus_text(project):
    page = project.read("results/tiny/report.html")
    assert "<script" not in page
    assert "<b>" not in page
    assert f"<li>{html.escape(MARKUP)}</li>" in page
    addresses = re.findall(r'(?:src|href)="([^"]{,22})', page)
    assert addresses.count("data:image/png;base64,") == 4
    assert all(address.startswith(("data:", "#")) for address in addresses)
    metrics = json.loads(project.read("results/tiny/metrics.json"))
    tau = metrics["ordering"]["bread"]["set"]["joint"]["shuffled"]["tau"]
    assert f"Set scorer (Joint) reaches tau {tau:.3f}" in page.partition('<h2 id="tables">')[0]
    for table in Path("results/tiny").rglob("*.tex"):
        assert r"\input" not in table.read_text()


def test_dvc_plots_shows_the_learning_curves_and_the_figures(project):
    project.run("git", "init")
    assert re.fullmatch(r"file://\S+index.html\s*", project.run("dvc", "plots", "show"))
    page = project.read("dvc_plots/index.html")
    assert "dev_loss" in page
    assert "tiny/dev_accuracy" in page
    assert "indexing_leak.png" in page
