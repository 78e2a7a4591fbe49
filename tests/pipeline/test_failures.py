"""Runs of the workflow that fail, are killed, or overlap with another run."""

import json
import re
import time

import psutil
import pytest

from project import Project
from toy import MODEL, WEIGHTS, set_smoothing

# The job kills itself, as a scheduler might, just after moving the file KILL_AFTER into place.
KILL_AFTER_MOVE = """
import os, shutil
def move(source, target, move=shutil.move):
    move(source, target)
    if os.getenv("KILL_AFTER") == target.name:
        os.kill(os.getpid(), 15)
shutil.move = move
"""


def wait_for(condition, process):
    while not condition():
        assert process.poll() is None, process.communicate()[0]
        time.sleep(0.01)


@pytest.mark.parametrize("file", ["openers.json", "record.json"])
def test_a_finished_model_survives_a_kill_as_it_is_moved_into_place(cloned, file):
    script = cloned.folder / "workflow/scripts/train_scorer.py"
    script.write_text(KILL_AFTER_MOVE + script.read_text())
    set_smoothing(cloned, 5)
    cloned.environment |= {"KILL_AFTER": file, "NOISE": "first"}
    cloned.snakemake("train", fails=True)
    cloned.environment |= {"KILL_AFTER": "", "NOISE": "second"}
    cloned.snakemake("train")
    assert json.loads(cloned.read(WEIGHTS))[""] == "first"
    assert json.loads(cloned.read(f"{MODEL}/sentorder.json"))["settings"]["smoothing"] == 5


def test_a_second_run_waits_and_the_old_model_stays_until_training_ends(cloned, tmp_path):
    old = cloned.read(WEIGHTS)
    set_smoothing(cloned, 5)
    pause = tmp_path / "pause"
    cloned.environment |= {"PAUSE": str(pause), "NOISE": "first"}
    first = cloned.start("snakemake", "--cores", "1", "train")
    wait_for(pause.exists, first)
    cloned.environment |= {"PAUSE": "", "NOISE": "second"}
    second = cloned.start("snakemake", "--cores", "1", "train")
    waiting = next(line for line in second.stdout if "Waiting for another run" in line)
    assert MODEL in waiting
    assert ".lock" in waiting
    assert cloned.read(WEIGHTS) == old
    pause.unlink()
    for process in (first, second):
        assert not process.wait(), process.communicate()[0]
    assert json.loads(cloned.read(WEIGHTS))[""] == "first"


def test_killed_training_resumes_even_outside_a_git_repository(tmp_path, tiny_encoder):
    archive = Project.tiny(tmp_path / "archive", tiny_encoder)
    with archive.params() as params:
        params["experiments"]["tiny"]["train"]["pair"] |= {"max_steps": 100, "checkpoint_steps": 5}
    process = archive.start("snakemake", "--cores", "all")
    checkpoints = "data/checkpoints/*/resume/checkpoint.safetensors"
    wait_for(lambda: list(archive.folder.glob(checkpoints)), process)
    for running in [process, *psutil.Process(process.pid).children(recursive=True)]:
        running.kill()
    process.communicate()
    assert not list(archive.folder.glob("data/tiny/models/**/*.json"))

    assert archive.rules_run("train") - {"split"} == {"train_scorer"}
    output = archive.output
    assert "not a git and DVC repository" in output
    log = archive.folder / "logs/tiny/train_scorer/bread/pair.log"
    resumed_at = re.search(r"Resuming from the checkpoint at step (\d+)", log.read_text())[1]
    assert int(resumed_at) >= 5
    killed, resumed = json.loads(archive.read("data/tiny/models/bread/pair/record.json"))["runs"]
    assert killed["seconds"] > 0
    assert not killed["commit"]
    assert resumed["command"].endswith("train")
    assert log.with_suffix(".tsv").exists()
    assert "Resuming" not in output

    # Neither the checkpoint interval nor code used only for scoring retrains it. The encoder does.
    with archive.params() as params:
        params["experiments"]["tiny"]["train"]["pair"]["checkpoint_steps"] = 7
    archive.append("workflow/sentorder/scoring/pair/int8.py", "ONLY_SCORES = True\n")
    assert not archive.jobs_planned("train")
    archive.append("corpora/encoder/vocab.txt", "edited\n")
    assert archive.rules_planned("train") == {"train_scorer"}


def test_bad_input_stops_with_a_message_and_no_record(tmp_path, tiny_encoder):
    project = Project.tiny(tmp_path / "project", tiny_encoder)
    output = project.snakemake("--config", "experiment=tiyn", fails=True)
    assert "unknown experiment 'tiyn'. Use one of: tiny." in output
    project.write_corpus([])
    output += project.snakemake(fails=True)
    assert "split of dataset 'bread' is empty" in output
    assert "Traceback" not in output
    assert "Cannot restore" not in output
    assert not list(project.folder.glob("data/**/record.json"))


def test_a_missing_gpu_stops_the_run_and_jobs_inherit_the_malloc_settings(tmp_path, tiny_encoder):
    project = Project.tiny(tmp_path / "project", tiny_encoder)
    project.environment["CUDA_VISIBLE_DEVICES"] = ""
    project.append(
        "workflow/scripts/split.py", "import os\nprint(os.environ['MALLOC_MMAP_THRESHOLD_'])"
    )
    output = project.snakemake("--config", "experiments={tiny: {gpus: 1}}", fails=True)
    assert re.search("Error: No GPU can be used: .*device=cpu", output)
    assert f"\n{32 * 2**20}\n" in output  # the highest threshold that glibc before 2.35 accepts
