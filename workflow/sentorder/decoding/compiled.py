"""How kernels are compiled: once, to a cache on disk, and so that threads can run them."""

import hashlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable)


def kernel(function: Function) -> Function:
    # Numba names its cache after the function, and watches only that function's own file.
    function.__qualname__ += f"_{source_digest()}"
    try:
        return cast(Function, numba.njit(cache=True, nogil=True)(function))
    except RuntimeError:  # no folder can be written to, so each process compiles for itself
        return cast(Function, numba.njit(nogil=True)(function))


@cache
def source_digest() -> str:
    """Return a hash of every file that a kernel's callees and constants may come from."""
    folder = Path(__file__).parent
    sources = sorted([*folder.glob("order/*.py"), *folder.glob("selection/*.py")])
    return hashlib.sha256(b"".join(map(Path.read_bytes, sources))).hexdigest()[:8]


def available_cores() -> int:
    """Count within the process's affinity, and a container's quota."""
    from joblib import cpu_count

    return cpu_count()
