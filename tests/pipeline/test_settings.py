import json
import re
import shutil
from pathlib import Path

import jsonschema
import pytest
from ruamel.yaml import YAML

from project import ROOT, Project
from sentorder.corpora.settings import File
from sentorder.models.hub import pinned
from sentorder.pipeline.params import load_settings
from sentorder.pipeline.plan.report import Plan
from sentorder.pipeline.settings import Settings
from sentorder.support.errors import InputError


@pytest.fixture(scope="module")
def project(tmp_path_factory, tiny_encoder):
    return Project.tiny(tmp_path_factory.mktemp("settings"), tiny_encoder)


def in_experiment(**changes):
    return {"experiments": {"tiny": changes}}


def with_cake(**cake):
    datasets = {"cake": {"corpus": "bread"} | cake, "more": {"corpus": "bread", "model_of": "cake"}}
    return in_experiment(datasets=datasets, train={"set": {"encoder": "encoder"}})


def with_own(**own):
    return in_experiment(datasets={"bread": own})


def test_a_dataset_changes_the_training_of_its_own_model_alone(project):
    overrides = with_cake(train={"pair": {"epochs": 7, "max_steps": 5}})
    training = load_settings(project.folder / "params.yaml", overrides).experiments["tiny"].training
    bread, cake = training("bread", "pair"), training("cake", "pair")
    assert cake == bread.model_copy(update={"epochs": 7, "max_steps": 5}) != bread
    assert training("cake", "set").epochs == 3


def test_a_start_is_trained_first_and_never_on_the_test_sets_that_it_serves(project):
    overrides = json.dumps(with_cake(start_from="bread")["experiments"])
    output = project.snakemake("--dry-run", "train", "--config", f"experiments={overrides}")
    jobs = re.findall(r"input: (.*)\n +output: data/tiny/(\S*)/", output)
    needs = {job: set(re.findall(r"data/tiny/(\S*)/", inputs)) for inputs, job in jobs}
    assert needs["models/cake/set"] == {"corpora/uncapped/cake", "models/bread/set"}
    assert needs["models/cake/pair"] == {"corpora/uncapped/cake"}
    assert needs["corpora/uncapped/bread"] == {"corpora/uncapped/cake", "corpora/uncapped/more"}


def test_what_params_names_must_exist():
    plan = Plan(load_settings(ROOT / "params.yaml"), "quick")
    with pytest.raises(InputError, match="corpora/no does not exist"):
        plan.path_of("a", File(local="no"))
    with pytest.raises(InputError, match="outside `local_folder`"):
        plan.path_of("a", File(local="../a"))
    with pytest.raises(InputError, match="Cannot get 'no/such/model'"):
        pinned("no/such/model", Path())


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        ({"decode": {"shufles": 2}}, "unknown setting `decode.shufles`. Did you mean `shuffles`"),
        ({"decode": {"shuffles": 0}}, "`decode.shuffles` is 0.*greater than 0"),
        ({"decode": {"split": "dev"}}, "`decode.split`. It belongs in another section"),
        (in_experiment(train={"chain": {}}), "Name a scorer of scoring/scorers.py: pair, set"),
        ({"experiment": ["tiny", "tinny"]}, "unknown experiment 'tinny'"),
        ({"experiments": {"shipped": {"datasets": {"a": {"corpus": "bread"}}}}}, "Rename that"),
        ({"version": 3}, "cannot read version 3"),
        ({"corpora": {"bread": {"format": "eso"}}}, "unknown format 'eso'. Use one of: aan"),
        ({"corpora": {"bread": {"options": {"tenth": True}}}}, "`corpora.bread.options.tenth`"),
        ({"decode": {"built_in": ["tsp"]}}, "unknown decoder under `built_in` 'tsp'"),
        ({"decode": {"own": {"lop": "a:b"}}}, "the name 'lop' under `own` is taken"),
        ({"decode": {"own": {"a": "a.py"}}}, "Write it as module:function"),
        (with_own(scores={"pair": {"local": "a"}}), "the name 'pair' is taken"),
        (with_own(scores={"a": {"local": "a"}}, predictions={"a": {"local": "b"}}), "is taken"),
        (in_experiment(datasets={"bread": {"corpus": "bred"}}), "unknown corpus 'bred'"),
        (in_experiment(datasets={"a": {}}), "`experiments.tiny.datasets.a`: `corpus` is missing"),
        (in_experiment(datasets={"a; rm": {"corpus": "bread"}}), "should match pattern"),
        (in_experiment(datasets={"a": {"corpus": "bread", "model_of": "a"}}), "`model_of`"),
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
        load_settings(project.folder / "params.yaml", overrides)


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
    for file in (path, *shutil.copytree(ROOT / "config", tmp_path / "config").iterdir()):
        file.write_text(file.read_text(), encoding, newline="\r\n")
    assert load_settings(path) == load_settings(ROOT / "params.yaml")


def test_every_experiment_is_written_without_a_warning_as_it_was_read():
    for experiment in load_settings(ROOT / "params.yaml", {}).experiments.values():
        written = experiment.model_dump(mode="json", exclude_unset=True, warnings="error")
        assert type(experiment).model_validate(written) == experiment


def test_params_take_precedence_over_an_included_file_whose_faults_name_it(tmp_path):
    corpus = "corpora: {{a: {{label: {}, files: {{all: {{local: a}}}}}}}}\n"
    experiments = "experiments: {x: {datasets: {a: {corpus: a}}}}\n"
    (tmp_path / "more.yaml").write_text("version: 1\n" + experiments + corpus.format("theirs"))
    path = tmp_path / "params.yaml"
    path.write_text("version: 1\nexperiment: x\ninclude: [more.yaml]\n" + corpus.format("mine"))
    assert load_settings(path).corpora["a"].label == "mine"
    (tmp_path / "more.yaml").write_text("version: 1\ndevice: cpu")
    with pytest.raises(InputError, match=r"^more\.yaml: unknown setting `device`"):
        load_settings(path)


def test_no_experiment_shares_an_anchor():
    for file in ("params.yaml", "config/ready-model.yaml"):
        assert not re.search(r": [&*]\w", (ROOT / file).read_text())


def test_the_schema_is_current_and_judges_params_as_pydantic_does():
    schema = json.loads((ROOT / "workflow/schemas/params.schema.json").read_text())
    assert schema == Settings.model_json_schema(), "run `make schema`"
    written = YAML(typ="safe").load(ROOT / "params.yaml")
    written["corpora"] = YAML(typ="safe").load(ROOT / "config/corpora.yaml")["corpora"]
    jsonschema.validate(written, schema)
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(written | {"decode": {"shuffles": 0}}, schema)
