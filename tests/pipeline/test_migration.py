"""The models and scores of earlier releases, under today's workflow."""

import json
import shutil
import zipfile

import pytest

from project import ROOT, Project, contents
from samples import recipes
from toy import MODEL, WEIGHTS, set_smoothing


def upgraded(folder, archive):
    shutil.unpack_archive(ROOT / f"tests/released/{archive}.zip", folder)
    return Project.toy(folder)


def models_and_scores(project):
    names = ("openers.json", "model.safetensors", "head.safetensors", "scores.parquet")
    return {data for file, data in contents(project.folder / "data").items() if file.name in names}


@pytest.mark.parametrize("deleted", ["data/checkpoints", "data/tiny"])
def test_a_model_with_todays_settings_is_adopted_also_from_the_store(tmp_path, deleted):
    project = upgraded(tmp_path, "8f08994-data")
    before = models_and_scores(project)
    (key,) = tmp_path.glob(f"{MODEL}/*.key")
    (made,) = json.loads(key.read_text())["made"]
    shutil.rmtree(tmp_path / deleted, ignore_errors=True)
    other = "experiments={tiny: {train: {openers: {smoothing: 5}}}}"
    assert "train_scorer" in project.rules_planned("--config", other)
    project.snakemake("score")
    (run,) = json.loads(project.read(f"{MODEL}/record.json"))["runs"]
    assert made.items() <= run.items(), "it was trained again"
    assert len(before) == 3 and before <= models_and_scores(project)
    shutil.rmtree(tmp_path / MODEL)
    assert "train_scorer" in project.rules_planned()


def test_the_store_replaces_no_newer_result(cloned, tmp_path):
    shutil.unpack_archive(ROOT / "tests/released/8f08994-data.zip", tmp_path / "old")
    (tmp_path / "old/data/_store").rename(cloned.folder / "data/_store")
    before = contents(cloned.folder / "data/tiny")
    assert not cloned.planned()
    assert contents(cloned.folder / "data/tiny") == before


@pytest.mark.parametrize("change", ["settings", "corpus"])
def test_another_model_is_trained_again_and_kept(tmp_path, change):
    project = upgraded(tmp_path, "8f08994-data")
    shutil.rmtree(tmp_path / "data/_store")
    old = project.read(WEIGHTS)
    if change == "settings":
        set_smoothing(project, 5)
    else:
        project.write_corpus(recipes(50, 1))
    project.snakemake("train")
    assert project.read(WEIGHTS) != old and old.encode() in models_and_scores(project)


@pytest.mark.parametrize("release", ["eefa85a", "a255fb9"])
def test_older_models_are_kept_when_they_are_replaced(tmp_path, release, tiny_encoder):
    shutil.unpack_archive(ROOT / f"tests/released/{release}.zip", tmp_path)
    project = Project.tiny(tmp_path, tiny_encoder)
    with project.params() as params:
        params["experiments"]["tiny"]["train"]["pair"]["max_steps"] = 1
    before = models_and_scores(project)
    assert "train_scorer" in project.worked("train")
    assert before < models_and_scores(project)


def test_an_old_params_file_runs(tmp_path):
    project = Project.unpack(tmp_path)
    with zipfile.ZipFile(ROOT / "tests/released/8f08994.zip") as archive:
        archive.extract("params.yaml", tmp_path)
    assert "import_own scores nips btsort" in project.planned("--config", "experiment=published")
