"""Run one job so that, however it ends, its key exists only beside a whole result."""

import logging
import shutil
import time
from pathlib import Path
from pkgutil import resolve_name

from filelock import FileLock

from sentorder.errors import InputError
from sentorder.pipeline.job import Job
from sentorder.storage import Format

# Snakemake and DVC both delete a job's outputs before they run it, so work in progress lives here.
CHECKPOINTS = Path("data/checkpoints")
KEY = Format("key", 1)

log = logging.getLogger(__name__)


def run_job(job: Job) -> None:
    for needed in job.needs:
        if not needed.is_done:
            raise InputError(f"{job.name} needs the result of {needed.name}. Run that job first.")
    kept = CHECKPOINTS / f"{job.stage}-{job.key}"
    CHECKPOINTS.mkdir(parents=True, exist_ok=True)
    # The system frees this lock when its holder dies, so a killed run blocks nothing.
    with FileLock(kept.with_suffix(".lock")):
        if job.keep and all((kept / name).exists() for name in job.files):
            log.info("Reusing %s", kept)
        else:
            build(job, kept)
        publish(job, kept)
        if not job.keep:
            shutil.rmtree(kept)


def build(job: Job, destination: Path) -> None:
    """Call the job's function. What it put in `resume/` is there again after an interruption."""
    partial = destination.with_suffix(".partial")
    partial.mkdir(exist_ok=True)
    for leftover in (destination, *(path for path in partial.iterdir() if path.name != "resume")):
        remove(leftover)
    started = time.perf_counter()
    resolve_name(job.function)(partial, **job.values)
    log.info("Finished in %.0f s", time.perf_counter() - started)
    partial.rename(destination)
    remove(destination / "resume")


def publish(job: Job, result: Path) -> None:
    for older in job.key_file.parent.glob("*.key"):
        older.unlink()
    remove(job.key_file.parent)
    # A folder without the key may hold users' own files, so only the job's entries are replaced.
    for entry in result.iterdir():
        remove(job.folder / entry.name)
    shutil.copytree(result, job.folder, dirs_exist_ok=True, ignore=shutil.ignore_patterns("resume"))
    KEY.write_json(job.key_file, {"job": job.name})


def remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)
