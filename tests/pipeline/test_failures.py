"""Runs of the real workflow that do not finish."""

import json
import re
import time

import psutil

from project import Project, computed


def test_a_run_killed_in_training_resumes_in_an_archive_without_git(tmp_path, tiny_encoder):
    archive = Project.tiny(tmp_path / "archive", tiny_encoder)
    with archive.params() as params:
        params["experiments"]["tiny"]["train"]["pair"] |= {"max_steps": 100, "checkpoint_steps": 5}
    process = archive.start("snakemake", "--cores", "all")
    while not list(archive.folder.glob("data/checkpoints/*/resume/checkpoint.safetensors")):
        assert process.poll() is None, process.communicate()[0]
        time.sleep(0.01)
    for victim in [process, *psutil.Process(process.pid).children(recursive=True)]:
        victim.kill()
    process.communicate()
    assert not list(archive.folder.glob("data/*/models/**/*.key"))
    output = archive.snakemake("train")
    assert computed(output) - {"cap_test"} == {"train_scorer"}
    assert "not a git and DVC repository" in output
    (log,) = archive.folder.glob("logs/train_scorer/bread/pair/*.log")
    assert int(re.search(r"Resuming from the checkpoint at step (\d+)", log.read_text())[1]) >= 5
    (key,) = archive.folder.glob("data/tiny/models/bread/pair/*.key")
    killed, resumed = json.loads(key.read_text())["made"]
    assert killed["seconds"] > 0 and not killed["commit"] and resumed["command"].endswith("train")
    assert log.with_suffix(".tsv").exists() and "Resuming" not in output
    with archive.params() as params:
        params["experiments"]["tiny"]["train"]["pair"]["checkpoint_steps"] = 7
    archive.append("workflow/sentorder/scoring/pair/int8.py", "ONLY_SCORES = True\n")
    assert not archive.planned("train")
    archive.append("corpora/encoder/vocab.txt", "edited\n")
    assert archive.rules_planned("train") == {"train_scorer"}


def test_bad_input_stops_with_a_message_and_no_key(tmp_path, tiny_encoder):
    project = Project.tiny(tmp_path / "project", tiny_encoder)
    output = project.snakemake("--config", "experiment=tiyn", fails=True)
    assert "unknown experiment 'tiyn'. Use one of: tiny." in output
    project.write_corpus([])
    output += project.snakemake(fails=True)
    assert "split of dataset 'bread' is empty" in output
    assert "Traceback" not in output
    assert not list(project.folder.glob("data/**/*.key"))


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
