"""Run a job of the workflow from a shell, with or without Snakemake."""

import argparse
import json
import logging
import sys
from pathlib import Path

from sentorder.errors import InputError
from sentorder.pipeline.params import load_settings
from sentorder.pipeline.plan import Plan
from sentorder.pipeline.runner import run_job


def main(argv: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="python -m sentorder.pipeline", description=__doc__)
    parser.add_argument("jobs", nargs="*", help="jobs to run, in turn; with none, list them all")
    parser.add_argument("--config", type=json.loads, help="JSON that overrides params.yaml")
    parser.add_argument("--key", help="stop unless the job still has this key")
    arguments = parser.parse_args(argv)
    try:
        plan = Plan(load_settings(Path("params.yaml"), arguments.config))
        if not arguments.jobs:
            for job in plan.jobs.values():
                print(f"{job.name}\t{'done' if job.is_done else 'to do'}")
        for name in arguments.jobs:
            run_named(plan, name, arguments.key)
    except InputError as error:
        print(f"Error: {error}", file=sys.stderr)
        return 1
    return 0


def run_named(plan: Plan, name: str, key: str | None) -> None:
    if name not in plan.jobs:
        raise InputError(f"unknown job '{name}'. Use one of: {', '.join(plan.jobs)}.")
    if key and key != plan.jobs[name].key:
        raise InputError(
            f"the settings, source or data of {name} changed while the workflow ran. Run it again."
        )
    logging.basicConfig(format=f"{name}: %(message)s", force=True)
    logging.getLogger("sentorder").setLevel(logging.INFO)
    run_job(plan.jobs[name])


if __name__ == "__main__":
    sys.exit(main())
