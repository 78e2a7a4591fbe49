"""How a search stops: at its deadline, or soon after Ctrl-C, in whichever thread it runs."""

import math
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor, wait
from functools import wraps
from typing import ParamSpec, TypeVar

import numpy as np

Arguments = ParamSpec("Arguments")
Answer = TypeVar("Answer")

# Kernels cannot read a clock or a signal, so they watch a flag that another thread raises.
NEVER = np.zeros(1, bool)
_worker = threading.local()


def stop_if_asked() -> None:
    if getattr(_worker, "stop", NEVER)[0]:
        raise CancelledError


def seconds_left(deadline: float) -> float:
    stop_if_asked()
    return deadline - time.perf_counter()


def in_threads(
    tasks: Sequence[Callable[[np.ndarray], Answer]], threads: int, deadline: float = math.inf
) -> list[Answer]:
    """Run each task with a flag, which is raised at the deadline, on Ctrl-C or on a failure."""
    stop = np.zeros(1, bool)
    with ThreadPoolExecutor(threads, initializer=setattr, initargs=(_worker, "stop", stop)) as pool:
        try:
            futures = [pool.submit(task, stop) for task in tasks]
            for future in futures:
                while not future.done() and not stop[0]:
                    wait([future], max(min(deadline - time.perf_counter(), 0.2), 0))
                    stop[0] = time.perf_counter() >= deadline
                future.result()
        finally:
            stop[0] = True
    return [future.result() for future in futures]


def each_in_threads(
    function: Callable[..., Answer], jobs: Iterable, threads: int
) -> Iterator[Answer]:
    """Yield the answers in turn. Searches stop once the caller does."""
    stop = np.zeros(1, bool)
    with ThreadPoolExecutor(threads, initializer=setattr, initargs=(_worker, "stop", stop)) as pool:
        try:
            yield from pool.map(function, jobs)
        finally:
            stop[0] = True


def interruptible(function: Callable[Arguments, Answer]) -> Callable[Arguments, Answer]:
    """Numba turns a Ctrl-C that arrives during a kernel into a SystemError. Turn it back."""

    @wraps(function)
    def wrapper(*arguments: Arguments.args, **options: Arguments.kwargs) -> Answer:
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
