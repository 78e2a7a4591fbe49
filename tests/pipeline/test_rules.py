"""The rules as Snakemake's dry run and linter see them, and the kernel cache of a working copy."""

import re
import subprocess
import sys

import pytest

from project import Project


@pytest.fixture
def project(tmp_path, tiny_encoder):
    return Project.tiny(tmp_path, tiny_encoder)


def test_a_dry_run_shows_real_paths_and_the_encoder_and_no_hash(tmp_path):
    project = Project.unpack(tmp_path)
    output = project.snakemake("quick", "writing", "--dry-run").partition("Building DAG")[2]
    assert "output: data/quick/scores/news/pair/scores.parquet" in output
    assert "encoder=sentence-transformers/all-MiniLM-L6-v2," in output
    assert "Traceback" not in output
    assert not re.search("[0-9a-f]{12}", output)


def test_forcing_a_stage_of_a_named_experiment_runs_no_other_experiment(tmp_path):
    output = Project.unpack(tmp_path).snakemake("quick", "--dry-run", "--forcerun", "train")
    assert set(re.findall(r"experiment=(\w+)", output)) == {"quick"}


def test_snakemake_lint_passes(project):
    assert "Congratulations" in project.snakemake("--lint")


def test_a_cluster_job_gets_the_configured_threads_regardless_of_cores(project):
    output = project.run("snakemake", "--cores", "64", "--jobs", "50", "--dry-run", "train")
    assert re.findall(r"rule train_scorer:\n(?:.+\n)*?    threads: (\d+)", output) == ["4"]


def test_trainings_share_the_cores_and_reserve_a_gpu_if_there_is_one(project):
    def trainings(*arguments):
        """Return the threads and the GPUs of each training job in a dry run on 16 cores."""
        output = project.run("snakemake", "--cores", "16", "--dry-run", *arguments)
        return re.findall(r"rule train_scorer:\n(?:.+\n)*?    threads: (\d+)\n.*gpu=(\d)", output)

    # A stand-in for nvidia-smi, which lists no GPU at first.
    project.environment["PATH"] = f"{project.folder}:{project.environment['PATH']}"
    project.environment.pop("CUDA_VISIBLE_DEVICES", None)
    project.append("nvidia-smi", "#!/bin/sh\n")
    (project.folder / "nvidia-smi").chmod(0o755)
    two_seeds = ("--config", "experiments={tiny: {train: {seeds: [1, 2]}}}")
    assert trainings() == [("16", "0")]
    assert trainings(*two_seeds) == [("8", "0")] * 2
    project.append("nvidia-smi", "echo GPU-a\n")
    assert trainings(*two_seeds) == [("4", "1")] * 2


def test_a_cached_kernel_is_recompiled_when_a_function_it_calls_changes(tmp_path):
    project = Project.unpack(tmp_path)
    kernels = project.folder / "workflow/sentorder/decoding/order"
    imports = "from sentorder.decoding.compiled import kernel\n"
    caller = "from .callee import callee\n@kernel\ndef caller():\n    return callee()\n"
    (kernels / "caller.py").write_text(imports + caller)
    program = "from sentorder.decoding.order.caller import caller; print(caller())"
    for value in ("1", "22"):
        (kernels / "callee.py").write_text(f"{imports}@kernel\ndef callee():\n    return {value}\n")
        output = subprocess.check_output([sys.executable, "-c", program], cwd=kernels.parents[2])
        assert output.decode().strip() == value
    assert list(kernels.glob("__pycache__/caller*.nbi")), "the kernel was never cached"
