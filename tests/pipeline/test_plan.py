"""What params.yaml means, with each result named by its job."""

import pytest

from project import ROOT
from sentorder.models.ready import READY_ENCODER
from sentorder.pipeline.code import PACKAGE, code_of
from sentorder.pipeline.keys import script_code
from sentorder.pipeline.origin import public
from sentorder.pipeline.params import load_settings
from sentorder.pipeline.plan.report import Plan

NEWS = {"corpus": "news"}
DATASETS = {
    "own": NEWS,
    "borrows": NEWS | {"model_of": "own"},
    "ready": NEWS | {"model_of": "general"},
    "further": NEWS | {"start_from": "own"},
    "titles": {"task": "titles", "corpus": "headlines"},
}
TRAIN = {"pair": {"encoder": "e"}, "set": {"encoder": "e"}, "seeds": [3, 4]}


def plan_of(split="test", **more):
    experiment = {"datasets": DATASETS, "train": TRAIN} | more
    overrides = {"experiments": {"x": experiment}, "score": {"split": split}}
    settings = load_settings(ROOT / "params.yaml", overrides)
    return Plan(settings, "x", lambda rule, **wildcards: " ".join([rule, *wildcards.values()]))


@pytest.mark.parametrize(
    ("dataset", "plain", "reranked", "checking"),
    [
        ("own", "train_scorer own set", "fit_reranker own set", "fit_checker own"),
        ("borrows", "train_scorer own set", "fit_reranker own set", "fit_checker own"),
        ("ready", "copy_ready", "copy_ready", "copy_ready"),
    ],
)
def test_whose_model_serves_a_dataset(dataset, plain, reranked, checking):
    assert plan_of().model(dataset, "set") == plan_of().checking_model(dataset) == plain
    assert plan_of(rerank={}).checking_model(dataset) == reranked
    assert plan_of(rerank={}, mend={}).checking_model(dataset) == checking


def test_only_a_set_model_starts_from_another_and_each_seed_has_its_own():
    plan = plan_of()
    assert plan.starting_model("further", "set_seed4") == ["train_scorer own set_seed4"]
    assert plan.starting_model("further", "pair") == []
    assert [plan.training("own", name).seed for name in ("pair", "pair_seed4")] == [3, 4]


def test_a_dataset_may_have_seeds_of_its_own_which_its_further_test_sets_share():
    plan = plan_of(datasets=DATASETS | {"own": NEWS | {"seeds": [7, 8, 9]}})
    seeds = {name: plan.seeds(name) for name in ("own", "borrows", "further", "ready")}
    assert seeds == {"own": (7, 8, 9), "borrows": (7, 8, 9), "further": (3, 4), "ready": ()}
    assert [plan.training("own", name).seed for name in ("set", "set_seed4")] == [7, 4]


def test_a_corpus_is_kept_from_the_test_sets_that_its_model_serves():
    assert plan_of().other_tests("own") == ["split borrows", "split further"]
    assert [plan_of().is_only_tested(name) for name in DATASETS] == [0, 1, 0, 0, 0]


def test_the_sources_of_a_mix_are_on_record():
    mixed = {"mix": {"mix": {"documents": {"extra": 5}}}, "own": NEWS | {"start_from": "mix"}}
    assert set(plan_of(datasets=mixed, held_out={"extra": {"corpus": "arxiv"}}).sources()) == {
        "news",
        "arxiv",
    }


@pytest.mark.parametrize("start", [None, "general"])
def test_the_ready_model_is_on_record_even_two_steps_behind(start):
    mix = {"mix": {"documents": {"own": 5}}, "start_from": start}
    datasets = {"mix": mix, "own": NEWS | {"start_from": "mix"}}
    plan = plan_of(datasets=datasets, train={"set": {"encoder": READY_ENCODER}})
    assert ("general" in plan.revisions()) == bool(start)


@pytest.mark.parametrize(
    ("argument", "recorded"),
    [
        ("mirror=/home/some one/corpora", "mirror=.../corpora"),
        ("~/private/params.yaml", ".../params.yaml"),
        ("slurm_account=lab7", "slurm_account=..."),
        ("results/cpu/tables/seeds.csv", "results/cpu/tables/seeds.csv"),
    ],
)
def test_a_recorded_command_names_nothing_private(argument, recorded):
    assert public(argument) == recorded


def test_a_run_on_dev_reports_only_what_has_a_dev_split():
    names = {task: [d["name"] for d in ds] for task, ds in plan_of("dev").reported.items()}
    assert names == {"ordering": ["own", "ready", "further"], "selection": []}
    assert plan_of().sections() == ["write_tables ordering", "write_tables selection"]


def test_a_decoder_gets_the_scores_and_the_settings_that_it_reads():
    plan = plan_of()
    assert set(plan.decoders("set_seed4")) - set(plan.decoders("pair")) == {"joint"}
    assert set(plan.decoding("toposort", "correct").identity) == {"parts", "seed"}
    assert {"exact_up_to", "shuffles"} < set(plan.decoding("ensemble", "shuffled").identity)


def names(code):
    return {f.relative_to(PACKAGE).as_posix() for f in code.files if f.is_relative_to(PACKAGE)}


def test_a_jobs_code_is_what_it_imports_and_no_more():
    training, loading = (names(code_of(f"sentorder.scoring.set:{f}")) for f in ("train", "load"))
    assert "scoring/set/head.py" in training & loading
    assert "models/training.py" in training - loading
    assert "models/int8/rounding.py" in loading - training
    assert not any("pair/" in name or "pipeline/" in name for name in training | loading)
    assert "report/page.html" in names(script_code("write_page"))
    assert "report/bertsp.csv" in names(script_code("write_tables"))
