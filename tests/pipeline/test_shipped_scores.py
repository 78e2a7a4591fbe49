"""The scores in data/shipped/, which replace the jobs that would make them."""

import json
import shutil

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from project import ALL_RULES, FROM_DECODING, ROOT, Project, rules_in
from toy import MODEL, SCORER, set_exact_up_to, set_smoothing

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
    assert clone.rules_run() == {"copy_shipped_scores", *FROM_DECODING}
    assert "Nothing was trained" in clone.output
    assert "--forcerun train" in clone.output
    assert not clone.git_status()
    for name in ("tables/table3_all.md", "provenance.json", "figures/indexing_leak.png"):
        original = toy.folder / "results/tiny" / name
        reproduced = clone.folder / "results/tiny" / name
        assert original.read_bytes() == reproduced.read_bytes(), name
    set_exact_up_to(clone, 0)
    assert clone.rules_run("dvc", "repro") == FROM_DECODING


def test_forced_training_bypasses_shipped_scores_and_later_runs_use_its_model(clone):
    assert clone.rules_planned("--forcerun", "train") == ALL_RULES
    assert clone.rules_planned("--config", "use_shipped=false") == ALL_RULES
    assert clone.rules_run("train", "--forcerun", "train") == {"split", "train_scorer"}
    assert (clone.folder / MODEL).exists()
    assert clone.rules_planned() == ALL_RULES - {"split", "train_scorer"}


def test_changed_code_can_be_accepted_and_changed_settings_cannot(clone):
    clone.append(SCORER, "UNUSED = 1\n")
    output = clone.snakemake("--dry-run")
    assert rules_in(output) == ALL_RULES
    assert "accept_shipped" in output
    clone.snakemake("accept_shipped")
    assert "train_scorer" not in clone.rules_planned()
    set_smoothing(clone, 5)
    assert "is not accepted" in clone.snakemake("accept_shipped")
    assert clone.rules_planned() == ALL_RULES


def test_the_examples_are_quoted_once_the_corpus_is_prepared(upstream, tmp_path):
    project = upstream.clone(tmp_path / "clone")
    examples = project.folder / "results/tiny/examples/table7_examples.md"
    assert not examples.exists()
    project.snakemake("prepare")
    assert project.rules_run() <= {"write_ordering_tables", "write_page"}
    assert examples.exists()
    assert "results/" not in project.git_status()


def test_the_committed_shipped_scores_match_the_current_settings_and_code(tmp_path):
    """If this fails after an edit that changes no result, run `snakemake -c1 accept_shipped`."""
    project = Project.unpack(tmp_path)
    shutil.copytree(SHIPPED, tmp_path / "data/shipped", dirs_exist_ok=True)
    shutil.copy(ROOT / "corpora/invented_abstracts.txt", tmp_path / "corpora")
    # Neither a copy of the ready model nor another number of parts may cause training.
    project.snakemake("data/writing/models/general/ready/sentorder.json")
    output = project.snakemake("all", "cpu", "best", "--dry-run", "--config", "score={parts: 2}")
    copy_rules = {"copy_shipped_scores", "copy_shipped_reranked", "copy_shipped_selections"}
    assert rules_in(output) == {*copy_rules, *FROM_DECODING, "write_selection_tables"}
    assert "Traceback" not in output
    assert not project.rules_planned("--forcerun", "train") & copy_rules


def test_the_committed_shipped_scores_are_small_and_hold_no_corpus_text():
    files = [file for file in SHIPPED.glob("*/**/*") if file.is_file()]
    assert 0 < sum(file.stat().st_size for file in files) < 12 * 10**6
    for file in files:
        if file.suffix == ".parquet":
            table = pq.read_table(file)
            for field in table.schema:
                if field.type == pa.string():
                    texts = table[field.name].drop_null().to_pylist()
                    assert not any(" " in text for text in texts), file
            assert "list<element: string>" not in str(table.schema)
        else:
            assert json.loads(file.read_text())["format"] != "quoted texts"
