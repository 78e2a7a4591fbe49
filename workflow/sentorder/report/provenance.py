"""Where an experiment's results came from, as `provenance.json` and as a line for captions.

A history has one entry for each run of each job that made scores or measured something. Decoding
and reporting are left out: they give the same files on any machine, so git should see no change.
"""

import json
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from sentorder.report.rendering.escaping import join_words
from sentorder.support.storage import FileFormat

PROVENANCE = FileFormat("provenance", 2)
PROVENANCE_FILE = "provenance.json"
RUN_KEYS = ("commit", "clean", "command", "date", "hardware", "versions")
PART_SUFFIX = re.compile(r"(?<=_parts)/.*")  # such as "/2" in "scores/nips/pair_parts/2"

History = list[dict[str, Any]]


def provenance_caption(history: History) -> str:
    """Return the line under each table and figure, which names the commits of its scores."""
    commits = [describe_commit(job) for job in history if job["stage"] != "prepare"]
    return f"Scores made by sentorder at {join_distinct(commits)}."


def provenance_summary(history: History) -> str:
    """Return one sentence with the commits, machines, library versions and total cost."""
    hours = sum(job.get("seconds", 0) * job.get("threads", 1) for job in history) / 3600
    cost = f"{hours:.1f} core-hours" if hours >= 1 else f"{60 * hours:.1f} core-minutes"
    commits = join_distinct(map(describe_commit, history))
    machines = join_distinct(map(describe_machine, history))
    software = join_distinct(
        f"{name} {job['versions'][name.lower()]}"
        for name in ("Python", "torch")
        for job in history
        if name.lower() in job["versions"]
    )
    return f"Scores made by sentorder at {commits}, on {machines}, with {software}, in {cost}."


def describe_commit(job: dict[str, Any]) -> str:
    """Name the commit that a job ran at, and say if the working tree differed from it."""
    if not job["commit"]:
        return "no commit"
    commit = f"commit {job['commit'][:7]}"
    return commit if job["clean"] else f"{commit} with uncommitted changes"


def describe_machine(job: dict[str, Any]) -> str:
    """Name the processor that a job ran on, and its GPU if it had one."""
    devices = [job["hardware"].get("cpu"), job["hardware"].get("gpu")]
    return " with ".join(filter(None, devices))


def join_distinct(names: Iterable[str]) -> str:
    """Join the distinct names as in a sentence, or return "an unknown origin" if there are none."""
    return join_words(list(dict.fromkeys(names)) or ["an unknown origin"])


def write_provenance(out: Path, experiment: str, history: History, sources: dict[str, Any]) -> None:
    """Write `provenance.json`. `sources` has its keys for the settings, data, models and files."""
    content = {
        "experiment": experiment,
        "summary": provenance_summary(history),
        "clean": all(job["clean"] for job in history),
        **sources,
        "stages": runs_by_stage(history),
    }
    PROVENANCE.write_json(out / PROVENANCE_FILE, content)


def remove_outdated(results: Path, files: list[str]) -> None:
    """Delete the files that the previous report wrote and that are not among `files`.

    The previous list is read from the provenance, so this also works in a fresh clone.
    """
    previous = results / PROVENANCE_FILE
    previous_files = PROVENANCE.read_json(previous).get("files", ()) if previous.exists() else ()
    for file in results.glob("*/*"):
        name = file.relative_to(results).as_posix()
        if name in previous_files and name not in files:
            file.unlink()


def runs_by_stage(history: History) -> dict[str, list[dict[str, Any]]]:
    """Group the jobs by stage, and merge those that one command ran on one machine."""
    stages: dict[str, dict[str, History]] = {}
    for job in history:
        run = json.dumps({key: job[key] for key in RUN_KEYS})
        stages.setdefault(job["stage"], {}).setdefault(run, []).append(job)
    return {
        stage: [json.loads(run) | total_cost(jobs) for run, jobs in runs.items()]
        for stage, runs in stages.items()
    }


def total_cost(jobs: History) -> dict[str, Any]:
    """Return the number of jobs, their total time, and the results that they made."""
    return {
        "jobs": len(jobs),
        "seconds": round(sum(job["seconds"] for job in jobs)),
        "core_seconds": round(sum(job["seconds"] * job["threads"] for job in jobs)),
        "results": sorted({PART_SUFFIX.sub("", job["result"]) for job in jobs}),
    }
