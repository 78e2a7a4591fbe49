"""What Snakemake redoes, and what it leaves alone, on the real workflow."""

import json
import re
import shutil

import pandas as pd
import pytest

from project import (
    AFTER_TRAINING,
    DECODING,
    EVERYTHING,
    FROM_TRAINING,
    REPORTING,
    contents,
    damage,
    example,
)
from toy import MODEL, SCORER, TABLE, WEIGHTS, set_smoothing, set_threshold, tau


def test_one_run_makes_everything(toy):
    assert toy.first_work == EVERYTHING and "Warning" not in toy.first_output
    assert toy.first_output.strip().endswith("report.html for the results. Not the papers' data.")
    assert len(pd.read_csv(toy.folder / "results/tiny/tables/table3_all.csv")) == 1
    assert tau(toy) > 0.3
    for table in ("table3_all", "table4_long", "table5_ends", "table6_displacement", "additions"):
        assert "Openers: TSP, ensemble" in toy.read(f"results/tiny/tables/{table}.md")
    assert "Nothing to be done" in toy.snakemake()


def test_comments_resources_and_unused_code_make_nothing_due(cloned):
    cloned.append("workflow/sentorder/support/storage.py", "\n# A comment.\n")
    cloned.append("workflow/sentorder/decoding/pairwise/lop.py", "UNUSED_DECODER = True\n")
    cloned.append("workflow/sentorder/scoring/set/head.py", "UNUSED_SCORER = True\n")
    source = cloned.folder / "workflow/sentorder/scoring/training.py"
    source.write_text(source.read_text().replace("any scorer", "a scorer"), newline="\r\n")
    with cloned.params() as params:
        params["mirror"] = "elsewhere"
        params["experiments"]["tiny"] |= {"resources": {"train": {"minutes": 1}}, "gpus": 1}
    assert not cloned.planned()


@pytest.mark.parametrize(
    ("setting", "rules"),
    [
        ("report={resamples: 500}", REPORTING),
        ("score={precision: fp32}", AFTER_TRAINING),
        (
            "experiments={tiny: {datasets: {bread: {max_documents: {test: 9, dev: null}}}}}",
            {"cap_test", *AFTER_TRAINING},
        ),
        ("experiments={tiny: {train: {openers: {seed: 1}}}}", FROM_TRAINING),
    ],
)
def test_a_setting_makes_due_only_what_follows_it(toy, setting, rules):
    assert toy.rules_planned("--config", setting) == rules


@pytest.mark.parametrize(
    ("file", "rules"),
    [
        ("workflow/sentorder/decoding/order/subsets.py", DECODING),
        ("workflow/sentorder/models/settings.py", FROM_TRAINING),
        ("corpora/a b.txt", EVERYTHING),
    ],
)
def test_an_edit_makes_due_what_follows_it_even_without_metadata(cloned, file, rules):
    shutil.rmtree(cloned.folder / ".snakemake")
    cloned.append(file, "EDITED = 1\n")
    assert cloned.rules_planned() == rules


def test_an_edit_that_leaves_the_splits_the_same_retrains_nothing(cloned):
    cloned.append("workflow/sentorder/corpora/split.py", "UNUSED = 1\n")
    assert cloned.worked() == {"split"}
    assert "Params have changed" in cloned.output
    assert not cloned.planned()


def test_a_job_refuses_code_that_its_record_would_not_name(cloned):
    cloned.edit(SCORER, "    return {}", "    __import__('sentorder.text.prose')\n    return {}")
    assert re.search(r"No import leads to sentorder/\w+/\w+.py", cloned.snakemake(fails=True))


def test_a_table_asked_for_by_its_path_is_rebuilt_if_stale(cloned):
    before = cloned.read(TABLE)
    set_threshold(cloned, 0)
    assert cloned.worked(TABLE) == DECODING - {"write_page"}
    assert cloned.read(TABLE) != before
    cloned.run("git", "checkout", "results")
    assert cloned.worked("results/tiny/tables/numbering.csv") == {"write_ordering_tables"}
    assert cloned.read(TABLE) != before
    missing = "results/tiny/tables/table33.csv"
    assert f"makes no {missing}" in cloned.snakemake(missing, fails=True)


def test_a_forced_training_really_trains_and_a_users_files_stay(cloned):
    cloned.environment["NOISE"] = "other weights from the same settings"
    before = cloned.read(WEIGHTS)
    mine = [f"{MODEL}/README.md", "results/tiny/tables/seeds.tex"]
    for file in mine:
        cloned.append(file, "mine")
    assert cloned.worked("train", "--forcerun", "train") == {"train_scorer"}
    assert cloned.read(WEIGHTS) != before
    shutil.rmtree(cloned.folder / ".snakemake")
    assert cloned.worked() == {"score_documents", "gather_scores"}  # the scores are the same
    assert [cloned.read(file) for file in mine] == ["mine", "mine"]


@pytest.mark.parametrize(
    ("forced", "rules"),
    [("train", FROM_TRAINING), ("train_scorer", FROM_TRAINING), ("decode", DECODING)],
)
def test_forcing_a_stage_forces_its_finished_jobs(toy, forced, rules):
    assert toy.rules_planned("--forcerun", forced) == rules


def test_deleted_weights_are_trained_again_and_looking_changes_nothing(cloned):
    (cloned.folder / WEIGHTS).unlink()
    before = contents(cloned.folder / "data") | contents(cloned.folder / "results")
    assert cloned.rules_planned() == FROM_TRAINING
    for option in ("--dag", "--summary"):
        cloned.snakemake(option)
    cloned.snakemake("--delete-all-output", "--dry-run")
    assert contents(cloned.folder / "data") | contents(cloned.folder / "results") == before
    assert cloned.worked("train") == {"train_scorer"}


def test_a_damaged_result_is_made_again(cloned):
    file = cloned.folder / "data/tiny/scores/bread/openers/scores.parquet"
    whole = file.read_bytes()
    damage(file)
    assert cloned.worked("score") == {"gather_scores"}
    assert file.read_bytes() == whole


def test_a_failed_job_stays_due_and_keeps_the_old_model(cloned):
    before = contents(cloned.folder / MODEL)
    cloned.edit(SCORER, "    return {}", "    raise ValueError('no luck')")
    cloned.edit(
        "profiles/default/config.yaml", "keep-incomplete: true", ""
    )  # as in another profile
    assert "no luck" in cloned.snakemake(fails=True)
    assert contents(cloned.folder / MODEL) == before
    assert cloned.rules_planned() == FROM_TRAINING


def test_touch_declares_the_results_current(cloned):
    made = json.loads(cloned.read(f"{MODEL}/record.json"))["runs"]
    set_smoothing(cloned, 5)
    cloned.snakemake("--touch")
    assert not cloned.planned()
    record = json.loads(cloned.read(f"{MODEL}/record.json"))
    assert (record["params"]["settings"]["smoothing"], record["runs"]) == (5, made)


def test_delete_all_output_deletes_all_but_a_users_files(cloned):
    cloned.append(f"{MODEL}/README.md", "mine")
    cloned.snakemake("--delete-all-output")
    left = contents(cloned.folder / "data/tiny") | contents(cloned.folder / "results")
    assert list(left) == [cloned.folder / MODEL / "README.md"]


def test_the_rule_that_the_docs_add(cloned):
    cloned.append("workflow/rules/prepare.smk", "\n\n" + example("snakemake", "### A rule"))
    cloned.append("workflow/scripts/count_words.py", example("python", "### A rule"))
    assert cloned.worked("data/tiny/corpora/words/bread/words.txt") == {"count_words"}
    test = pd.read_parquet(cloned.folder / "data/tiny/corpora/splits/bread/test.parquet")
    words = " ".join(test["sentences"].explode()).split()
    assert cloned.read("data/tiny/corpora/words/bread/words.txt") == str(len(words))


def test_parts_change_no_result(cloned):
    names = ["scores/bread/openers/scores", "predictions/bread/openers/predictions"]
    files = [cloned.folder / f"data/tiny/{name}.parquet" for name in names]
    whole = list(map(pd.read_parquet, files))
    cloned.snakemake(
        "decode", "--config", "score={parts: 3, shard_documents: 16}", "decode={parts: 2}"
    )
    parts = sorted(cloned.folder.glob("data/tiny/scores/bread/openers_parts/*/scores.parquet"))
    assert [len(pd.read_parquet(part)) for part in parts] == [0, 16, 14]
    for file, before in zip(files, whole, strict=True):
        pd.testing.assert_frame_equal(pd.read_parquet(file), before)
