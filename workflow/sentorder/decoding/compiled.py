"""Compilation of the decoders' Numba kernels, and the number of cores that can run them."""

import hashlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable)


def kernel(function: Function) -> Function:
    """Compile a function with Numba on its first call, with a disk cache and without the GIL."""
    # Numba names its cache after the function, and watches only that function's own file. With the
    # digest in the name, an edit to a callee in another file invalidates the cache too.
    function.__qualname__ += f"_{source_digest()}"
    try:
        return cast(Function, numba.njit(cache=True, nogil=True)(function))
    except RuntimeError:  # no cache folder is writable, so each process compiles for itself
        return cast(Function, numba.njit(nogil=True)(function))


@cache
def source_digest() -> str:
    """Return a hash of every file that a kernel's callees and constants may come from."""
    folder = Path(__file__).parent
    sources = sorted([*folder.glob("order/*.py"), *folder.glob("selection/*.py")])
    contents = b"".join(source.read_bytes() for source in sources)
    return hashlib.sha256(contents).hexdigest()[:8]


def available_cores() -> int:
    """Return the number of usable cores, respecting CPU affinity and a container's quota."""
    from joblib import cpu_count

    return cpu_count()
