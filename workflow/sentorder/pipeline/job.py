"""What every script does around its stage: the log, two checks, and a result that appears whole."""

import io
import logging
import os
import sys
import time
from collections.abc import Callable
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from filelock import FileLock

from sentorder.errors import InputError, Messages
from sentorder.pipeline import keys, store
from sentorder.workspace import building, remove

# Snakemake deletes a job's output before it runs, so work in progress lives here.
CHECKPOINTS = Path("data/checkpoints")

log = logging.getLogger(__name__)


class Tee(io.TextIOBase):
    def __init__(self, path: str) -> None:
        self.streams = sys.stderr, Path(path).open("w", encoding="utf-8")  # noqa: SIM115

    def write(self, text: str) -> int:
        for stream in self.streams:
            print(text, end="", file=stream, flush=True)
        return len(text)


def logged(job: Any, action: Callable[..., None], *arguments: Any) -> None:
    """`job` is a script's `snakemake` object. Bad input ends it with one line."""
    sys.stderr = Tee(job.log[0])
    name = " ".join([job.rule, *(value for name, value in job.wildcards.items() if name != "key")])
    messages = logging.StreamHandler()
    messages.setFormatter(Messages(f"{name}: %(message)s"))
    logging.basicConfig(handlers=[messages], force=True)
    logging.getLogger("sentorder").setLevel(logging.INFO)
    try:
        action(*arguments)
    except InputError as error:
        sys.exit(f"Error: {error}")


def run(job: Any, stage: Callable[..., None] | str, *arguments: Any, **options: Any) -> None:
    """Make the job's output with `stage(folder, *arguments, **options)`.

    A stage may be given as `module:function`, and torch then sees only a reserved GPU.
    """
    if not job.resources.get("gpu"):
        os.environ["CUDA_VISIBLE_DEVICES"] = ""
    function = resolve_name(stage) if isinstance(stage, str) else stage
    logged(job, build, job, lambda folder: function(folder, *arguments, **options))


def build(job: Any, stage: Callable[[Path], None]) -> None:
    out, started = Path(job.output[0]), time.perf_counter()
    if keys.key(job.rule, job.wildcards, job.input, job.params) != out.name:
        raise InputError("the settings or the code changed while the workflow ran. Run it again.")
    check_code(job)
    CHECKPOINTS.mkdir(parents=True, exist_ok=True)
    # The system frees this lock when its holder dies, so a killed run blocks nothing.
    with FileLock(CHECKPOINTS / f"{out.name}.lock"):
        if store.is_fresh(out):  # another run made it while this one waited
            return
        given = (value for name, value in job.input.items() if name != "after")
        inputs = [Path(path) for value in given for path in keys.paths(value)]
        for result in inputs:
            store.check_whole(result)
        with building(out, CHECKPOINTS / out.name) as folder:
            stage(folder)
            check_code(job)
            remove(folder / "resume")
            store.seal(folder, out.name, job.rule, inputs)
    log.info("Finished in %.0f s", time.perf_counter() - started)


def check_code(job: Any) -> None:
    """Refuse to store a result under a key that an edit of its code would not change."""
    if not (hashed := job.params.get("code")):
        return
    modules = [
        module for name, module in sys.modules.copy().items() if name.startswith("sentorder.")
    ]
    for file in (Path(module.__file__) for module in modules if module.__file__):
        if file not in hashed.files and not keys.is_plumbing(file):
            raise InputError(
                f"the rule {job.rule} runs {file.relative_to(keys.PACKAGE)}, which its `code` "
                "does not list. Add it in workflow/rules/."
            )
