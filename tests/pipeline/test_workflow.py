"""The real workflow with a tiny model, under both tools. Each test goes on from the one before."""

import copy
import json
import re
import shlex
import shutil

import pandas as pd
import pytest

from project import (
    AFTER_TRAINING,
    EVERYTHING,
    FROM_TRAINING,
    ROOT,
    Project,
    computed,
    contents,
    damage,
    jobs_run,
)
from samples import recipes

DECODING = {"decode_orders", "join", "write_tables", "write_page"}
TABLE = "results/tiny/tables/table3_all.tex"
MODEL = "data/tiny/models/bread/pair"
WEIGHTS = f"{MODEL}/model.safetensors"
KEPT_WEIGHTS = "data/_store/models/bread/pair/*/model.safetensors"


def assert_settled(project):
    assert "Nothing to be done" in project.snakemake()
    assert json.loads(project.run("dvc", "status", "--json")) == {}


def tau(project):
    metrics = json.loads(project.read("results/tiny/metrics.json"))
    return metrics["ordering"]["bread"]["pair"]["ensemble"]["tau"]


def set_threshold(project, sentences):
    with project.params() as params:
        params["decode"]["exact_up_to"] = sentences


def snapshot(project):
    files = (f for name in ("results", "data/tiny") for f in (project.folder / name).rglob("*.*"))
    return {str(f.relative_to(project.folder)): f.stat().st_mtime_ns for f in files}


@pytest.fixture(scope="module")
def project(tmp_path_factory, tiny_encoder):
    project = Project.tiny(tmp_path_factory.mktemp("workflow") / "my project", tiny_encoder)
    project.run("git", "init")
    project.run("dvc", "remote", "add", "--default", "store", str(project.folder.parent / "remote"))
    project.first_output = project.snakemake()
    project.first_tau = tau(project)
    project.commit()
    return project


@pytest.fixture
def copied(project, tmp_path):
    return project.copy(tmp_path / "copy")


def test_snakemake_writes_everything_once(project):
    assert computed(project.first_output) == EVERYTHING
    assert project.first_output.strip().endswith(
        "report.html for the results. Not the papers' data."
    )
    assert len(pd.read_csv(project.folder / "results/tiny/tables/table3_all.csv")) == 1
    assert tau(project) > 0.3
    assert_settled(project)


def test_what_shapes_no_result_reruns_nothing(copied):
    copied.append("workflow/sentorder/storage.py", "\n# A comment.\n")
    copied.append("workflow/sentorder/decoding/pairwise/lop.py", "UNUSED_DECODER = True\n")
    copied.append("workflow/sentorder/scoring/set_head.py", "UNUSED_SCORER = True\n")
    source = copied.folder / "workflow/sentorder/scoring/training.py"
    source.write_text(source.read_text().replace("fine-tuning loop", "loop"), newline="\r\n")
    with copied.params() as params:
        params["mirror"] = "elsewhere"
        params["experiments"]["tiny"]["train"]["pair"]["checkpoint_steps"] = 7
        params["experiments"]["tiny"] |= {"resources": {"train": {"minutes": 1}}, "gpus": 1}
    assert copied.rules_planned() <= {"write_tables", "write_page"}  # which hash all decoders


@pytest.mark.parametrize(
    ("setting", "rules"),
    [
        ("report={resamples: 500}", {"write_tables", "write_page"}),
        ("score={precision: fp32}", AFTER_TRAINING),
        (
            "experiments={tiny: {datasets: {bread: {max_documents: {test: 9, dev: null}}}}}",
            {"cap_test", *AFTER_TRAINING},
        ),
        ("experiments={tiny: {train: {pair: {seed: 1}}}}", FROM_TRAINING),
    ],
)
def test_a_setting_reruns_only_what_follows_it(project, setting, rules):
    assert project.rules_planned("--config", setting) == rules


def test_only_the_decoders_that_read_a_setting_rerun(project):
    planned = project.planned("--config", "decode={shuffles: 2, built_in: [ensemble, lop]}")
    assert {job for job in planned if job.startswith("decode")} == {
        "decode_orders bread pair ensemble shuffled 1",
        *(f"decode_orders bread pair lop {name} 1" for name in ("correct", "shuffled", "reverse")),
    }


@pytest.mark.parametrize(
    ("file", "rules"),
    [
        ("workflow/sentorder/decoding/order/subsets.py", DECODING),
        ("workflow/sentorder/scoring/new_helper.py", FROM_TRAINING),
        ("corpora/encoder/vocab.txt", FROM_TRAINING),
        ("corpora/a b.txt", EVERYTHING),
    ],
)
def test_an_edit_reruns_only_what_follows_it(copied, file, rules):
    copied.append(file, "EDITED = 1\n")
    assert copied.rules_planned() == rules


def test_a_job_refuses_code_that_its_key_does_not_hash(copied):
    copied.append("workflow/sentorder/corpora/readers/eos.py", "from ... import parts\n")
    assert "split runs parts.py, which its `code` does not list" in copied.snakemake(fails=True)


@pytest.mark.parametrize("forced", ["train_scorer", "train"])
def test_a_forced_training_redoes_all_that_read_the_model(project, forced):
    assert project.rules_planned("--forcerun", forced) == FROM_TRAINING


def test_a_model_retrained_in_one_run_is_scored_in_the_next(copied):
    # What a GPU's rounding would do: other weights from the same settings.
    copied.environment["PYTHONPATH"] = str(copied.folder)
    copied.append("sitecustomize.py", NOISY_TRAINING)
    before = (copied.folder / WEIGHTS).read_bytes()
    copied.append(f"{MODEL}/README.md", "mine")
    assert computed(copied.snakemake("train", "--forcerun", "train_scorer")) == {"train_scorer"}
    assert (copied.folder / WEIGHTS).read_bytes() != before
    assert copied.read(f"{MODEL}/README.md") == "mine"
    assert copied.rules_planned() == AFTER_TRAINING
    assert copied.rules_planned(TABLE) == AFTER_TRAINING - {"write_page"}


NOISY_TRAINING = """
import sys
if "train_scorer" in " ".join(sys.orig_argv[1:2]):
    import torch
    torch.manual_seed = lambda seed: None
"""


@pytest.mark.parametrize("deleted", [MODEL, KEPT_WEIGHTS])
def test_a_dry_run_plans_to_train_a_deleted_model_and_keeps_its_other_copy(copied, deleted):
    (path,) = copied.folder.glob(deleted)
    path.rename(aside := copied.folder / "aside")
    before = contents(copied.folder / "data")
    assert copied.rules_planned() == FROM_TRAINING
    assert contents(copied.folder / "data") == before
    aside.rename(path)
    assert not copied.planned()


def test_looking_changes_nothing_and_what_has_no_whole_copy_is_made_as_planned(copied):
    # No input of `split` can be newer than its result, so it is the hard case.
    splits = list(copied.folder.glob("data/*/corpora/uncapped/**/dev.parquet"))
    whole = splits[0].read_bytes()
    for file in (*splits, *copied.folder.glob(KEPT_WEIGHTS)):
        damage(file)
    before = contents(copied.folder / "data")
    for option in ("--list-rules", "--dag", "--summary"):
        copied.snakemake(option)
    planned = copied.planned("prepare")
    assert contents(copied.folder / "data") == before
    assert jobs_run(copied.snakemake("prepare")) == planned == {"split bread", "cap_test bread"}
    assert [file.read_bytes() for file in splits] == [whole] * 2
    assert next(copied.folder.glob(KEPT_WEIGHTS)).read_bytes() == before[copied.folder / WEIGHTS]


@pytest.mark.parametrize("command", ["snakemake --cores all train", "dvc repro train"])
def test_damage_of_the_same_size_is_mended_before_dvc_sees_it(copied, command):
    copied.run("git", "init")
    copied.append(f"{MODEL}/README.md", "mine")
    weights, (kept,) = copied.folder / WEIGHTS, copied.folder.glob(KEPT_WEIGHTS)
    whole, damaged = weights.read_bytes(), damage(weights)
    shutil.rmtree(copied.folder / "data/_store/published")  # as if DVC had just brought the model
    assert not computed(copied.run(*command.split()))
    assert weights.read_bytes() == kept.read_bytes() == whole
    versioned = contents(copied.folder / ".dvc/cache").values()
    assert b"mine" in versioned and damaged not in versioned
    assert copied.read(f"{MODEL}/README.md") == "mine"


def test_a_truncated_result_is_never_published(copied):
    name = "predictions/bread/pair"
    whole = (public := copied.folder / f"data/tiny/{name}/predictions.parquet").read_bytes()
    (kept,) = copied.folder.glob(f"data/_store/{name}/*/predictions.parquet")
    kept.write_bytes(whole[:99])
    (copied.folder / MODEL / "model.safetensors").write_bytes(b"")
    shutil.rmtree(copied.folder / "data/tiny/corpora/splits")
    assert not computed(copied.snakemake()), "each has a whole copy"
    assert kept.read_bytes() == whole and (copied.folder / MODEL / "model.safetensors").read_bytes()
    for file in (kept, public):
        file.write_bytes(whole[:99])
    assert computed(copied.snakemake("decode")) == {"join"}
    assert public.read_bytes() == whole


def test_one_table_is_rebuilt_alone_and_a_setting_changed_back_costs_nothing(project):
    before, table = snapshot(project), project.read(TABLE)
    set_threshold(project, 0)
    assert computed(project.snakemake(TABLE)) == DECODING - {"write_page"}
    assert project.read(TABLE) != table
    assert {name for name, time in snapshot(project).items() if before[name] != time} == {TABLE}
    assert "Nothing to be done" in project.snakemake(TABLE)
    set_threshold(project, 10)
    assert not computed(project.snakemake())
    assert project.read(TABLE) == table


def test_dvc_reruns_the_stages_of_a_parameter_and_shows_the_change(project):
    set_threshold(project, 0)
    output = project.run("dvc", "repro")
    assert re.findall(r"Running stage '(\w+)'", output) == ["decode", "report"]
    assert computed(output) == {"write_page"}
    changes = json.loads(project.run("dvc", "metrics", "diff", "--json"))
    change = changes["results/tiny/metrics.json"]["ordering.bread.pair.ensemble.tau"]
    assert change["old"] == project.first_tau != change["new"] == tau(project)
    project.run("dvc", "plots", "show")
    page = project.read("dvc_plots/index.html")
    assert "dev_loss" in page and "indexing_leak.png" in page


def test_old_keys_are_not_pushed_and_can_be_pruned(project):
    def keys(folder):
        return len(list(project.folder.glob(f"data/{folder}/**/*.key")))

    assert keys("_store") > keys("tiny")
    assert "Deleted 6 old results" in project.snakemake("prune")
    assert keys("_store") == keys("tiny")


def test_a_run_with_nothing_to_do_writes_the_lock_file(project):
    lock = project.read("dvc.lock")
    (project.folder / "dvc.lock").unlink()
    assert not computed(project.snakemake())
    assert project.read("dvc.lock") == lock


def test_a_clone_trusts_no_committed_table_and_reruns_nothing_once_pulled(project):
    project.commit()
    project.run("dvc", "push")
    clone = Project(project.folder.with_name("clone"))
    project.run("git", "clone", ".", str(clone.folder))
    assert clone.rules_planned(TABLE) == EVERYTHING - {"write_page"}
    clone.run("dvc", "pull")
    assert_settled(clone)
    planned = clone.planned("--config", "decode={built_in: [ensemble, approx]}")
    assert {job.split()[0] for job in planned} == DECODING
    assert not any("ensemble" in job for job in planned)


def test_a_sweep_on_dev_data_reads_no_test_document(project):
    output = project.run("dvc", "exp", "run", "-S", "score.split=dev", "--name", "on-dev")
    assert computed(output) == AFTER_TRAINING
    ids = pd.read_parquet(project.folder / "data/tiny/predictions/bread/pair/predictions.parquet")
    dev = pd.read_parquet(project.folder / "data/tiny/corpora/splits/bread/dev.parquet")
    assert set(ids["id"]) == set(dev["id"])
    assert "These are dev documents" in project.read(TABLE)
    command = re.search("dvc exp show .*", (ROOT / "docs/workflow.md").read_text())[0]
    shown = project.run(*shlex.split(command.replace("--only-changed", "--csv")))
    assert "on-dev" in shown and str(tau(project)) in shown
    project.run("git", "checkout", ".")


def test_another_experiment_and_back_retrains_nothing(project):
    with project.params() as params:
        params["experiments"]["other"] = copy.deepcopy(params["experiments"]["tiny"])
    lock = project.read("dvc.lock")
    output = project.snakemake("results/other/metrics.json")
    assert jobs_run(output) == {"write_page"}
    assert "Nothing was committed to DVC" in output and project.read("dvc.lock") == lock
    project.snakemake("prune")
    assert not project.planned("results/other/metrics.json"), "unpublished results were pruned"
    assert "Committed" in project.snakemake()
    with project.params() as params:
        params["experiment"] = "other"
    project.snakemake()
    project.run("dvc", "checkout")
    assert not (project.folder / MODEL).exists(), "DVC removes what dvc.yaml no longer names"
    with project.params() as params:
        params["experiment"] = "tiny"
    assert not computed(project.snakemake())
    assert (project.folder / MODEL / "model.safetensors").exists()


def test_dvc_notices_an_edited_corpus(project):
    project.write_corpus(recipes(50, 1))
    assert computed(project.run("dvc", "repro", "prepare")) == {"split", "cap_test"}
    assert {"train", "score"} <= set(json.loads(project.run("dvc", "status", "--json")))
