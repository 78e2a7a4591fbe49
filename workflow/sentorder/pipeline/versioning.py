"""Telling DVC of what Snakemake did, so that `dvc.lock` describes the files."""

import json
import os
import subprocess
import sys
from functools import cache
from pathlib import Path


def obstacle(is_overridden: bool, is_edited: bool = False) -> str | None:
    """Return why nothing can be committed, which is empty if DVC itself started the run."""
    if "DVC_ROOT" in os.environ:
        return ""
    if is_overridden:
        return "Nothing was committed to DVC, because this is not the run that params.yaml names."
    if not Path(".git").exists() or not Path(".dvc").is_dir():
        return "Nothing was committed to DVC, because this is not a git and DVC repository."
    if is_edited:
        return "Nothing was committed to DVC, because files were edited during the run. Run again."
    return None


def dvc(*arguments: str) -> subprocess.CompletedProcess:
    return subprocess.run([sys.executable, "-m", "dvc", *arguments], capture_output=True, text=True)


@cache
def uncommitted() -> set[str]:
    status = dvc("status", "--json")
    return set() if status.returncode else set(json.loads(status.stdout))


def commit(stages: list[str]) -> str:
    if not stages:
        return "Nothing was committed to DVC, because no stage is up to date."
    if (done := dvc("commit", "--force", *stages)).returncode:
        return f"The results are whole, but `dvc commit` failed: {done.stderr.strip()}"
    return f"Committed to DVC: {', '.join(stages)}."


def times_of(*sources: Path) -> dict[Path, int]:
    """Return what shows an edit during a run, which DVC must not record as done."""
    files = (file for source in sources for file in (source, *source.rglob("*")))
    return {f: f.stat().st_mtime_ns for f in files if f.is_file() and "__pycache__" not in f.parts}
