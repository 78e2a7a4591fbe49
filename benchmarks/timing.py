"""Clocks, and a description of the machine that they run on."""

import platform
import time
from collections.abc import Callable
from typing import Any, NamedTuple

from sentorder.decoding.compiled import available_cores

MACHINE = f"Measured on {available_cores()} {platform.machine()} cores."


class Timed(NamedTuple):
    result: Any
    seconds: float
    cpu_seconds: float


def timed(function: Callable, *arguments: Any, **options: Any) -> Timed:
    started, cpu_started = time.perf_counter(), time.process_time()
    result = function(*arguments, **options)
    return Timed(result, time.perf_counter() - started, time.process_time() - cpu_started)
