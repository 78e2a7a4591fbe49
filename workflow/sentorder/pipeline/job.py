"""What every script does around its stage: the log, two checks, and a result that appears whole."""

import logging
import os
import sys
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from filelock import FileLock

from sentorder.pipeline import gpus, keys, store
from sentorder.pipeline.code import PACKAGE, Code, file_of, is_plumbing
from sentorder.pipeline.origin import Attempts
from sentorder.support.errors import InputError, Messages
from sentorder.support.workspace import building, remove

# Snakemake deletes a job's output before it runs, so work in progress lives here.
CHECKPOINTS = Path("data/checkpoints")

log = logging.getLogger(__name__)


def logged(job: Any, action: Callable[..., None], *arguments: Any) -> None:
    """`job` is a script's `snakemake` object. Only warnings and errors reach the terminal."""
    name = " ".join([job.rule, *(value for name, value in job.wildcards.items() if name != "key")])
    terminal, file = logging.StreamHandler(), logging.FileHandler(job.log[0], "w", "utf-8")
    terminal.setLevel(logging.WARNING)
    for handler in (terminal, file):
        handler.setFormatter(Messages(f"{name}: %(message)s"))
    logging.basicConfig(handlers=[terminal, file], force=True)
    logging.getLogger("sentorder").setLevel(logging.INFO)
    try:
        action(*arguments)
    except Exception as error:
        log.error("Error: %s", error, exc_info=not isinstance(error, InputError))
        sys.exit(1)


def run(job: Any, stage: Callable[..., None], *arguments: Any, **options: Any) -> None:
    """Make the job's output with `stage(folder, *arguments, **options)`."""
    if (device := job.resources.get("device", "auto")) != "auto":
        os.environ["SENTORDER_DEVICE"] = device
    logged(job, build, job, lambda folder: stage(folder, *arguments, **options))


def build(job: Any, stage: Callable[[Path], None]) -> None:
    out, started = Path(job.output[0]), time.perf_counter()
    if keys.key(job.rule, job.wildcards, job.input, job.params) != out.name:
        raise InputError("the settings or the code changed while the workflow ran. Run it again.")
    CHECKPOINTS.mkdir(parents=True, exist_ok=True)
    # The system frees this lock when its holder dies, so a killed run blocks nothing.
    with (
        FileLock(CHECKPOINTS / f"{out.name}.lock"),
        gpus.claim(job.resources.get("gpu", 0), CHECKPOINTS),
    ):
        if store.is_fresh(out):  # another run made it while this one waited
            return
        given = (value for name, value in job.input.items() if name != "after")
        inputs = [Path(path) for value in given for path in keys.paths(value)]
        for result in inputs:
            store.check_whole(result)
        with building(out, CHECKPOINTS / out.name) as folder:
            attempts, loaded = Attempts(folder / "resume", job.threads), set(sys.modules)
            stage(folder)
            check_code(job, set(sys.modules) - loaded)
            remove(folder / "resume")
            store.seal(folder, out.name, job.rule, inputs, attempts.finished())
    log.info("Finished in %.0f s", time.perf_counter() - started)


def check_code(job: Any, modules: Iterable[str]) -> None:
    """Refuse to store a result under a key that an edit of its code would not change."""
    codes = [keys.script_code(job.rule), *(p for p in job.params if isinstance(p, Code))]
    hashed = {file for code in codes for file in code.files}
    for file in filter(None, map(file_of, modules)):
        if file not in hashed and file.name != "__init__.py" and not is_plumbing(file):
            raise InputError(
                f"the rule {job.rule} runs {file.relative_to(PACKAGE)}, which no import leads to. "
                "Import it, or give the rule a param that is its `code_of`."
            )
