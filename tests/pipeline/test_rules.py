"""What Snakemake's own commands say of the rules."""

import re
import subprocess
import sys

import pytest

from project import ROOT, Project


@pytest.fixture
def project(tmp_path, tiny_encoder):
    return Project.tiny(tmp_path, tiny_encoder)


def test_experiments_are_planned_together_and_the_docs_draw_their_rules(tmp_path, tiny_encoder):
    project = Project.unpack(tmp_path)
    with project.params() as params:
        for name in ("cpu", "paper"):
            for training in params["experiments"][name]["train"].values():
                training["encoder"] = str(tiny_encoder)
    tables = [f"results/{name}/tables/table3_all.csv" for name in ("cpu", "published")]
    planned = project.planned(*tables)
    assert {"train_scorer nips pair", "import_own scores nips btsort"} <= planned
    docs = (ROOT / "docs/workflow.md").read_text()
    graph = project.snakemake("paper", "--rulegraph")
    names = dict(re.findall(r'(\d+)\[label = "(\w+)"', graph))
    edges = {(names[a], names[b]) for a, b in re.findall(r"(\d+) -> (\d+)", graph)}
    drawn = {
        (a, b)
        for left, right in re.findall(r"(.*) --> (.*)", docs)
        for a in re.findall(r"\w+", left)
        for b in re.findall(r"\w+", right)
    }
    skipped = {"write_tables", "publish_stage", "paper"}  # nearly everything leads to these
    assert {(a, b) for a, b in edges if a != b and b not in skipped} <= drawn


def test_the_linter_asks_only_for_environments(project):
    remarks = set(re.findall(r"^ +\* (.*)", project.snakemake("--lint", fails=True), re.MULTILINE))
    assert remarks == {"Specify a conda environment or container for each rule.:"}


def test_trainings_share_the_cores_and_reserve_a_gpu_if_there_is_one(project):
    def trainings(*arguments):
        output = project.run("snakemake", "--cores", "16", "--dry-run", *arguments)
        return re.findall(r"rule train_scorer:\n(?:.+\n)*?    threads: (\d+)\n.*gpu=(\d)", output)

    project.environment["PATH"] = f"{project.folder}:{project.environment['PATH']}"
    project.environment.pop("CUDA_VISIBLE_DEVICES", None)
    project.append("nvidia-smi", "#!/bin/sh\n")
    (project.folder / "nvidia-smi").chmod(0o755)
    two = "--config", "experiments={tiny: {train: {seeds: [1, 2]}}}"
    assert trainings() == [("16", "0")]
    assert trainings(*two) == [("8", "0")] * 2
    project.append("nvidia-smi", "echo GPU-a\n")
    assert trainings(*two) == [("4", "1")] * 2


def test_a_kernel_runs_its_callees_new_code(tmp_path):
    project = Project.unpack(tmp_path)
    kernels = project.folder / "workflow/sentorder/decoding/order"
    head = "from sentorder.decoding.compiled import kernel\n"
    caller = "from .callee import callee\n@kernel\ndef caller():\n    return callee()\n"
    (kernels / "caller.py").write_text(head + caller)
    program = "from sentorder.decoding.order.caller import caller; print(caller())"
    for value in ("1", "22"):
        (kernels / "callee.py").write_text(f"{head}@kernel\ndef callee():\n    return {value}\n")
        output = subprocess.check_output([sys.executable, "-c", program], cwd=kernels.parents[2])
        assert output.decode().strip() == value
    assert list(kernels.glob("__pycache__/caller*.nbi")), "the kernel was never cached"
