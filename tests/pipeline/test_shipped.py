"""Scores in data/shipped/, which stand in for the jobs behind them."""

import json
import shutil

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from project import DECODING, EVERYTHING, ROOT, Project, computed
from toy import MODEL, SCORER, set_smoothing, set_threshold

SHIPPED = ROOT / "data/shipped"


@pytest.fixture(scope="module")
def upstream(toy, tmp_path_factory):
    """A repository with shipped scores, and no DVC remote to pull anything from."""
    project = toy.clone(tmp_path_factory.mktemp("shipped") / "upstream")
    project.snakemake("ship_scores")
    for name in ("dvc.lock", "data/tiny.dvc", "data/dvc.yaml"):
        (project.folder / name).unlink()
    for name in ("data/tiny", "results"):
        shutil.rmtree(project.folder / name)
    project.snakemake()
    project.commit()
    return project


@pytest.fixture
def clone(upstream, tmp_path):
    return upstream.git_clone(tmp_path / "clone")


def test_a_fresh_clone_gives_the_same_results_with_no_training(toy, clone):
    shutil.rmtree(clone.folder / "results")
    assert clone.worked() == {"copy_shipped_scores", *DECODING}
    assert "Nothing was trained" in clone.output and "--forcerun train" in clone.output
    assert not clone.changes()
    for name in ("tables/table3_all.md", "provenance.json", "figures/indexing_leak.png"):
        made, again = (each.folder / "results/tiny" / name for each in (toy, clone))
        assert made.read_bytes() == again.read_bytes(), name
    set_threshold(clone, 0)
    assert clone.worked("dvc", "repro") == DECODING


def test_a_forced_training_does_the_whole_chain_and_its_model_is_then_used(clone):
    assert clone.rules_planned("--forcerun", "train") == EVERYTHING
    assert clone.rules_planned("--config", "use_shipped=false") == EVERYTHING
    assert clone.worked("train", "--forcerun", "train") == {"split", "train_scorer"}
    assert (clone.folder / MODEL).exists()
    assert clone.rules_planned() == EVERYTHING - {"split", "train_scorer"}


def test_changed_code_can_be_accepted_and_changed_settings_cannot(clone):
    clone.append(SCORER, "UNUSED = 1\n")
    output = clone.snakemake("--dry-run")
    assert computed(output) == EVERYTHING and "accept_shipped" in output
    clone.snakemake("accept_shipped")
    assert "train_scorer" not in clone.rules_planned()
    set_smoothing(clone, 5)
    assert "is not accepted" in clone.snakemake("accept_shipped")
    assert clone.rules_planned() == EVERYTHING


def test_the_examples_are_quoted_once_the_corpus_is_prepared(upstream, tmp_path):
    project = upstream.clone(tmp_path / "clone")
    assert not (quoted := project.folder / "results/tiny/examples/table7_examples.md").exists()
    project.snakemake("prepare")
    assert project.worked() <= {"write_ordering_tables", "write_page"}
    assert quoted.exists() and "results/" not in project.changes()


def test_the_projects_own_shipped_scores_stand_for_its_settings_and_code(tmp_path):
    """If this fails after an edit that changes no result, run `snakemake -c1 accept_shipped`."""
    project = Project.unpack(tmp_path)
    shutil.copytree(SHIPPED, tmp_path / "data/shipped", dirs_exist_ok=True)
    # Neither a copy of the ready model nor a cluster's number of parts is a reason to train.
    project.snakemake("data/writing/models/general/ready/sentorder.json")
    output = project.snakemake("all", "cpu", "--dry-run", "--config", "score={parts: 2}")
    copying = {"copy_shipped_scores", "copy_shipped_selections"}
    assert computed(output) == {*copying, *DECODING, "write_selection_tables"}
    assert "Traceback" not in output
    assert not project.rules_planned("--forcerun", "train") & copying


def test_they_are_small_and_hold_no_text():
    files = [file for file in SHIPPED.glob("*/**/*") if file.is_file()]
    assert 0 < sum(file.stat().st_size for file in files) < 10**7
    for file in files:
        if file.suffix == ".parquet":
            table = pq.read_table(file)
            texts = (table[field.name] for field in table.schema if pa.string() == field.type)
            assert not any(" " in text for column in texts for text in column.to_pylist()), file
            assert "list<element: string>" not in str(table.schema)
        else:
            assert json.loads(file.read_text())["format"] != "quoted texts"
