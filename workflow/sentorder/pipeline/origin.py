"""Describe where a result came from: the commit, command, hardware and duration of its job."""

import json
import os
import platform
import re
import shlex
import subprocess
import sys
import time
from collections.abc import Iterable
from contextlib import suppress
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import Any

from sentorder.support.errors import InputError
from sentorder.support.storage import FileFormat

ATTEMPTS = FileFormat("attempts", 1)
# A run is clean only if git holds these as they are.
SOURCE_PATHS = ("Snakefile", "params.yaml", "config", "workflow")
# Setting one of these with --config changes no experiment's settings, so the run stays clean.
HARMLESS_OVERRIDES = {"experiment", "use_shipped", "mirror", "device"}
RUN_INFO_VARIABLE = "SENTORDER_RUN"
LIBRARIES = (
    *("torch", "transformers", "tokenizers", "onnxruntime", "numpy", "scipy", "numba", "highspy"),
    *("scikit-learn", "sentencex", "rouge-score", "pandas", "matplotlib", "snakemake", "dvc"),
)

Attempt = dict[str, Any]  # the description of one run of a job, as its record stores it


def export_run_info(local_folder: Path, overrides: Iterable[str], forced: list[str]) -> None:
    """Pass what only Snakemake's main process knows to its jobs, in an environment variable.

    `overrides` are the keys that --config sets, and `forced` the forced rules, stages and files.
    """
    is_inside_project = local_folder.resolve().is_relative_to(Path.cwd())
    os.environ[RUN_INFO_VARIABLE] = json.dumps(
        {
            "command": shlex.join(["snakemake", *map(redact_argument, sys.argv[1:])]),
            "sources": [str(local_folder)] if is_inside_project else [],
            "is_overridden": bool(set(overrides) - HARMLESS_OVERRIDES),
            "forced": forced,
        }
    )


def read_run_info() -> dict[str, Any]:
    """Return what `export_run_info` passed on, or an empty dict if it was not called."""
    return json.loads(os.getenv(RUN_INFO_VARIABLE, "{}"))


def redact_argument(argument: str) -> str:
    """Replace absolute folders, accounts and secrets with `...`, since results are published."""
    # A path that starts with / or ~ keeps only its last part: "/home/me/x" becomes ".../x".
    argument = re.sub(r"(?<![\w.])[/~][^,:=]*/", ".../", argument)
    return re.sub(r"(?i)((?:account|token|password|secret)\w*=)[^\s,]+", r"\1...", argument)


def describe_run() -> Attempt:
    """Return the commit, command, date, hardware and library versions of the current run.

    The run is `clean` if the commit alone reproduces it: no setting is overridden, and neither the
    sources nor the user's files have uncommitted changes.
    """
    run_info = read_run_info()
    commit = workflow_commit()
    local_folders = run_info.get("sources", ())
    is_clean = commit and not run_info.get("is_overridden") and is_all_committed(local_folders)
    return {
        "commit": commit,
        "clean": bool(is_clean),
        "command": run_info.get("command"),
        "date": time.strftime("%Y-%m-%d", time.gmtime()),
        "hardware": describe_hardware(),
        "versions": {"python": platform.python_version()} | installed_versions(LIBRARIES),
    }


def workflow_commit() -> str | None:
    """Return the HEAD commit, or None if it does not contain this workflow.

    An untracked copy inside another repository must not report that repository's commit.
    """
    is_tracked = command_output("git", "cat-file", "-e", "HEAD:./Snakefile") is not None
    return command_output("git", "rev-parse", "HEAD") if is_tracked else None


def is_all_committed(local_folders: Iterable[str]) -> bool:
    """Return whether the sources and the user's folders have no uncommitted changes.

    In the user's folders, files that git ignores also count as uncommitted, except for bytecode.
    """
    git_status = ("git", "--no-optional-locks", "status", "--porcelain", "--untracked-files=all")
    if command_output(*git_status, "--", *SOURCE_PATHS) != "":
        return False
    for folder in local_folders:
        changes = command_output(*git_status, "--ignored", "--", folder)
        if changes is None or any("__pycache__" not in line for line in changes.splitlines()):
            return False
    return True


def command_output(*command: str) -> str | None:
    """Return a command's standard output, stripped, or None if the command is missing or fails."""
    with suppress(OSError, subprocess.CalledProcessError):
        return subprocess.check_output(command, stderr=subprocess.DEVNULL, text=True).strip()
    return None


def installed_versions(libraries: Iterable[str]) -> dict[str, str]:
    """Return the version of each library that is installed."""
    versions = {}
    for name in libraries:
        with suppress(PackageNotFoundError):
            versions[name] = version(name)
    return versions


def describe_hardware() -> dict[str, Any]:
    """Return the system, CPU and memory. The host name is left out, since results are published."""
    memory_bytes = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
    return {
        "system": f"{platform.system()} {platform.machine()}",
        "cpu": cpu_name(),
        "cores": os.cpu_count(),
        "memory_gb": round(memory_bytes / 2**30),
    }


def cpu_name() -> str:
    """Return the CPU's model name on Linux, or else the best name that `platform` knows."""
    cpuinfo = Path("/proc/cpuinfo")
    if cpuinfo.exists():
        match = re.search(r"model name\s*: (.+)", cpuinfo.read_text())
        if match:
            return match[1]
    return platform.processor() or platform.machine()


class AttemptLog:
    """The attempts at one job: any that were interrupted, and the current one.

    The log is stored with the job's checkpoints. An interrupted attempt is timed up to the last
    checkpoint that it saved, and is dropped if it saved none.
    """

    def __init__(self, resume_folder: Path, threads: int) -> None:
        log_file = resume_folder / "attempts.json"
        self.start_time = time.time()
        self.earlier: list[Attempt] = []
        with suppress(InputError):  # the first attempt finds no log
            stored = ATTEMPTS.read_json(log_file)
            last_save_time = max(file.stat().st_mtime for file in resume_folder.iterdir())
            seconds = last_save_time - log_file.stat().st_mtime
            self.earlier = stored["earlier"]
            if seconds > 0:
                self.earlier.append(with_duration(stored["last"], seconds))
        self.current: Attempt = describe_run() | {"threads": threads}
        if visible_devices := os.getenv("CUDA_VISIBLE_DEVICES"):
            first_gpu = visible_devices.partition(",")[0]
            self.current["hardware"]["gpu"] = command_output(
                "nvidia-smi", "--query-gpu=name", "--format=csv,noheader", f"--id={first_gpu}"
            )
        ATTEMPTS.write_json(log_file, {"earlier": self.earlier, "last": self.current})

    def finish(self) -> list[Attempt]:
        """Return all attempts with their durations, ending with the current one."""
        # A GPU that was reserved may not have been used, so report it only if torch started CUDA.
        self.current["hardware"].pop("gpu", None)
        torch = sys.modules.get("torch")
        if torch and torch.cuda.is_initialized():
            self.current["hardware"]["gpu"] = torch.cuda.get_device_name()
        return [*self.earlier, with_duration(self.current, time.time() - self.start_time)]


def with_duration(attempt: Attempt, seconds: float) -> Attempt:
    return attempt | {"seconds": round(seconds, 1)}
