"""Which jobs the workflow reruns after each kind of change, and which it skips."""

import json
import re
import shutil

import pandas as pd
import pytest

from project import (
    ALL_RULES,
    FROM_DECODING,
    FROM_SCORING,
    FROM_TRAINING,
    REPORT_RULES,
    contents,
    damage,
    docs_example,
)
from toy import MODEL, SCORER, TABLE, WEIGHTS, set_exact_up_to, set_smoothing, tau


def test_one_run_makes_everything(toy):
    assert toy.first_rules == ALL_RULES
    assert "Warning" not in toy.first_output
    assert toy.first_output.strip().endswith("report.html for the results. Not the papers' data.")
    assert len(pd.read_csv(toy.folder / "results/tiny/tables/table3_all.csv")) == 1
    assert tau(toy) > 0.3
    for table in ("table3_all", "table4_long", "table5_ends", "table6_displacement", "additions"):
        markdown = toy.read(f"results/tiny/tables/{table}.md")
        assert "Openers" in markdown
        assert "Ensemble" in markdown
    assert "Nothing to be done" in toy.snakemake()


def test_editing_comments_resources_or_unused_code_reruns_nothing(cloned):
    cloned.append("workflow/sentorder/support/storage.py", "\n# A comment.\n")
    cloned.append("workflow/sentorder/decoding/pairwise/lop.py", "UNUSED_DECODER = True\n")
    cloned.append("workflow/sentorder/scoring/set/head.py", "UNUSED_SCORER = True\n")
    source = cloned.folder / "workflow/sentorder/scoring/training.py"
    with_edited_docstring = source.read_text().replace('"""', '"""Edited. ', 1)
    source.write_text(with_edited_docstring, newline="\r\n")
    with cloned.params() as params:
        params["mirror"] = "elsewhere"
        params["experiments"]["tiny"] |= {"resources": {"train": {"minutes": 1}}, "gpus": 1}
    assert not cloned.jobs_planned()


@pytest.mark.parametrize(
    ("setting", "rules"),
    [
        ("report={resamples: 500}", REPORT_RULES),
        ("score={precision: fp32}", FROM_SCORING),
        (
            "experiments={tiny: {datasets: {bread: {max_documents: {test: 9, dev: null}}}}}",
            {"cap_test", *FROM_SCORING},
        ),
        ("experiments={tiny: {train: {openers: {seed: 1}}}}", FROM_TRAINING),
    ],
)
def test_changing_a_setting_reruns_only_downstream_jobs(toy, setting, rules):
    assert toy.rules_planned("--config", setting) == rules


@pytest.mark.parametrize(
    ("file", "rules"),
    [
        ("workflow/sentorder/decoding/order/subsets.py", FROM_DECODING),
        ("workflow/sentorder/models/settings.py", FROM_TRAINING),
        ("corpora/a b.txt", ALL_RULES),
    ],
)
def test_an_edit_reruns_downstream_jobs_even_without_snakemakes_metadata(cloned, file, rules):
    shutil.rmtree(cloned.folder / ".snakemake")
    cloned.append(file, "EDITED = 1\n")
    assert cloned.rules_planned() == rules


def test_an_edit_that_leaves_the_splits_the_same_retrains_nothing(cloned):
    cloned.append("workflow/sentorder/corpora/split.py", "UNUSED = 1\n")
    assert cloned.rules_run() == {"split"}
    assert "Params have changed" in cloned.output
    assert not cloned.jobs_planned()


def test_a_job_fails_if_it_loads_a_module_that_is_not_hashed(cloned):
    cloned.edit(SCORER, "    return {}", "    __import__('sentorder.text.prose')\n    return {}")
    assert re.search(r"sentorder/\w+/\w+.py was loaded by name", cloned.snakemake(fails=True))


def test_a_table_requested_by_its_path_is_rebuilt_if_stale(cloned):
    before = cloned.read(TABLE)
    set_exact_up_to(cloned, 0)
    assert cloned.rules_run(TABLE) == FROM_DECODING - {"write_page"}
    assert cloned.read(TABLE) != before
    cloned.run("git", "checkout", "results")
    assert cloned.rules_run("results/tiny/tables/numbering.csv") == {"write_ordering_tables"}
    assert cloned.read(TABLE) != before
    missing = "results/tiny/tables/table33.csv"
    assert f"makes no {missing}" in cloned.snakemake(missing, fails=True)


def test_forced_training_replaces_the_model_and_keeps_a_users_files(cloned):
    cloned.environment["NOISE"] = "other weights from the same settings"
    before = cloned.read(WEIGHTS)
    user_files = [f"{MODEL}/README.md", "results/tiny/tables/seeds.tex"]
    for file in user_files:
        cloned.append(file, "mine")
    assert cloned.rules_run("train", "--forcerun", "train") == {"train_scorer"}
    assert cloned.read(WEIGHTS) != before
    shutil.rmtree(cloned.folder / ".snakemake")
    assert cloned.rules_run() == {"score_documents", "gather_scores"}  # the scores are the same
    assert [cloned.read(file) for file in user_files] == ["mine", "mine"]


@pytest.mark.parametrize(
    ("forced", "rules"),
    [("train", FROM_TRAINING), ("train_scorer", FROM_TRAINING), ("decode", FROM_DECODING)],
)
def test_forcing_a_stage_forces_its_finished_jobs(toy, forced, rules):
    assert toy.rules_planned("--forcerun", forced) == rules


def test_deleted_weights_are_retrained_and_read_only_commands_change_nothing(cloned):
    (cloned.folder / WEIGHTS).unlink()
    before = contents(cloned.folder / "data") | contents(cloned.folder / "results")
    assert cloned.rules_planned() == FROM_TRAINING
    for option in ("--dag", "--summary"):
        cloned.snakemake(option)
    cloned.snakemake("--delete-all-output", "--dry-run")
    assert contents(cloned.folder / "data") | contents(cloned.folder / "results") == before
    assert cloned.rules_run("train") == {"train_scorer"}


def test_a_damaged_result_is_made_again(cloned):
    file = cloned.folder / "data/tiny/scores/bread/openers/scores.parquet"
    original = file.read_bytes()
    damage(file)
    assert cloned.rules_run("score") == {"gather_scores"}
    assert file.read_bytes() == original


def test_a_failed_job_keeps_the_old_model_and_is_planned_again(cloned):
    before = contents(cloned.folder / MODEL)
    cloned.edit(SCORER, "    return {}", "    raise ValueError('no luck')")
    # A user's profile may lack this setting.
    cloned.edit("profiles/default/config.yaml", "keep-incomplete: true", "")
    assert "no luck" in cloned.snakemake(fails=True)
    assert contents(cloned.folder / MODEL) == before
    assert cloned.rules_planned() == FROM_TRAINING


def test_touch_marks_the_results_as_up_to_date(cloned):
    runs = json.loads(cloned.read(f"{MODEL}/record.json"))["runs"]
    set_smoothing(cloned, 5)
    cloned.snakemake("--touch")
    assert not cloned.jobs_planned()
    record = json.loads(cloned.read(f"{MODEL}/record.json"))
    assert (record["params"]["settings"]["smoothing"], record["runs"]) == (5, runs)


def test_delete_all_output_deletes_all_but_a_users_files(cloned):
    cloned.append(f"{MODEL}/README.md", "mine")
    cloned.snakemake("--delete-all-output")
    left = contents(cloned.folder / "data/tiny") | contents(cloned.folder / "results")
    assert list(left) == [cloned.folder / MODEL / "README.md"]


def test_the_example_rule_in_the_docs_works(cloned):
    cloned.append("workflow/rules/prepare.smk", "\n\n" + docs_example("snakemake", "### A rule"))
    cloned.append("workflow/scripts/count_words.py", docs_example("python", "### A rule"))
    assert cloned.rules_run("data/tiny/corpora/words/bread/words.txt") == {"count_words"}
    test = pd.read_parquet(cloned.folder / "data/tiny/corpora/splits/bread/test.parquet")
    words = " ".join(test["sentences"].explode()).split()
    assert cloned.read("data/tiny/corpora/words/bread/words.txt") == str(len(words))


def test_dividing_scoring_and_decoding_into_parts_changes_no_result(cloned):
    names = ["scores/bread/openers/scores", "predictions/bread/openers/predictions"]
    files = [cloned.folder / f"data/tiny/{name}.parquet" for name in names]
    unsplit = list(map(pd.read_parquet, files))
    cloned.snakemake(
        "decode", "--config", "score={parts: 3, shard_documents: 16}", "decode={parts: 2}"
    )
    parts = sorted(cloned.folder.glob("data/tiny/scores/bread/openers_parts/*/scores.parquet"))
    assert [len(pd.read_parquet(part)) for part in parts] == [0, 16, 14]
    for file, before in zip(files, unsplit, strict=True):
        pd.testing.assert_frame_equal(pd.read_parquet(file), before)
