"""A machine's GPUs, and how jobs take one each. Snakemake only counts them."""

import logging
import os
import time
from contextlib import ExitStack, suppress
from functools import cache
from pathlib import Path

from filelock import FileLock, Timeout

from sentorder.pipeline.origin import output_of

VISIBLE = "CUDA_VISIBLE_DEVICES"

log = logging.getLogger(__name__)


@cache
def cards() -> list[str]:
    """Keep to those that a user or a cluster has left visible."""
    listed = os.environ.get(VISIBLE)
    if listed is None:
        listed = output_of("nvidia-smi", "--query-gpu=uuid", "--format=csv,noheader") or ""
    return [card for card in listed.replace(",", " ").split() if card != "-1"]


def claim(count: int, locks: Path) -> ExitStack:
    """Hide all cards but `count` that no other job has, and hold those until the stack closes."""
    if count and not cards():  # perhaps another maker's, which torch alone can find
        return ExitStack()
    if not count or count >= len(cards()):
        os.environ[VISIBLE] = ",".join(cards()) if count else ""
        return ExitStack()
    is_announced = False
    while True:
        with ExitStack() as held:
            ours: list[str] = []
            for card in cards():
                lock = FileLock(locks / f"gpu-{card.replace('/', '-')}.lock", timeout=0)
                with suppress(Timeout):
                    held.enter_context(lock)
                    ours.append(card)
                if len(ours) == count:
                    os.environ[VISIBLE] = ",".join(ours)
                    return held.pop_all()
        if not is_announced:
            log.warning("Waiting for a GPU. If no other run has it, delete %s/gpu-*.lock.", locks)
            is_announced = True
        time.sleep(1)
