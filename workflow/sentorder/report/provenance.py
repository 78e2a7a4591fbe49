"""What an experiment's results came from, as `provenance.json` and as one line for a caption.

A history has an entry for each run of each job that made scores or measured something. Decoding
and the report are left out: they give the same files anywhere, and git then sees no change.
"""

import json
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from sentorder.support.storage import FileFormat

PROVENANCE = FileFormat("provenance", 2)
PROVENANCE_FILE = "provenance.json"
OF_A_RUN = ("commit", "clean", "command", "date", "hardware", "versions")
PIECE = re.compile(r"(?<=_parts)/.*")

History = list[dict[str, Any]]


def caption_of(history: History) -> str:
    """Return the line under each table and figure."""
    commits = [code_of(job) for job in history if job["stage"] != "prepare"]
    return f"Scores made by sentorder at {listed(commits)}."


def summary_of(history: History) -> str:
    hours = sum(job.get("seconds", 0) * job.get("threads", 1) for job in history) / 3600
    effort = f"{hours:.1f} core-hours" if hours >= 1 else f"{60 * hours:.1f} core-minutes"
    machines = (
        " with ".join(filter(None, map(j["hardware"].get, ("cpu", "gpu")))) for j in history
    )
    software = (
        f"{name} {job['versions'][name.lower()]}"
        for name in ("Python", "torch")
        for job in history
        if name.lower() in job["versions"]
    )
    return (
        f"Scores made by sentorder at {listed(map(code_of, history))}, on {listed(machines)}, "
        f"with {listed(software)}, in {effort}."
    )


def code_of(job: dict[str, Any]) -> str:
    if not job["commit"]:
        return "no commit"
    return f"commit {job['commit'][:7]}" + " with uncommitted changes" * (not job["clean"])


def listed(names: Iterable[str]) -> str:
    *others, last = dict.fromkeys(names) or ["an unknown origin"]
    return f"{', '.join(others)} and {last}" if others else last


def write_provenance(out: Path, experiment: str, history: History, sources: dict[str, Any]) -> None:
    content = {
        "experiment": experiment,
        "summary": summary_of(history),
        "clean": all(job["clean"] for job in history),
    }
    PROVENANCE.write_json(out / PROVENANCE_FILE, content | sources | {"stages": by_stage(history)})


def remove_outdated(results: Path, files: list[str]) -> None:
    """Delete the files that the last report listed and this one lacks, even in a fresh clone."""
    earlier = results / PROVENANCE_FILE
    listed_before = PROVENANCE.read_json(earlier).get("files", ()) if earlier.exists() else ()
    for file in results.glob("*/*"):
        name = file.relative_to(results).as_posix()
        if name in listed_before and name not in files:
            file.unlink()


def by_stage(history: History) -> dict[str, list[dict[str, Any]]]:
    """Add up the jobs of a stage that one command ran on one machine."""
    stages: dict[str, dict[str, History]] = {}
    for job in history:
        run = json.dumps({name: job[name] for name in OF_A_RUN})
        stages.setdefault(job["stage"], {}).setdefault(run, []).append(job)
    return {
        stage: [json.loads(run) | totals(jobs) for run, jobs in runs.items()]
        for stage, runs in stages.items()
    }


def totals(jobs: History) -> dict[str, Any]:
    return {
        "jobs": len(jobs),
        "seconds": round(sum(job["seconds"] for job in jobs)),
        "core_seconds": round(sum(job["seconds"] * job["threads"] for job in jobs)),
        "results": sorted({PIECE.sub("", job["result"]) for job in jobs}),
    }
