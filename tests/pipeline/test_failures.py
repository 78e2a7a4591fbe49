"""Runs of the real workflow that do not finish."""

import json
import re
import time

import psutil
import pytest

from project import Project
from toy import MODEL, WEIGHTS, set_smoothing

# The job stops itself, as a scheduler might, just after it has moved a chosen file into place.
DYING_MOVE = """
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
    script.write_text(DYING_MOVE + script.read_text())
    set_smoothing(cloned, 5)
    cloned.environment |= {"KILL_AFTER": file, "NOISE": "first"}
    cloned.snakemake("train", fails=True)
    cloned.environment |= {"KILL_AFTER": "", "NOISE": "second"}
    cloned.snakemake("train")
    assert json.loads(cloned.read(WEIGHTS))[""] == "first"
    assert json.loads(cloned.read(f"{MODEL}/sentorder.json"))["settings"]["smoothing"] == 5


def test_a_second_run_waits_and_the_old_model_stays_until_the_new_one_is_whole(cloned, tmp_path):
    old = cloned.read(WEIGHTS)
    set_smoothing(cloned, 5)
    cloned.environment |= {"PAUSE": str(pause := tmp_path / "pause"), "NOISE": "first"}
    first = cloned.start("snakemake", "--cores", "1", "train")
    wait_for(pause.exists, first)
    cloned.environment |= {"PAUSE": "", "NOISE": "second"}
    second = cloned.start("snakemake", "--cores", "1", "train")
    waiting = next(line for line in second.stdout if "Waiting for another run" in line)
    assert MODEL in waiting and ".lock" in waiting and cloned.read(WEIGHTS) == old
    pause.unlink()
    for process in (first, second):
        assert not process.wait(), process.communicate()[0]
    assert json.loads(cloned.read(WEIGHTS))[""] == "first"


def test_a_run_killed_in_training_resumes_in_an_archive_without_git(tmp_path, tiny_encoder):
    archive = Project.tiny(tmp_path / "archive", tiny_encoder)
    with archive.params() as params:
        params["experiments"]["tiny"]["train"]["pair"] |= {"max_steps": 100, "checkpoint_steps": 5}
    process = archive.start("snakemake", "--cores", "all")
    checkpoints = "data/checkpoints/*/resume/checkpoint.safetensors"
    wait_for(lambda: list(archive.folder.glob(checkpoints)), process)
    for victim in [process, *psutil.Process(process.pid).children(recursive=True)]:
        victim.kill()
    process.communicate()
    assert not list(archive.folder.glob("data/tiny/models/**/*.json"))
    assert archive.worked("train") - {"split"} == {"train_scorer"}
    output = archive.output
    assert "not a git and DVC repository" in output
    log = archive.folder / "logs/tiny/train_scorer/bread/pair.log"
    assert int(re.search(r"Resuming from the checkpoint at step (\d+)", log.read_text())[1]) >= 5
    killed, resumed = json.loads(archive.read("data/tiny/models/bread/pair/record.json"))["runs"]
    assert killed["seconds"] > 0 and not killed["commit"] and resumed["command"].endswith("train")
    assert log.with_suffix(".tsv").exists() and "Resuming" not in output
    with archive.params() as params:
        params["experiments"]["tiny"]["train"]["pair"]["checkpoint_steps"] = 7
    archive.append("workflow/sentorder/scoring/pair/int8.py", "ONLY_SCORES = True\n")
    assert not archive.planned("train")
    archive.append("corpora/encoder/vocab.txt", "edited\n")
    assert archive.rules_planned("train") == {"train_scorer"}


def test_bad_input_stops_with_a_message_and_no_record(tmp_path, tiny_encoder):
    project = Project.tiny(tmp_path / "project", tiny_encoder)
    output = project.snakemake("--config", "experiment=tiyn", fails=True)
    assert "unknown experiment 'tiyn'. Use one of: tiny." in output
    project.write_corpus([])
    output += project.snakemake(fails=True)
    assert "split of dataset 'bread' is empty" in output
    assert "Traceback" not in output and "Cannot restore" not in output
    assert not list(project.folder.glob("data/**/record.json"))


def test_a_job_that_reserved_a_gpu_and_has_none_stops_and_jobs_get_the_allocator(
    tmp_path, tiny_encoder
):
    project = Project.tiny(tmp_path / "project", tiny_encoder)
    project.environment["CUDA_VISIBLE_DEVICES"] = ""
    project.append(
        "workflow/scripts/split.py", "import os\nprint(os.environ['MALLOC_MMAP_THRESHOLD_'])"
    )
    output = project.snakemake("--config", "experiments={tiny: {gpus: 1}}", fails=True)
    assert re.search("Error: No GPU can be used: .*device=cpu", output)
    assert f"\n{32 * 2**20}\n" in output  # the most that glibc before 2.35 accepts
