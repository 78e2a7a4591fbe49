"""What params.yaml means, with each result named by its job."""

import pytest

from project import ROOT
from sentorder.models.ready import READY_ENCODER
from sentorder.pipeline.code import code_hashes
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
    return Plan(settings, "x")


@pytest.mark.parametrize(
    ("dataset", "plain", "reranked", "checking"),
    [
        ("own", "own/set", "own/set_reranking", "own/checking"),
        ("borrows", "own/set", "own/set_reranking", "own/checking"),
        ("ready", "general/ready", "general/ready", "general/ready"),
    ],
)
def test_whose_model_serves_a_dataset(dataset, plain, reranked, checking):
    assert plan_of().model(dataset, "set") == plan_of().checking_model(dataset) == plain
    assert plan_of(rerank={}).checking_model(dataset) == reranked
    assert plan_of(rerank={}, mend={}).checking_model(dataset) == checking


def test_only_a_set_model_starts_from_another_and_each_seed_has_its_own():
    plan = plan_of()
    assert plan.starting_model("further", "set_seed4") == ["own/set_seed4"]
    assert plan.starting_model("further", "pair") == []
    assert [plan.training("own", name)["seed"] for name in ("pair", "pair_seed4")] == [3, 4]


def test_a_dataset_may_have_seeds_of_its_own_which_its_further_test_sets_share():
    plan = plan_of(datasets=DATASETS | {"own": NEWS | {"seeds": [7, 8, 9]}})
    seeds = {name: plan.seeds(name) for name in ("own", "borrows", "further", "ready")}
    assert seeds == {"own": (7, 8, 9), "borrows": (7, 8, 9), "further": (3, 4), "ready": ()}
    assert [plan.training("own", name)["seed"] for name in ("set", "set_seed4")] == [7, 4]


def test_a_corpus_is_kept_from_the_test_sets_that_its_model_serves():
    assert plan_of().other_tests("own") == ["uncapped/borrows", "uncapped/further"]
    assert [plan_of().is_only_tested(name) for name in DATASETS] == [0, 1, 0, 0, 0]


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
    assert [run["name"] for run in plan_of("dev").ordering_runs()] == ["own", "ready", "further"]
    assert plan_of("dev").sections() == ["ordering"]
    assert plan_of().sections() == ["ordering", "selection"]


def test_scores_cannot_stand_in_where_the_model_itself_is_needed():
    assert [path.parts[2] for path in plan_of(rerank={}).shippable] == ["predictions"]


def test_a_decoder_gets_the_scores_and_the_settings_that_it_reads():
    plan = plan_of()
    assert set(plan.decoders("set_seed4")) - set(plan.decoders("pair")) == {"joint"}
    assert set(plan.decoding("toposort")) == {"parts", "seed", "shuffles"}
    assert "exact_up_to" in plan.decoding("ensemble").keys() - plan.decoding("lop").keys()


def names(*sources):
    return {name.removeprefix("sentorder/") for name in code_hashes(*sources)}


def test_a_jobs_code_is_what_it_imports_and_no_more():
    training = names("train_scorer", "sentorder.scoring.set:train")
    scoring = names("score_documents", "sentorder.scoring.set:load")
    assert "scoring/set/head.py" in training & scoring
    assert "models/training.py" in training - scoring
    assert "models/int8/rounding.py" in scoring - training
    assert not any("pair/" in name or "text/sentences" in name for name in training)
    assert "mending/settings.py" in names("fit_checker")
    assert "report/page.html" in names("write_page")
    assert "report/bertsp.csv" in names("write_ordering_tables")
