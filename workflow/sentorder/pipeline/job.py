"""What every script does around its stage: skip finished work, build elsewhere, and record it."""

import logging
import os
import shutil
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from sentorder.pipeline import gpus
from sentorder.pipeline.code import check_code
from sentorder.pipeline.origin import Attempts, noted_run
from sentorder.pipeline.record import RECORD_FILE, Record, folder_of, is_forced, stage_of
from sentorder.support.errors import InputError, Messages
from sentorder.support.hashes import content_hash, file_hashes, value_hash
from sentorder.support.workspace import clear, remove

CHECKPOINTS = Path("data/checkpoints")
SNAKEMAKE_BACKUPS = Path(".snakemake/backups")

log = logging.getLogger(__name__)


def path(files: Any) -> Any:
    """Return the path of a named input that has one file, or None if it has none."""
    return Path(str(files)) if files else None


def folder(files: Any) -> Any:
    """Return the folder of a named input that has one file, or None if it has none."""
    return path(files).parent if files else None


@contextmanager
def logged(job: Any) -> Iterator[None]:
    """Log to the job's file. Only warnings and errors reach the terminal."""
    name = " ".join([job.rule, *job.wildcards])
    terminal = logging.StreamHandler()
    terminal.setLevel(logging.WARNING)
    handlers = (terminal, logging.FileHandler(job.log[0], "w", "utf-8"))
    for handler in handlers:
        handler.setFormatter(Messages(f"{name}: %(message)s"))
    logging.basicConfig(handlers=handlers, force=True)
    logging.getLogger("sentorder").setLevel(logging.INFO)
    try:
        yield
    except Exception as error:
        log.error("Error: %s", error, exc_info=not isinstance(error, InputError))
        sys.exit(1)


def run(job: Any, stage: Callable[..., None], *arguments: Any, **options: Any) -> None:
    """Make a job's files with `stage(folder, *arguments, **options)`, unless they are current.

    `job` is a script's `snakemake` object.
    """
    if (device := job.resources.get("device", "auto")) != "auto":
        os.environ["SENTORDER_DEVICE"] = device
    with logged(job), locked(folder_of(job)):
        wanted = Record.wanted_by(job)
        work = CHECKPOINTS / value_hash([str(wanted.folder), wanted.params, wanted.inputs])
        if not Record.read(work):  # otherwise it was killed while it moved its files into place
            if is_current(wanted) and not is_forced(job, noted_run().get("forced", ())):
                log.info("Its settings, code and inputs are unchanged, so there is nothing to do.")
                return
            build(job, wanted, work, lambda: stage(work, *arguments, **options))
        # If the job were killed from here on, Snakemake would copy these over the new files.
        for output in job.output:
            remove(SNAKEMAKE_BACKUPS / output)
        install(work, wanted.folder)


@contextmanager
def locked(result: Path) -> Iterator[None]:
    """Keep a second run from making the same result. The lock is freed when its holder dies."""
    CHECKPOINTS.mkdir(parents=True, exist_ok=True)
    lock = FileLock(CHECKPOINTS / f"{value_hash(str(result))}.lock")
    try:
        lock.acquire(blocking=False)
    except Timeout:
        message = "Waiting for another run to finish %s. If none is running, delete %s."
        log.warning(message, result, lock.lock_file)
        lock.acquire()
    try:
        yield
    finally:
        lock.release()


def is_current(wanted: Record) -> bool:
    record = Record.read(wanted.folder)
    return bool(record and record.matches(wanted) and not record.damaged_file())


def build(job: Any, wanted: Record, work: Path, stage: Callable[[], None]) -> None:
    """Run the stage in `work`, and write the record there last."""
    for source in {Path(name).parent for name in wanted.inputs}:
        if (record := Record.read(source)) and (damaged := record.damaged_file()):
            raise InputError(f"{damaged} is damaged. Run `dvc checkout --force`, or delete it.")
    check_code(job.params.code)
    clear(work)
    with gpus.claim(job.resources.get("gpu", 0), CHECKPOINTS):
        attempts = Attempts(work / "resume", job.threads)
        stage()
    check_code(job.params.code)
    place = {"stage": stage_of(job), "result": Path(*wanted.folder.parts[2:]).as_posix()}
    runs = [attempt | place for attempt in attempts.finished()]
    files = file_hashes(work, without="resume")
    data = {name: content_hash(Path(file)) for name, file in job.params.get("data", {}).items()}
    replace(wanted, folder=work, files=files, data=data, runs=runs).write()


def install(work: Path, target: Path) -> None:
    """Move a finished result into place. Only files that the old record lists are deleted."""
    new = replace(Record.read(work) or Record(work), folder=target)
    if old := Record.read(target):
        for name in old.files.keys() - new.files.keys():
            remove(old.path_of(name))
    remove(target / RECORD_FILE)
    moves = [(work / name, new.path_of(name)) for name in new.files if (work / name).exists()]
    for source, destination in [*moves, (work / RECORD_FILE, target / RECORD_FILE)]:
        destination.parent.mkdir(parents=True, exist_ok=True)
        destination.unlink(missing_ok=True)  # it may be a link into DVC's cache
        shutil.move(source, destination)
    remove(work)
