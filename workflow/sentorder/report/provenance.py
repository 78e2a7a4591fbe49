"""What an experiment's results came from, as `provenance.json` and as one line for a caption.

A history has a record for each run of each job, with the report's own run last.
"""

import json
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from sentorder.support.storage import Format

PROVENANCE = Format("provenance", 1)
PROVENANCE_FILE = "provenance.json"
OF_A_RUN = ("commit", "clean", "command", "date", "hardware", "versions")
PIECE = re.compile(r"(?<=_parts)/.*")

History = list[dict[str, Any]]


def line_of(history: History) -> str:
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
        f"Made by sentorder at {listed(map(code_of, history))}, on {listed(machines)}, "
        f"with {listed(software)}, in {effort}."
    )


def code_of(job: dict[str, Any]) -> str:
    if not job["commit"]:
        return "no commit"
    return f"commit {job['commit'][:7]}" + " with uncommitted changes" * (not job["clean"])


def listed(names: Iterable[str]) -> str:
    *others, last = dict.fromkeys(names)
    return f"{', '.join(others)} and {last}" if others else last


def write_provenance(out: Path, experiment: str, history: History, sources: dict[str, Any]) -> None:
    """The top level is of the report's run, and `clean` only if every job's was."""
    content = {"experiment": experiment, "summary": line_of(history)}
    run = {name: history[-1][name] for name in OF_A_RUN}
    run["clean"] = all(job["clean"] for job in history)
    stages = {"stages": by_stage(history[:-1])}
    PROVENANCE.write_json(out / PROVENANCE_FILE, content | run | sources | stages)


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
