"""List the workflow's jobs, or have Snakemake run some by name."""

import argparse
import json
import re
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

from sentorder.errors import InputError
from sentorder.pipeline.params import load_settings
from sentorder.pipeline.store import STORE, place_of

VERBS = {
    "corpora/downloads/": "download_",
    "corpora/splits/": "split_",
    "models/": "train_",
    "scores/": "score_",
    "predictions/": "decode_",
    "report/page": "write_report",
}


def main(argv: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="python -m sentorder.pipeline", description=__doc__)
    parser.add_argument("jobs", nargs="*", help="jobs to run; with none, list them all")
    parser.add_argument("--config", type=json.loads, help="JSON that overrides params.yaml")
    parser.add_argument("--key", help="stop unless the job still has this key")
    arguments = parser.parse_args(argv)
    try:
        data = load_settings(Path("params.yaml"), arguments.config).data
        with tempfile.NamedTemporaryFile("w", suffix=".json") as config:
            print(json.dumps(arguments.config or {}), file=config, flush=True)
            snakemake = [sys.executable, "-m", "snakemake", "--configfile", config.name]
            snakemake += ["--cores", "all"]
            jobs = list_jobs(snakemake, data)
            if not arguments.jobs:
                for name, files in jobs.items():
                    print(f"{name}\t{'done' if all(files.values()) else 'to do'}")
                return 0
            targets = [t for name in arguments.jobs for t in targets_of(name, jobs, arguments.key)]
            return subprocess.call([*snakemake, "--", *targets])
    except InputError as error:
        print(f"Error: {error}", file=sys.stderr)
        return 1


def list_jobs(snakemake: list[str], data: Path) -> dict[str, dict[Path, bool]]:
    """Return each job's key files at the released paths, and whether they are up to date."""
    summary = subprocess.run([*snakemake, "--summary"], capture_output=True, text=True)
    if summary.returncode:
        raise InputError(summary.stderr.strip().removeprefix("Error: "))
    jobs: dict[str, dict[Path, bool]] = defaultdict(dict)
    rows = [line.split("\t") for line in summary.stdout.splitlines() if line.startswith(str(STORE))]
    for output, *_, plan in reversed(rows):
        place = place_of(Path(output))
        for folder in (folder for folder in VERBS if place.startswith(folder)):
            name = re.sub(r"_parts/(.*/)?", "_part", place.replace(folder, VERBS[folder], 1))
            file = data / place / f"{Path(output).name}.key"
            jobs[name.replace("/", "_")][file] = plan == "no update"
    # A lone part is no job of its own.
    lone = [n for n in jobs if n.endswith(("_part1", "_partown")) and f"{n[:-1]}2" not in jobs]
    ranked = sorted(set(jobs) - set(lone), key=lambda name: (rank(name), "_part" not in name, name))
    return {name: jobs[name] for name in ranked}


def rank(name: str) -> int:
    return next(i for i, verb in enumerate(VERBS.values()) if name.startswith(verb))


def targets_of(name: str, jobs: dict[str, dict[Path, bool]], key: str | None) -> list[str]:
    if name not in jobs:
        raise InputError(f"unknown job '{name}'. Use one of: {', '.join(jobs)}.")
    if key and key not in (file.stem for file in jobs[name]):
        raise InputError(f"the settings, source or data of {name} changed. Run it again.")
    return ["all"] if name == "write_report" else list(map(str, jobs[name]))


if __name__ == "__main__":
    sys.exit(main())
