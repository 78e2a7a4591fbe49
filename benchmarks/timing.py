"""Timing of function calls, and a description of the processor that they run on."""

import platform
import re
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from sentorder.decoding.compiled import available_cores

PEERS_PYTHON = ".venv-peers/bin/python"  # the environment of the competing libraries


class Timed(NamedTuple):
    """A call's result, its wall-clock time, and the CPU time of all threads of this process."""

    result: Any
    seconds: float
    cpu_seconds: float


def timed(function: Callable, *arguments: Any, **options: Any) -> Timed:
    """Call the function once, and return its result with the time that it took."""
    started = time.perf_counter()
    cpu_started = time.process_time()
    result = function(*arguments, **options)
    return Timed(result, time.perf_counter() - started, time.process_time() - cpu_started)


def describe_processor() -> str:
    """Return the usable cores and the processor's model, as in "2 cores of AMD EPYC (x86_64)"."""
    cores = available_cores()
    noun = "core" if cores == 1 else "cores"
    return f"{cores} {noun} of {processor_model()} ({platform.machine()})"


def processor_model() -> str:
    """Return the model name from Linux's /proc/cpuinfo, or else whatever `platform` reports."""
    cpuinfo = Path("/proc/cpuinfo")
    if cpuinfo.exists():
        match = re.search(r"model name\s*: (.+)", cpuinfo.read_text())
        if match:
            return match[1].strip()
    return platform.processor() or "an unknown processor"
