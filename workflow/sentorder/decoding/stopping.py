"""Stopping a search at its deadline or soon after Ctrl-C, in whichever thread it runs.

Compiled kernels cannot read a clock or receive a signal. Instead they poll a stop flag: an array
of one boolean, which another thread sets.
"""

import math
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor, wait
from functools import wraps
from typing import ParamSpec, TypeVar

import numpy as np

Arguments = ParamSpec("Arguments")
Output = TypeVar("Output")

NEVER_STOP = np.zeros(1, bool)  # a stop flag that is never set
POLL_SECONDS = 0.2
_worker = threading.local()  # in a worker thread, `_worker.stop` is its pool's stop flag


def raise_if_stopped() -> None:
    """Raise CancelledError if this is a worker thread whose stop flag is set."""
    stop = getattr(_worker, "stop", NEVER_STOP)
    if stop[0]:
        raise CancelledError


def seconds_left(deadline: float) -> float:
    """Return the seconds until the deadline, negative once it has passed.

    Like `raise_if_stopped`, it raises CancelledError in a worker thread whose stop flag is set.
    """
    raise_if_stopped()
    return deadline - time.perf_counter()


def run_in_threads(
    tasks: Sequence[Callable[[np.ndarray], Output]], threads: int, deadline: float = math.inf
) -> list[Output]:
    """Call each task with a shared stop flag in a thread pool, and return the outputs in order.

    The flag is set at the deadline, on Ctrl-C, or when a task fails.
    """
    stop = np.zeros(1, bool)
    with ThreadPoolExecutor(threads, initializer=setattr, initargs=(_worker, "stop", stop)) as pool:
        try:
            futures = [pool.submit(task, stop) for task in tasks]
            for future in futures:
                while not future.done() and not stop[0]:
                    timeout = min(deadline - time.perf_counter(), POLL_SECONDS)
                    wait([future], max(timeout, 0))
                    stop[0] = time.perf_counter() >= deadline
                future.result()  # raises the task's error, if any
        finally:
            stop[0] = True
    return [future.result() for future in futures]


def map_in_threads(
    function: Callable[..., Output], jobs: Iterable, threads: int
) -> Iterator[Output]:
    """Yield `function(job)` for each job in order, computed in a thread pool.

    When the caller stops iterating, the searches that are still running are stopped.
    """
    stop = np.zeros(1, bool)
    with ThreadPoolExecutor(threads, initializer=setattr, initargs=(_worker, "stop", stop)) as pool:
        try:
            yield from pool.map(function, jobs)
        finally:
            stop[0] = True


def interruptible(function: Callable[Arguments, Output]) -> Callable[Arguments, Output]:
    """Make a function that calls kernels raise KeyboardInterrupt on Ctrl-C.

    Without this, Numba turns a Ctrl-C that arrives during a kernel into a SystemError.
    """

    @wraps(function)
    def wrapper(*arguments: Arguments.args, **options: Arguments.kwargs) -> Output:
        try:
            return function(*arguments, **options)
        except SystemError as error:
            cause: BaseException | None = error
            while isinstance(cause, SystemError):
                cause = cause.__cause__ or cause.__context__
            if isinstance(cause, KeyboardInterrupt):
                raise KeyboardInterrupt from None
            raise

    return wrapper
