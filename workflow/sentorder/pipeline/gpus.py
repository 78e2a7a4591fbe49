"""Give each job its own GPU. Snakemake counts GPUs, but does not assign them."""

import logging
import os
import time
from contextlib import ExitStack, suppress
from functools import cache
from pathlib import Path

from filelock import FileLock, Timeout

from sentorder.pipeline.origin import command_output

VISIBLE_DEVICES = "CUDA_VISIBLE_DEVICES"

log = logging.getLogger(__name__)


@cache
def visible_gpus() -> list[str]:
    """Return the GPU IDs in CUDA_VISIBLE_DEVICES or, if that is not set, those of nvidia-smi."""
    ids = os.environ.get(VISIBLE_DEVICES)
    if ids is None:
        ids = command_output("nvidia-smi", "--query-gpu=uuid", "--format=csv,noheader") or ""
    return [gpu for gpu in ids.replace(",", " ").split() if gpu != "-1"]


def claim_gpus(count: int, lock_folder: Path) -> ExitStack:
    """Wait for `count` GPUs that no other job holds, and hide all others from this process.

    Return a context manager that releases them. A job that needs every visible GPU takes no lock.
    A `count` of 0 hides all GPUs. If no GPU is listed, nothing is hidden.
    """
    if not count:
        os.environ[VISIBLE_DEVICES] = ""
        return ExitStack()
    gpus = visible_gpus()
    if not gpus:  # there may be a GPU of another vendor, which only torch can find
        return ExitStack()
    if count >= len(gpus):
        os.environ[VISIBLE_DEVICES] = ",".join(gpus)
        return ExitStack()
    has_warned = False
    while True:
        with ExitStack() as locks:
            claimed: list[str] = []
            for gpu in gpus:
                lock = FileLock(lock_folder / f"gpu-{gpu.replace('/', '-')}.lock", timeout=0)
                with suppress(Timeout):
                    locks.enter_context(lock)
                    claimed.append(gpu)
                if len(claimed) == count:
                    os.environ[VISIBLE_DEVICES] = ",".join(claimed)
                    return locks.pop_all()
        if not has_warned:
            message = "Waiting for a GPU. If no other run is using one, delete %s/gpu-*.lock."
            log.warning(message, lock_folder)
            has_warned = True
        time.sleep(1)
