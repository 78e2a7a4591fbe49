"""Run a script's stage: skip it if up to date, build it in a work folder, and write its record."""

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

from sentorder.pipeline.code import check_code
from sentorder.pipeline.gpus import claim_gpus
from sentorder.pipeline.origin import AttemptLog, read_run_info
from sentorder.pipeline.record import RECORD_FILE, Record, is_forced, result_folder, stage_of
from sentorder.support.errors import EscapingFormatter, InputError
from sentorder.support.hashes import content_hash, file_hashes, value_hash
from sentorder.support.workspace import clear_work_folder, remove_path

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
def job_logging(job: Any) -> Iterator[None]:
    """Log to the job's log file, and turn an exception into a logged error and exit status 1.

    Only warnings and errors also reach the terminal. An `InputError` is logged with no traceback.
    """
    job_name = " ".join([job.rule, *job.wildcards])
    terminal = logging.StreamHandler()
    terminal.setLevel(logging.WARNING)
    handlers = (terminal, logging.FileHandler(job.log[0], "w", "utf-8"))
    for handler in handlers:
        handler.setFormatter(EscapingFormatter(f"{job_name}: %(message)s"))
    logging.basicConfig(handlers=handlers, force=True)
    logging.getLogger("sentorder").setLevel(logging.INFO)
    try:
        yield
    except Exception as error:
        log.error("Error: %s", error, exc_info=not isinstance(error, InputError))
        sys.exit(1)


def run(job: Any, stage: Callable[..., None], *arguments: Any, **options: Any) -> None:
    """Make a job's files with `stage(folder, *arguments, **options)`, unless they are up to date.

    `job` is a script's `snakemake` object. The stage fills a work folder under data/checkpoints/,
    and its files replace the old ones only after it has finished.
    """
    device = job.resources.get("device", "auto")
    if device != "auto":
        os.environ["SENTORDER_DEVICE"] = device
    with job_logging(job), lock_result(result_folder(job)):
        expected = Record.expected_for(job)
        work = CHECKPOINTS / value_hash([str(expected.folder), expected.params, expected.inputs])
        # A record in `work` means that an earlier run finished, and was killed while moving files.
        if not Record.read(work):
            forced = read_run_info().get("forced", ())
            if is_up_to_date(expected) and not is_forced(job, forced):
                log.info("Its settings, code and inputs are unchanged, so there is nothing to do.")
                return
            build_result(job, expected, work, lambda: stage(work, *arguments, **options))
        # If the job were killed from here on, Snakemake would copy its backups over the new files.
        for output in job.output:
            remove_path(SNAKEMAKE_BACKUPS / output)
        move_into_place(work, expected.folder)


@contextmanager
def lock_result(result: Path) -> Iterator[None]:
    """Keep other runs from making the same result. The lock is released if its holder dies."""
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


def is_up_to_date(expected: Record) -> bool:
    """Return whether the stored record matches the expected one, and its files are intact."""
    record = Record.read(expected.folder)
    return bool(record and record.matches(expected) and not record.find_damaged_file())


def check_inputs_intact(expected: Record) -> None:
    """Raise an error if a file of an upstream result differs from that result's record."""
    for input_folder in {Path(name).parent for name in expected.inputs}:
        record = Record.read(input_folder)
        damaged_file = record.find_damaged_file() if record else None
        if damaged_file:
            raise InputError(
                f"{damaged_file} is damaged. Run `dvc checkout --force`, or delete it."
            )


def build_result(job: Any, expected: Record, work: Path, stage: Callable[[], None]) -> None:
    """Run the stage in `work`, and then write the record there, which marks it as finished."""
    check_inputs_intact(expected)
    check_code(job.params.code)
    clear_work_folder(work)
    with claim_gpus(job.resources.get("gpu", 0), CHECKPOINTS):
        attempt_log = AttemptLog(work / "resume", job.threads)
        stage()
    check_code(job.params.code)  # the stage may have loaded more modules
    result_name = Path(*expected.folder.parts[2:]).as_posix()  # without data/<experiment>/
    location = {"stage": stage_of(job), "result": result_name}
    runs = [attempt | location for attempt in attempt_log.finish()]
    files = file_hashes(work, without="resume")
    corpus_files = job.params.get("data", {})
    corpus_hashes = {name: content_hash(Path(file)) for name, file in corpus_files.items()}
    replace(expected, folder=work, files=files, data=corpus_hashes, runs=runs).write()


def move_into_place(work: Path, target: Path) -> None:
    """Move a finished result from `work` to `target`, with its record last.

    Only files that the old record lists are deleted, so a user's own files in `target` are kept.
    """
    new_record = replace(Record.read(work) or Record(work), folder=target)
    if old_record := Record.read(target):
        for name in old_record.files.keys() - new_record.files.keys():
            remove_path(old_record.file_path(name))
    remove_path(target / RECORD_FILE)
    # A run that was killed here has already moved some of the files.
    remaining = [name for name in new_record.files if (work / name).exists()]
    moves = [(work / name, new_record.file_path(name)) for name in remaining]
    moves.append((work / RECORD_FILE, target / RECORD_FILE))
    for source, destination in moves:
        destination.parent.mkdir(parents=True, exist_ok=True)
        destination.unlink(missing_ok=True)  # it may be a link into DVC's cache
        shutil.move(source, destination)
    remove_path(work)
