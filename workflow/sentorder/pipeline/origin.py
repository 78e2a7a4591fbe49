"""Where a result came from: the commit, command, machine and time of the job that made it."""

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
SOURCES = ("Snakefile", "params.yaml", "config", "workflow")
CHANGE_NO_SETTING = {"experiment", "use_shipped", "mirror", "device"}
RUN = "SENTORDER_RUN"
LIBRARIES = (
    *("torch", "transformers", "tokenizers", "onnxruntime", "numpy", "scipy", "numba", "highspy"),
    *("scikit-learn", "sentencex", "rouge-score", "pandas", "matplotlib", "snakemake", "dvc"),
)

Attempt = dict[str, Any]


def note_run(local_folder: Path, overrides: Iterable[str], forced: list[str]) -> None:
    """Pass what only Snakemake's main process knows on to its jobs, through the environment."""
    os.environ[RUN] = json.dumps(
        {
            "command": shlex.join(["snakemake", *map(public, sys.argv[1:])]),
            "sources": [str(local_folder)] * local_folder.resolve().is_relative_to(Path.cwd()),
            "is_overridden": bool(set(overrides) - CHANGE_NO_SETTING),
            "forced": forced,
        }
    )


def noted_run() -> dict[str, Any]:
    return json.loads(os.getenv(RUN, "{}"))


def public(argument: str) -> str:
    """Results are published, so a user's folders and accounts are left out."""
    argument = re.sub(r"(?<![\w.])[/~][^,:=]*/", ".../", argument)
    return re.sub(r"(?i)((?:account|token|password|secret)\w*=)[^\s,]+", r"\1...", argument)


def this_run() -> Attempt:
    noted = noted_run()
    commit = own_commit()
    is_clean = commit and not noted.get("is_overridden") and is_committed(noted.get("sources", ()))
    return {
        "commit": commit,
        "clean": bool(is_clean),
        "command": noted.get("command"),
        "date": time.strftime("%Y-%m-%d", time.gmtime()),
        "hardware": hardware(),
        "versions": {"python": platform.python_version()} | versions(LIBRARIES),
    }


def own_commit() -> str | None:
    """Return the commit that holds this workflow. An enclosing repository's may not hold it."""
    is_tracked = output_of("git", "cat-file", "-e", "HEAD:./Snakefile") is not None
    return output_of("git", "rev-parse", "HEAD") if is_tracked else None


def is_committed(local_folders: Iterable[str]) -> bool:
    """Say whether git holds the sources as they are, and the user's files, which it may ignore."""
    status = ("git", "--no-optional-locks", "status", "--porcelain", "--untracked-files=all")
    if output_of(*status, "--", *SOURCES) != "":
        return False
    for folder in local_folders:
        listed = output_of(*status, "--ignored", "--", folder)
        if listed is None or any("__pycache__" not in line for line in listed.splitlines()):
            return False
    return True


def output_of(*command: str) -> str | None:
    with suppress(OSError, subprocess.CalledProcessError):
        return subprocess.check_output(command, stderr=subprocess.DEVNULL, text=True).strip()
    return None


def versions(libraries: Iterable[str]) -> dict[str, str]:
    found = {}
    for name in libraries:
        with suppress(PackageNotFoundError):
            found[name] = version(name)
    return found


def hardware() -> dict[str, Any]:
    """The machine's name is left out, since results are published."""
    described = Path("/proc/cpuinfo")
    model = described.exists() and re.search(r"model name\s*: (.+)", described.read_text())
    memory = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
    return {
        "system": f"{platform.system()} {platform.machine()}",
        "cpu": model[1] if model else platform.processor() or platform.machine(),
        "cores": os.cpu_count(),
        "memory_gb": round(memory / 2**30),
    }


class Attempts:
    """A job's runs. One that was cut off counts up to the last checkpoint that it left."""

    def __init__(self, resume: Path, threads: int) -> None:
        record, self.started = resume / "attempts.json", time.time()
        self.earlier: list[Attempt] = []
        with suppress(InputError):
            noted = ATTEMPTS.read_json(record)
            saved = max(file.stat().st_mtime for file in resume.iterdir())
            seconds = saved - record.stat().st_mtime
            self.earlier = noted["earlier"] + [noted["last"] | timed(seconds)] * (seconds > 0)
        self.last: Attempt = this_run() | {"threads": threads}
        if card := os.getenv("CUDA_VISIBLE_DEVICES"):
            query = "--query-gpu=name", "--format=csv,noheader", f"--id={card.partition(',')[0]}"
            self.last["hardware"]["gpu"] = output_of("nvidia-smi", *query)
        ATTEMPTS.write_json(record, {"earlier": self.earlier, "last": self.last})

    def finished(self) -> list[Attempt]:
        self.last["hardware"].pop("gpu", None)  # it was reserved, and perhaps not used
        if (torch := sys.modules.get("torch")) and torch.cuda.is_initialized():
            self.last["hardware"]["gpu"] = torch.cuda.get_device_name()
        return [*self.earlier, self.last | timed(time.time() - self.started)]


def timed(seconds: float) -> dict[str, float]:
    return {"seconds": round(seconds, 1)}
