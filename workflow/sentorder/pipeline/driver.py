"""What the Snakefile needs from Python: the plan, each job's command, and the closing words."""

import json
import os
import shlex
import subprocess
import sys
from pathlib import Path
from typing import Any

from sentorder.errors import InputError
from sentorder.pipeline.job import Job
from sentorder.pipeline.params import load_settings
from sentorder.pipeline.plan import STAGES, Plan
from sentorder.pipeline.sources import PACKAGE
from sentorder.settings import Request

PARAMS = Path("params.yaml")
# glibc would hand large buffers back after every training step, which costs a fifth of the time.
ALLOCATOR = {"MALLOC_TRIM_THRESHOLD_": 10**9, "MALLOC_MMAP_THRESHOLD_": 10**9}


class Driver:
    def __init__(self, overrides: dict[str, Any]) -> None:
        self.overrides = dict(overrides)
        try:
            self.plan = Plan(load_settings(PARAMS, overrides))
        except InputError as error:
            sys.exit(f"Error: {error}")

    def outputs(self, *stages: str) -> list[Path]:
        jobs = [job for stage in stages or STAGES for job in self.plan.of_stage(stage)]
        return [path for job in jobs for path in job.outputs]

    def log(self, job: Job) -> Path:
        return Path("logs", self.plan.settings.experiment, f"{job.name}.log")

    def threads(self, job: Job, workflow: Any) -> int:
        """On one machine, models train faster side by side, so they share its cores."""
        cores = workflow.resource_settings.cores
        if cores is None or workflow.remote_exec:  # a cluster, seen from outside or from a node
            return self.plan.experiment.resources.threads if job.neural or job.timed else 1
        if job.neural:
            return max(1, cores // sum(other.neural for other in self.plan.of_stage(job.stage)))
        return cores if job.timed else 1

    def request(self, job: Job) -> Request:
        return getattr(self.plan.experiment.resources, job.stage)

    def gpus(self, job: Job) -> int:
        return self.plan.experiment.gpus if job.neural else 0

    def command(self, stage: str) -> str:
        """Return the shell command of a stage's rules, as a Snakemake template."""
        search_path = os.pathsep.join(filter(None, [str(PACKAGE.parent), os.getenv("PYTHONPATH")]))
        variables = {"PYTHONPATH": search_path} | (ALLOCATOR if stage == "train" else {})
        words = ["env", *(f"{name}={value}" for name, value in variables.items())]
        words += [sys.executable, "-m", "sentorder.pipeline"]
        words += ["--config", json.dumps(self.overrides)] if self.overrides else []
        program = shlex.join(words).replace("{", "{{").replace("}", "}}")
        return program + " {rule} --key {params.key} 2>&1 | tee {log:q} >&2"

    def finish(self) -> list[str]:
        """Tell DVC of the work done, unless it started the run, and return the closing lines."""
        lines = [] if "DVC_ROOT" in os.environ else [self.commit()]
        if all(job.is_done for job in self.plan.jobs.values()):
            note = self.plan.experiment.note
            lines.append(f"Open {self.plan.results}/report.html for the results. {note}".strip())
        return lines

    def commit(self) -> str:
        if self.overrides:
            return "Nothing was committed to DVC, because --config overrides params.yaml."
        if not Path(".git").exists() or not Path(".dvc").is_dir():
            return "Nothing was committed to DVC, because this is not a git and DVC repository."
        stages = current_stages()
        if not stages:
            return "Nothing was committed to DVC, because no stage is up to date."
        command = [sys.executable, "-m", "dvc", "commit", "--force", *stages]
        dvc = subprocess.run(command, capture_output=True, text=True)
        if dvc.returncode:
            return f"The results are whole, but `dvc commit` failed: {dvc.stderr.strip()}"
        return f"Committed to DVC: {', '.join(stages)}."


def current_stages() -> list[str]:
    """Return the leading stages that are up to date. Files may have changed during the run."""
    try:
        plan = Plan(load_settings(PARAMS))
    except InputError:
        return []
    stages = []
    for stage in STAGES:
        if not all(job.is_done for job in plan.of_stage(stage)):
            break
        stages.append(stage)
    return stages
