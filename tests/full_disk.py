"""Simulate a full disk."""

import resource
from contextlib import contextmanager


@contextmanager
def limit_file_size(size):
    """Make the operating system fail any write that would grow a file beyond `size` bytes.

    Python ignores the SIGXFSZ signal, so the write raises `OSError`, as it does on a full disk.
    """
    soft_limit, hard_limit = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, hard_limit))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, (soft_limit, hard_limit))
