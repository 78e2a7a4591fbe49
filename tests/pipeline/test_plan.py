"""The plan: the models, inputs, settings and code that params.yaml implies for each job."""

import pytest

from project import ROOT
from sentorder.models.ready import READY_ENCODER
from sentorder.pipeline.code import code_hashes
from sentorder.pipeline.origin import redact_argument
from sentorder.pipeline.params import load_settings
from sentorder.pipeline.plan.report import Plan
from sentorder.support.errors import InputError

NEWS = {"corpus": "news"}
DATASETS = {
    "own": NEWS,
    "borrows": NEWS | {"model_of": "own"},
    "ready": NEWS | {"model_of": "general"},
    "further": NEWS | {"start_from": "own"},
    "titles": {"task": "titles", "corpus": "headlines"},
}
TRAIN = {"pair": {"encoder": "e"}, "set": {"encoder": "e"}, "seeds": [3, 4]}


def plan_of(split="test", **sections):
    experiment = {"datasets": DATASETS, "train": TRAIN} | sections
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
def test_a_dataset_uses_its_own_a_borrowed_or_the_ready_model(dataset, plain, reranked, checking):
    assert plan_of().model(dataset, "set") == plan_of().checking_model(dataset) == plain
    assert plan_of(rerank={}).checking_model(dataset) == reranked
    assert plan_of(rerank={}, mend={}).checking_model(dataset) == checking


def test_start_from_applies_only_to_set_models_and_keeps_the_seed():
    plan = plan_of()
    assert plan.starting_model("further", "set_seed4") == ["own/set_seed4"]
    assert plan.starting_model("further", "pair") == []
    assert [plan.training_settings("own", name)["seed"] for name in ("pair", "pair_seed4")] == [
        3,
        4,
    ]


def test_a_datasets_seeds_also_apply_to_datasets_that_borrow_its_model():
    plan = plan_of(datasets=DATASETS | {"own": NEWS | {"seeds": [7, 8, 9]}})
    seeds = {name: plan.seeds(name, "set") for name in ("own", "borrows", "further", "ready")}
    assert seeds == {"own": (7, 8, 9), "borrows": (7, 8, 9), "further": (3, 4), "ready": ()}
    assert [plan.training_settings("own", name)["seed"] for name in ("set", "set_seed4")] == [7, 4]


def test_lists_of_values_make_one_named_variant_for_each_combination():
    grid = {
        "kind": "pair",
        "encoder": ["a/x@1", "y"],
        "learning_rate": [1e-5, 0.5],
        "seeds": [1, 2],
    }
    plan = plan_of(train=TRAIN | {"grid": grid})
    assert plan.trained_scorers("own") == [
        "pair",
        *(f"grid-encoder-{e}-learning_rate-{rate}" for e in "xy" for rate in ("1e-05", "0_5")),
        "set",
    ]
    name = "grid-encoder-x-learning_rate-0_5"
    assert plan.experiment.scorers[name].label == "grid, x, learning rate 0.5"
    settings = plan.training_settings("own", f"{name}_seed2")
    assert (settings["encoder"], settings["learning_rate"], settings["seed"]) == ("a/x@1", 0.5, 2)
    assert (plan.seeds("own", name), plan.seeds("own", "pair")) == ((1, 2), (3, 4))


def test_a_datasets_overrides_reach_every_variant_but_cannot_merge_them():
    train = {"pair": {"encoder": "e", "epochs": [1, 2]}}
    plan = plan_of(datasets={"own": NEWS | {"train": {"pair": {"max_pairs": 9}}}}, train=train)
    settings = [plan.training_settings("own", name) for name in plan.trained_scorers("own")]
    assert [(each["epochs"], each["max_pairs"]) for each in settings] == [(1, 9), (2, 9)]
    with pytest.raises(InputError, match="would give all variants the same value"):
        plan_of(datasets={"own": NEWS | {"train": {"pair": {"epochs": 3}}}}, train=train)


def test_a_scorer_can_be_limited_to_some_datasets_and_those_that_borrow_their_models():
    plan = plan_of(train=TRAIN | {"mine": {"kind": "pair", "encoder": "e", "datasets": ["own"]}})
    tested_on = [name for name in plan.experiment.ordering if "mine" in plan.trained_scorers(name)]
    assert tested_on == ["own", "borrows"]


def test_training_data_excludes_every_test_set_of_the_model():
    assert plan_of().other_test_sets("own") == ["uncapped/borrows", "uncapped/further"]


def test_only_a_dataset_that_borrows_a_trained_model_is_test_only():
    assert [name for name in DATASETS if plan_of().is_test_only(name)] == ["borrows"]


@pytest.mark.parametrize("start", [None, "general"])
def test_the_provenance_names_the_ready_model_after_two_start_from_steps(start):
    mix = {"mix": {"documents": {"own": 5}}, "start_from": start}
    datasets = {"mix": mix, "own": NEWS | {"start_from": "mix"}}
    plan = plan_of(datasets=datasets, train={"set": {"encoder": READY_ENCODER}})
    assert ("general" in plan.revisions()) == bool(start)
    assert plan.ready_ancestor("own", "set") == (["general/ready"] if start else [])


@pytest.mark.parametrize(
    ("argument", "recorded"),
    [
        ("mirror=/home/some one/corpora", "mirror=.../corpora"),
        ("~/private/params.yaml", ".../params.yaml"),
        ("slurm_account=lab7", "slurm_account=..."),
        ("results/cpu/tables/seeds.csv", "results/cpu/tables/seeds.csv"),
    ],
)
def test_private_paths_and_accounts_are_redacted_from_the_recorded_command(argument, recorded):
    assert redact_argument(argument) == recorded


def test_a_run_on_dev_reports_only_what_has_a_dev_split():
    assert [run["name"] for run in plan_of("dev").ordering_runs()] == ["own", "ready", "further"]
    assert plan_of("dev").sections() == ["ordering"]
    assert plan_of().sections() == ["ordering", "selection"]


def test_scores_are_not_shippable_if_mending_needs_the_model():
    assert [path.parts[2] for path in plan_of(mend={}).shippable] == ["predictions"]


def test_a_decoder_gets_only_the_scorers_and_settings_that_apply_to_it():
    plan = plan_of()
    assert set(plan.decoders("set_seed4")) - set(plan.decoders("pair")) == {"joint"}
    assert set(plan.decoder_settings("toposort")) == {"parts", "seed", "shuffles"}
    assert (
        "exact_up_to"
        in plan.decoder_settings("ensemble").keys() - plan.decoder_settings("lop").keys()
    )


def hashed_files(*sources):
    return {name.removeprefix("sentorder/") for name in code_hashes(*sources)}


def test_a_jobs_code_hash_covers_only_what_it_imports():
    training = hashed_files("train_scorer", "sentorder.scoring.set:train")
    scoring = hashed_files("score_documents", "sentorder.scoring.set:load")
    assert "scoring/set/head.py" in training & scoring
    assert "models/training.py" in training - scoring
    assert "models/int8/quantization.py" in scoring - training
    assert not any("pair/" in name or "text/sentences" in name for name in training)
    assert "mending/settings.py" in hashed_files("fit_checker")
    assert "report/page.html" in hashed_files("write_page")
    assert "report/bertsp.csv" in hashed_files("write_ordering_tables")
