import shutil
from pathlib import Path

import pytest
from ruamel.yaml import YAML

from project import ROOT, Project
from sentorder.errors import InputError
from sentorder.pipeline.params import load_settings
from sentorder.pipeline.plan import STAGES, Plan


@pytest.fixture
def project(tmp_path, tiny_encoder, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Project.tiny(tmp_path, tiny_encoder)


def plan(overrides=None):
    return Plan(load_settings(Path("params.yaml"), overrides))


def keys(overrides=None):
    return {job.key: job.stage for job in plan(overrides).jobs.values()}


def in_experiment(**changes):
    return {"experiments": {"tiny": changes}}


def with_cake(**cake):
    datasets = {"cake": {"corpus": "bread"} | cake, "more": {"corpus": "bread", "model_of": "cake"}}
    return in_experiment(datasets=datasets, train={"set": {"encoder": "encoder"}})


def from_stage(stage):
    return set(list(STAGES)[list(STAGES).index(stage) :])


@pytest.mark.parametrize(
    ("overrides", "stale"),
    [
        ({"mirror": "elsewhere"}, set()),
        ({"report": {"resamples": 500}}, {"report"}),
        ({"decode": {"shuffles": 1}}, {"decode", "report"}),
        ({"score": {"precision": "fp32"}}, from_stage("score")),
        (in_experiment(train={"pair": {"seed": 1}}), from_stage("train")),
        (in_experiment(datasets={"bread": {"seed": 1}}), from_stage("prepare")),
        (in_experiment(datasets={"bread": {"max_steps": {"pair": 1}}}), from_stage("train")),
        (in_experiment(resources={"train": {"minutes": 1}}), set()),
    ],
)
def test_a_setting_changes_only_the_keys_downstream(project, overrides, stale):
    before = keys()
    assert {stage for key, stage in keys(overrides).items() if key not in before} == stale


def test_a_dataset_changes_the_training_of_its_own_model_alone(project):
    jobs = plan(with_cake(train={"pair": {"epochs": 7}}, max_steps={"pair": 5})).jobs
    bread, cake = (jobs[f"train_{name}_pair"].arguments["settings"] for name in ("bread", "cake"))
    assert cake == bread.model_copy(update={"epochs": 7, "max_steps": 5}) != bread
    assert jobs["train_cake_set"].arguments["settings"].epochs == 3


def test_a_start_is_trained_first_and_never_on_the_test_sets_that_it_serves(project):
    jobs = plan(with_cake(start_from="bread")).jobs
    assert jobs["train_cake_set"].values["start"] == jobs["train_bread_set"].folder
    assert jobs["train_cake_pair"].needs == [jobs["split_cake"]]
    assert jobs["split_bread"].values["other_tests"] == [
        jobs[f"split_{name}"].folder / "test.parquet" for name in ("cake", "more")
    ]


def test_an_edited_encoder_changes_the_keys(project):
    before = keys()
    Path("corpora/encoder/config.json").write_text("{}")
    assert {stage for key, stage in keys().items() if key not in before} == from_stage("train")


def test_an_edited_import_changes_the_key(project):
    def listing():
        return set(project.snakemake("--summary").split())

    before = listing()
    with Path("workflow/sentorder/decoding/order/subsets.py").open("a") as module:
        module.write("MAX_UNITS = 17\n")
    assert {path.split("/")[2] for path in listing() - before} == {"predictions", "report"}


def test_dvc_watches_every_source_that_a_key_hashes(tiny_encoder, monkeypatch):
    monkeypatch.chdir(ROOT)
    monkeypatch.setattr("sentorder.pipeline.inputs.hub_commit", lambda name, revision: "0" * 40)
    stages = YAML(typ="safe").load(ROOT / "dvc.yaml")["stages"]
    assert list(stages) == list(STAGES)
    watched = {
        stage: [Path(d.replace("${src}", str(ROOT / "workflow/sentorder"))) for d in spec["deps"]]
        for stage, spec in stages.items()
    }

    def is_watched(source, job):
        # An upstream job that hashes the source passes the change on through its key.
        return any(map(source.is_relative_to, watched[job.stage])) or any(
            source in needed.sources and is_watched(source, needed) for needed in job.needs
        )

    for experiment in load_settings(Path("params.yaml")).experiments:
        for job in plan({"experiment": experiment}).jobs.values():
            assert [s for s in job.sources if not is_watched(s, job)] == [], job.name


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        ({"decode": {"shufles": 2}}, "unknown setting `decode.shufles`. Did you mean `shuffles`"),
        ({"decode": {"shuffles": 0}}, "`decode.shuffles` is 0.*greater than 0"),
        ({"version": 2}, "cannot read version 2"),
        ({"corpora": {"bread": {"format": "eso"}}}, "unknown format 'eso'. Use one of: aan"),
        ({"corpora": {"bread": {"options": {"tenth": True}}}}, "`corpora.bread.options.tenth`"),
        ({"corpora": {"bread": {"files": {"dev": {"local": "no"}}}}}, "corpora/no does not exist"),
        ({"corpora": {"bread": {"files": {"dev": {"local": "../a"}}}}}, "outside `local_folder`"),
        (in_experiment(datasets={"bread": {"corpus": "bred"}}), "unknown corpus 'bred'"),
        (in_experiment(datasets={"a": {}}), "`experiments.tiny.datasets.a.corpus` is missing"),
        (in_experiment(datasets={"a; rm": {"corpus": "bread"}}), "should match pattern"),
        (in_experiment(datasets={"a": {"corpus": "bread", "model_of": "a"}}), "`model_of`"),
        (in_experiment(train={"pair": {"encoder": "no/such/model"}}), "encoder 'no/such/model'"),
        (with_cake(train={"sett": {}}), "unknown scorer under `datasets.cake.train` 'sett'"),
        (with_cake(train={"set": {"epochs": 0}}), "`datasets.cake.train.set.epochs`.*than 0"),
        (with_cake(train={"set": {"epocs": 1}}), "`datasets.cake.train.set.epocs`"),
        (with_cake(model_of="bread", start_from="bread"), "'cake' trains no model"),
        (with_cake(start_from="cake"), "cannot start from 'cake'"),
        (with_cake(start_from="more"), "cannot start from 'more'"),
        (with_cake(start_from="bread", train={"set": {"encoder": "x"}}), "the same `encoder`"),
        (in_experiment(datasets={"a": {"corpus": "bread", "start_from": "bread"}}), "`train.set`"),
    ],
)
def test_bad_settings(project, overrides, message):
    with pytest.raises(InputError, match=message):
        plan(overrides)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "holds no settings"),
        ("a: [", "not valid YAML.*line 1"),
        ("a: 1\na: 2", "duplicate key"),
    ],
)
def test_bad_params_file(tmp_path, content, message):
    (tmp_path / "params.yaml").write_text(content)
    with pytest.raises(InputError, match=message):
        load_settings(tmp_path / "params.yaml")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_params_as_windows_saves_them(tmp_path, encoding):
    path = Path(shutil.copy(ROOT / "params.yaml", tmp_path))
    path.write_text(path.read_text(), encoding, newline="\r\n")
    assert load_settings(path) == load_settings(ROOT / "params.yaml")
