"""Reading and validating params.yaml, and its JSON schema."""

import json
import re
import shutil
from pathlib import Path

import jsonschema
import pytest
from ruamel.yaml import YAML

from project import ROOT, Project
from sentorder.corpora.settings import File
from sentorder.models.hub import pin_source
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
    """Return overrides that add the dataset `cake`, and `more`, which uses its models."""
    datasets = {"cake": {"corpus": "bread"} | cake, "more": {"corpus": "bread", "model_of": "cake"}}
    return in_experiment(datasets=datasets, train={"set": {"encoder": "encoder"}})


def with_scorer(name="mine", **settings):
    return in_experiment(train={name: {"kind": "pair", "encoder": "e"} | settings})


def comparing_with(experiment="other", scorer="pair", name="bread", test_share=0.3):
    """Return overrides that add the experiment `other`, and compare `tiny` with one of its rows."""
    other = {
        "datasets": {name: {"corpus": "bread", "test_share": test_share}},
        "train": {"pair": {"encoder": "e"}},
    }
    tiny = {"compare_with": {"a": {"experiment": experiment, "scorer": scorer}}}
    return {"experiments": {"tiny": tiny, "other": other}}


def with_own_results(**results):
    return in_experiment(datasets={"bread": results})


def test_a_datasets_training_overrides_apply_only_to_its_own_model(project):
    overrides = with_cake(train={"pair": {"epochs": 7, "max_steps": 5}})
    experiment = load_settings(project.folder / "params.yaml", overrides).experiments["tiny"]
    bread = experiment.training_settings("bread", "pair")
    cake = experiment.training_settings("cake", "pair")
    assert cake == bread.model_copy(update={"epochs": 7, "max_steps": 5})
    assert cake != bread
    assert experiment.training_settings("cake", "set").epochs == 3


def test_a_starting_model_is_trained_first_and_without_later_test_sets(project):
    overrides = json.dumps(with_cake(start_from="bread")["experiments"])
    output = project.snakemake("--dry-run", "train", "--config", f"experiments={overrides}")
    jobs = re.findall(r"input: (.*)\n +output: data/tiny/(\S*)/", output)
    inputs_by_job = {job: set(re.findall(r"data/tiny/(\S*)/", inputs)) for inputs, job in jobs}
    assert inputs_by_job["models/cake/set"] == {"corpora/uncapped/cake", "models/bread/set"}
    assert inputs_by_job["models/cake/pair"] == {"corpora/uncapped/cake"}
    assert inputs_by_job["corpora/uncapped/bread"] == {
        "corpora/uncapped/cake",
        "corpora/uncapped/more",
    }


def test_missing_or_misplaced_files_and_models_are_rejected():
    plan = Plan(load_settings(ROOT / "params.yaml"), "quick")
    with pytest.raises(InputError, match="corpora/no does not exist"):
        plan.file_path("a", File(local="no"))
    with pytest.raises(InputError, match="outside `local_folder`"):
        plan.file_path("a", File(local="../a"))
    with pytest.raises(InputError, match="Cannot get 'no/such/model'"):
        pin_source("no/such/model", Path())


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        ({"decode": {"shufles": 2}}, "unknown setting `decode.shufles`. Did you mean `shuffles`"),
        ({"decode": {"shuffles": 0}}, "`decode.shuffles` is 0.*greater than 0"),
        ({"decode": {"split": "dev"}}, "`decode.split`. It belongs in another section"),
        (in_experiment(train={"chain": {}}), "`experiments.tiny.train.chain` needs a `kind`"),
        (in_experiment(train={"seed": 1}), "unknown setting `experiments.tiny.train.seed`"),
        (with_scorer(kind="chain"), "needs a `kind`. Use one of: pair, set"),
        (with_scorer(epocs=1), "unknown setting `experiments.tiny.train.mine.epocs`. Did you"),
        (with_scorer(epochs=[1, 0]), r"`experiments.tiny.train.mine.epochs.1` is 0.*than 0\.$"),
        (with_scorer(epochs=[]), "at least 1 item"),
        (with_scorer(epochs=[1, 1]), "would be named 'mine-epochs-1'"),
        (with_scorer(encoder=["a/x", "b/x"]), "would be named 'mine-encoder-x'"),
        (with_scorer(seed=[1, 2]), "`experiments.tiny.train.mine.seed` is"),
        (with_scorer(datasets=["cake"]), "unknown dataset under `train.mine` 'cake'"),
        (with_scorer("pair_seed2"), "the name 'pair_seed2' under `train` is taken"),
        (with_scorer("../x"), "should match pattern"),
        (in_experiment(baseline={"scorer": "bert"}), "`baseline.scorer` 'bert'. Use one of: pair"),
        ({"experiment": ["tiny", "tinny"]}, "unknown experiment 'tinny'"),
        ({"experiments": {"shipped": {"datasets": {"a": {"corpus": "bread"}}}}}, "Rename that"),
        ({"version": 3}, "cannot read version 3"),
        ({"corpora": {"bread": {"format": "eso"}}}, "unknown format 'eso'. Use one of: aan"),
        ({"corpora": {"bread": {"options": {"tenth": True}}}}, "`corpora.bread.options.tenth`"),
        ({"decode": {"built_in": ["tsp"]}}, "unknown decoder under `built_in` 'tsp'"),
        ({"decode": {"own": {"lop": "a:b"}}}, "the name 'lop' under `own` is taken"),
        ({"decode": {"own": {"a": "a.py"}}}, "Write it as module:function"),
        (with_own_results(scores={"pair": {"local": "a"}}), "the name 'pair' is taken"),
        (
            with_own_results(scores={"a": {"local": "a"}}, predictions={"a": {"local": "b"}}),
            "is taken",
        ),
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
def test_invalid_settings_give_an_error_that_names_the_problem(project, overrides, message):
    with pytest.raises(InputError, match=message):
        load_settings(project.folder / "params.yaml", overrides)


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        (in_experiment(baseline={"decoder": "lop"}), "baseline.decoder` 'lop'. Use one of: ense"),
        (comparing_with(experiment="tiny"), "unknown experiment under `compare_with` 'tiny'"),
        (comparing_with(scorer="set"), "unknown scorer under `compare_with`"),
        (comparing_with(name="cake"), "on no dataset of this experiment"),
        (comparing_with(test_share=0.2), "other test documents.*the same `test_share`"),
    ],
)
def test_an_impossible_comparison_is_refused_only_for_its_own_experiment(
    project, overrides, message
):
    settings = load_settings(project.folder / "params.yaml", overrides)
    with pytest.raises(InputError, match=message):
        Plan(settings, "tiny").report_files()


def test_a_list_on_the_command_line_can_hold_null(project):
    settings = load_settings(project.folder / "params.yaml", with_scorer(max_pairs=["9", "null"]))
    assert list(settings.experiments["tiny"].scorers)[1:] == [
        "mine-max_pairs-9",
        "mine-max_pairs-none",
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "holds no settings"),
        ("a: [", "not valid YAML.*line 1"),
        ("a: 1\na: 2", "duplicate key"),
    ],
)
def test_an_empty_or_malformed_params_file_is_rejected(tmp_path, content, message):
    (tmp_path / "params.yaml").write_text(content)
    with pytest.raises(InputError, match=message):
        load_settings(tmp_path / "params.yaml")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_params_can_have_windows_encodings_and_line_endings(tmp_path, encoding):
    path = Path(shutil.copy(ROOT / "params.yaml", tmp_path))
    for file in (path, *shutil.copytree(ROOT / "config", tmp_path / "config").iterdir()):
        file.write_text(file.read_text(), encoding, newline="\r\n")
    assert load_settings(path) == load_settings(ROOT / "params.yaml")


def test_every_experiment_survives_a_serialization_round_trip():
    for experiment in load_settings(ROOT / "params.yaml", {}).experiments.values():
        dumped = experiment.model_dump(mode="json", exclude_unset=True, warnings="error")
        assert type(experiment).model_validate(dumped) == experiment


def test_params_override_an_included_file_and_its_errors_name_that_file(tmp_path):
    corpus = "corpora: {{a: {{label: {}, files: {{all: {{local: a}}}}}}}}\n"
    experiments = "experiments: {x: {datasets: {a: {corpus: a}}}}\n"
    (tmp_path / "more.yaml").write_text("version: 1\n" + experiments + corpus.format("theirs"))
    path = tmp_path / "params.yaml"
    path.write_text("version: 1\nexperiment: x\ninclude: [more.yaml]\n" + corpus.format("mine"))
    assert load_settings(path).corpora["a"].label == "mine"
    (tmp_path / "more.yaml").write_text("version: 1\ndevice: cpu")
    with pytest.raises(InputError, match=r"^more\.yaml: unknown setting `device`"):
        load_settings(path)


def test_the_projects_settings_use_no_yaml_anchors():
    for file in ("params.yaml", "config/ready-model.yaml"):
        assert not re.search(r": [&*]\w", (ROOT / file).read_text())


def test_the_json_schema_is_up_to_date_and_validates_params():
    schema = json.loads((ROOT / "workflow/schemas/params.schema.json").read_text())
    assert schema == Settings.model_json_schema(), "run `make schema`"
    params = YAML(typ="safe").load(ROOT / "params.yaml")
    params["corpora"] = YAML(typ="safe").load(ROOT / "config/corpora.yaml")["corpora"]
    jsonschema.validate(params, schema)
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(params | {"decode": {"shuffles": 0}}, schema)
