"""The real workflow under both tools. Each test that changes anything has a copy of its own."""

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
    example,
    jobs_run,
)
from samples import recipes

DECODING = {"decode_orders", "join", "write_tables", "write_page"}
TABLE = "results/tiny/tables/table3_all.tex"
MODEL = "data/tiny/models/bread/openers"
WEIGHTS = f"{MODEL}/openers.json"
KEPT_WEIGHTS = "data/_store/models/bread/openers/*/openers.json"
SCORER = "workflow/sentorder/scoring/openers.py"
NOISY_SCORES = (
    "8 * (each[None] - each[:, None]) + np.random.default_rng(0).normal(size=[len(each)] * 2)"
)


def assert_settled(project):
    assert "Nothing to be done" in project.snakemake()
    assert json.loads(project.run("dvc", "status", "--json")) == {}


def tau(project):
    metrics = json.loads(project.read("results/tiny/metrics.json"))
    return metrics["ordering"]["bread"]["openers"]["ensemble"]["tau"]


def set_threshold(project, sentences):
    with project.params() as params:
        params["decode"]["exact_up_to"] = sentences


def snapshot(project):
    files = (f for name in ("results", "data/tiny") for f in (project.folder / name).rglob("*.*"))
    return {str(f.relative_to(project.folder)): f.stat().st_mtime_ns for f in files}


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    project = Project.toy(tmp_path_factory.mktemp("workflow") / "my project")
    # Noise makes the decoders differ. A GPU's rounding varies by run.
    project.edit(SCORER, "json.dumps(lateness)", "json.dumps(lateness | {'': os.getenv('NOISE')})")
    project.edit(SCORER, "8 * (each[None] - each[:, None])", NOISY_SCORES)
    project.edit(SCORER, "import json", "import json, os")
    project.run("git", "init")
    project.run("dvc", "remote", "add", "--default", "store", str(project.folder.parent / "remote"))
    project.first_output = project.snakemake()
    project.commit()
    return project


@pytest.fixture
def copied(project, tmp_path):
    return project.copy(tmp_path / "copy")


@pytest.fixture
def cloned(project, tmp_path):
    return project.clone(tmp_path / "clone")


def test_snakemake_writes_everything_once(project):
    assert computed(project.first_output) == EVERYTHING
    assert project.first_output.strip().endswith(
        "report.html for the results. Not the papers' data."
    )
    assert len(pd.read_csv(project.folder / "results/tiny/tables/table3_all.csv")) == 1
    assert tau(project) > 0.3
    for table in ("table3_all", "table4_long", "table5_ends", "table6_displacement", "additions"):
        assert "Openers: TSP, ensemble" in project.read(f"results/tiny/tables/{table}.md")
    assert_settled(project)


def test_what_shapes_no_result_reruns_nothing(copied):
    copied.append("workflow/sentorder/support/storage.py", "\n# A comment.\n")
    copied.append("workflow/sentorder/decoding/pairwise/lop.py", "UNUSED_DECODER = True\n")
    copied.append("workflow/sentorder/scoring/set/head.py", "UNUSED_SCORER = True\n")
    source = copied.folder / "workflow/sentorder/scoring/training.py"
    source.write_text(source.read_text().replace("any scorer", "a scorer"), newline="\r\n")
    with copied.params() as params:
        params["mirror"] = "elsewhere"
        params["experiments"]["tiny"] |= {"resources": {"train": {"minutes": 1}}, "gpus": 1}
    assert not copied.planned()


@pytest.mark.parametrize(
    ("setting", "rules"),
    [
        ("report={resamples: 500}", {"write_tables", "write_page"}),
        ("score={precision: fp32}", AFTER_TRAINING),
        (
            "experiments={tiny: {datasets: {bread: {max_documents: {test: 9, dev: null}}}}}",
            {"cap_test", *AFTER_TRAINING},
        ),
        ("experiments={tiny: {train: {openers: {seed: 1}}}}", FROM_TRAINING),
    ],
)
def test_a_setting_reruns_only_what_follows_it(project, setting, rules):
    assert project.rules_planned("--config", setting) == rules


def test_only_the_decoders_that_read_a_setting_rerun(project):
    planned = project.planned("--config", "decode={shuffles: 2, built_in: [ensemble, lop]}")
    assert {job for job in planned if job.startswith("decode")} == {
        "decode_orders bread openers ensemble shuffled 1",
        *(
            f"decode_orders bread openers lop {name} 1"
            for name in ("correct", "shuffled", "reverse")
        ),
    }


@pytest.mark.parametrize(
    ("file", "rules"),
    [
        ("workflow/sentorder/decoding/order/subsets.py", DECODING),
        (SCORER, FROM_TRAINING),
        ("corpora/a b.txt", EVERYTHING),
    ],
)
def test_an_edit_reruns_only_what_follows_it(copied, file, rules):
    copied.append(file, "EDITED = 1\n")
    assert copied.rules_planned() == rules


def test_a_job_refuses_code_that_its_key_does_not_hash(copied):
    copied.edit(SCORER, "    return {}", "    __import__('sentorder.text.prose')\n    return {}")
    assert re.search(
        r"train_scorer runs text/\w+.py, which no import", copied.snakemake(fails=True)
    )


def test_the_rule_that_the_docs_add(copied):
    copied.append("workflow/rules/prepare.smk", "\n\n" + example("snakemake", "### A rule"))
    copied.append("workflow/scripts/count_words.py", example("python", "### A rule"))
    asked = '            self.result("cap_test", dataset=name)\n'
    plan = "workflow/sentorder/pipeline/plan/report.py"
    copied.edit(plan, asked, asked + asked.replace("cap_test", "count_words"))
    assert computed(copied.snakemake("prepare")) == {"count_words"}
    test = pd.read_parquet(copied.folder / "data/tiny/corpora/splits/bread/test.parquet")
    words = " ".join(test["sentences"].explode()).split()
    assert copied.read("data/tiny/corpora/words/bread/words.txt") == str(len(words))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("_store/corpora/splits", "_store/mine", "The rule cap_test must write to data/_store/"),
        ("planned(Plan.uncapped_splits)", 'made_by("join")', "join is asked for without its"),
    ],
)
def test_a_mistake_in_a_rule_gets_one_line(copied, old, new, message):
    copied.edit("workflow/rules/prepare.smk", old, new)
    assert message in copied.snakemake("--dry-run", fails=True).splitlines()[-1]


@pytest.mark.parametrize("forced", ["train_scorer", "train"])
def test_a_forced_training_redoes_all_that_read_the_model(project, forced):
    assert project.rules_planned("--forcerun", forced) == FROM_TRAINING


def test_a_model_retrained_in_one_run_is_scored_in_the_next(copied):
    copied.environment["NOISE"] = "other weights from the same settings"
    before = (copied.folder / WEIGHTS).read_bytes()
    copied.append(f"{MODEL}/README.md", "mine")
    assert computed(copied.snakemake("train", "--forcerun", "train_scorer")) == {"train_scorer"}
    assert (copied.folder / WEIGHTS).read_bytes() != before
    assert copied.read(f"{MODEL}/README.md") == "mine"
    assert copied.rules_planned() == AFTER_TRAINING
    assert copied.rules_planned(TABLE) == AFTER_TRAINING - {"write_page"}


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
    name = "predictions/bread/openers"
    whole = (public := copied.folder / f"data/tiny/{name}/predictions.parquet").read_bytes()
    (kept,) = copied.folder.glob(f"data/_store/{name}/*/predictions.parquet")
    kept.write_bytes(whole[:99])
    (copied.folder / WEIGHTS).write_bytes(b"")
    shutil.rmtree(copied.folder / "data/tiny/corpora/splits")
    assert not computed(copied.snakemake()), "each has a whole copy"
    assert kept.read_bytes() == whole and (copied.folder / WEIGHTS).read_bytes()
    for file in (kept, public):
        file.write_bytes(whole[:99])
    assert computed(copied.snakemake("decode")) == {"join"}
    assert public.read_bytes() == whole


def test_one_table_is_rebuilt_alone_and_a_setting_changed_back_costs_nothing(copied):
    before, table = snapshot(copied), copied.read(TABLE)
    set_threshold(copied, 0)
    assert computed(copied.snakemake(TABLE)) == DECODING - {"write_page"}
    assert copied.read(TABLE) != table
    assert {name for name, time in snapshot(copied).items() if before[name] != time} == {TABLE}
    assert "Nothing to be done" in copied.snakemake(TABLE)
    set_threshold(copied, 10)
    assert not computed(copied.snakemake())
    assert copied.read(TABLE) == table
    assert "makes no tables/table33.csv" in copied.snakemake(
        "results/tiny/tables/table33.csv", fails=True
    )


def test_dvc_reruns_the_stages_of_a_parameter_and_old_keys_can_be_pruned(project, cloned):
    def keys(folder):
        return len(list(cloned.folder.glob(f"data/{folder}/**/*.key")))

    set_threshold(cloned, 0)
    output = cloned.run("dvc", "repro")
    assert re.findall(r"Running stage '(\w+)'", output) == ["decode", "report"]
    assert computed(output) == DECODING
    changes = json.loads(cloned.run("dvc", "metrics", "diff", "--json"))
    change = changes["results/tiny/metrics.json"]["ordering.bread.openers.ensemble.tau"]
    assert change["old"] == tau(project) != change["new"] == tau(cloned)
    assert keys("_store") > keys("tiny")
    assert "Deleted 6 old results" in cloned.snakemake("prune")
    assert keys("_store") == keys("tiny")


def test_a_run_with_nothing_to_do_writes_the_lock_file(cloned):
    lock = cloned.read("dvc.lock")
    (cloned.folder / "dvc.lock").unlink()
    assert not computed(cloned.snakemake())
    assert cloned.read("dvc.lock") == lock


def test_a_clone_trusts_no_committed_table_and_reruns_nothing_once_pulled(project, tmp_path):
    project.run("dvc", "push")
    clone = Project(tmp_path / "clone")
    project.run("git", "clone", ".", str(clone.folder))
    assert clone.rules_planned(TABLE) == EVERYTHING - {"write_page"}
    clone.run("dvc", "pull")
    (clone.folder / "results/tiny/curves").mkdir()  # this scorer has none, so git drops it
    assert_settled(clone)
    planned = clone.planned("--config", "decode={built_in: [ensemble, approx]}")
    assert {job.split()[0] for job in planned} == DECODING
    assert not any("ensemble" in job for job in planned)


def test_a_sweep_on_dev_data_reads_no_test_document(cloned):
    output = cloned.run("dvc", "exp", "run", "-S", "score.split=dev", "--name", "on-dev")
    assert computed(output) == AFTER_TRAINING
    data = cloned.folder / "data/tiny"
    ids = pd.read_parquet(data / "predictions/bread/openers/predictions.parquet")["id"]
    assert set(ids) == set(pd.read_parquet(data / "corpora/splits/bread/dev.parquet")["id"])
    assert "These are dev documents" in cloned.read(TABLE)
    command = re.search("dvc exp show .*", (ROOT / "docs/workflow.md").read_text())[0]
    shown = cloned.run(*shlex.split(command.replace("--only-changed", "--csv")))
    assert "on-dev" in shown and str(tau(cloned)) in shown


def test_one_run_makes_several_experiments_and_shares_their_results(cloned):
    with cloned.params() as params:
        for name in ("other", "third"):
            params["experiments"][name] = copy.deepcopy(params["experiments"]["tiny"])
    lock = cloned.read("dvc.lock")
    output = cloned.snakemake("results/other/metrics.json", "third")
    assert jobs_run(output) == {"write_page"}
    assert "Nothing was committed to DVC" in output and cloned.read("dvc.lock") == lock
    assert cloned.read(TABLE.replace("tiny", "third")) == cloned.read(TABLE)
    cloned.snakemake("prune")
    assert not cloned.planned("results/other/metrics.json"), "unpublished results were pruned"
    # As on a cluster, where a job is given its key and no experiment.
    (page,) = re.findall(r"input: (\S+),.*\n +output: results/other/metrics", output)
    shutil.rmtree(cloned.folder / page)
    assert cloned.planned(page) == {"write_page"}


def test_another_experiment_and_back_retrains_nothing(cloned):
    (cloned.folder / "dvc.lock").unlink()
    cloned.run("dvc", "commit", "--force")  # DVC removes only what it has put in this very place
    with cloned.params() as params:
        params["experiments"]["other"] = copy.deepcopy(params["experiments"]["tiny"])
        params["experiment"] = "other"
    assert "Committed" in cloned.snakemake()
    cloned.run("dvc", "checkout")
    assert not (cloned.folder / MODEL).exists(), "DVC removes what dvc.yaml no longer names"
    with cloned.params() as params:
        params["experiment"] = "tiny"
    assert not computed(cloned.snakemake("train"))
    assert (cloned.folder / WEIGHTS).exists()


def test_dvc_notices_an_edited_corpus(cloned):
    cloned.write_corpus(recipes(50, 1))
    assert computed(cloned.run("dvc", "repro", "prepare")) == {"split", "cap_test"}
    assert {"train", "score"} <= set(json.loads(cloned.run("dvc", "status", "--json")))


def test_parts_change_no_result(copied):
    names = ["scores/bread/openers/scores", "predictions/bread/openers/predictions"]
    files = [copied.folder / f"data/tiny/{name}.parquet" for name in names]
    whole = list(map(pd.read_parquet, files))
    copied.snakemake(
        "decode", "--config", "score={parts: 3, shard_documents: 16}", "decode={parts: 2}"
    )
    parts = sorted(copied.folder.glob("data/tiny/scores/bread/openers_parts/*/scores.parquet"))
    assert [len(pd.read_parquet(part)) for part in parts] == [0, 16, 14]
    for file, before in zip(files, whole, strict=True):
        pd.testing.assert_frame_equal(pd.read_parquet(file), before)
