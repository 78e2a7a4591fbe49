"""Running the current workflow on the models and scores of earlier releases."""

import json
import shutil
import zipfile

import pytest

from project import ROOT, Project, contents
from samples import recipes
from toy import MODEL, WEIGHTS, set_smoothing


def project_with_old_data(folder, archive):
    """Return a toy project whose data was written by an earlier release."""
    shutil.unpack_archive(ROOT / f"tests/released/{archive}.zip", folder)
    return Project.toy(folder)


def models_and_scores(project):
    """Return the contents of all files of weights and scores under data/, backups included."""
    names = ("openers.json", "model.safetensors", "head.safetensors", "scores.parquet")
    return {data for file, data in contents(project.folder / "data").items() if file.name in names}


@pytest.mark.parametrize("deleted", ["data/checkpoints", "data/tiny"])
def test_an_old_model_with_current_settings_is_reused_even_from_the_store(tmp_path, deleted):
    project = project_with_old_data(tmp_path, "8f08994-data")
    before = models_and_scores(project)
    (key,) = tmp_path.glob(f"{MODEL}/*.key")
    (old_run,) = json.loads(key.read_text())["made"]
    shutil.rmtree(tmp_path / deleted, ignore_errors=True)
    other_settings = "experiments={tiny: {train: {openers: {smoothing: 5}}}}"
    assert "train_scorer" in project.rules_planned("--config", other_settings)
    project.snakemake("score")
    (run,) = json.loads(project.read(f"{MODEL}/record.json"))["runs"]
    assert old_run.items() <= run.items(), "it was trained again"
    assert len(before) == 3
    assert before <= models_and_scores(project)
    shutil.rmtree(tmp_path / MODEL)
    assert "train_scorer" in project.rules_planned()


def test_restoring_from_the_store_overwrites_no_newer_result(cloned, tmp_path):
    shutil.unpack_archive(ROOT / "tests/released/8f08994-data.zip", tmp_path / "old")
    (tmp_path / "old/data/_store").rename(cloned.folder / "data/_store")
    before = contents(cloned.folder / "data/tiny")
    assert not cloned.jobs_planned()
    assert contents(cloned.folder / "data/tiny") == before


@pytest.mark.parametrize("change", ["settings", "corpus"])
def test_an_outdated_model_is_retrained_and_backed_up(tmp_path, change):
    project = project_with_old_data(tmp_path, "8f08994-data")
    shutil.rmtree(tmp_path / "data/_store")
    old = project.read(WEIGHTS)
    if change == "settings":
        set_smoothing(project, 5)
    else:
        project.write_corpus(recipes(50, 1))
    project.snakemake("train")
    assert project.read(WEIGHTS) != old
    assert old.encode() in models_and_scores(project)


@pytest.mark.parametrize("release", ["eefa85a", "a255fb9"])
def test_models_of_older_releases_are_backed_up_before_they_are_replaced(
    tmp_path, release, tiny_encoder
):
    shutil.unpack_archive(ROOT / f"tests/released/{release}.zip", tmp_path)
    project = Project.tiny(tmp_path, tiny_encoder)
    with project.params() as params:
        params["experiments"]["tiny"]["train"]["pair"]["max_steps"] = 1
    before = models_and_scores(project)
    assert "train_scorer" in project.rules_run("train")
    assert before < models_and_scores(project)


def test_an_old_params_file_can_be_planned(tmp_path):
    project = Project.unpack(tmp_path)
    with zipfile.ZipFile(ROOT / "tests/released/8f08994.zip") as archive:
        archive.extract("params.yaml", tmp_path)
    assert "import_own scores nips btsort" in project.jobs_planned(
        "--config", "experiment=published"
    )
