"""The error that users see as a message, with no traceback, and how their text is shown in one."""

import logging
import re
from collections.abc import Iterator
from contextlib import contextmanager

# Control characters, but for tabs and new lines; those that turn the text around; half characters.
UNPRINTABLE = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")

# torch, ONNX Runtime and safetensors have no class of error for this, so their words must tell.
NO_GPU_MEMORY = re.compile(r"(CUDA|HIP|MPS)\b.*out of memory|(CUBLAS|CUDNN)_STATUS_ALLOC_FAILED")
NO_MEMORY = re.compile(
    r"(can't|cannot|failed to) allocate memory|not enough memory|bad[_ ]alloc", re.IGNORECASE
)


def printable(text: str) -> str:
    """Spell out what a terminal would obey."""
    return UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text)


class InputError(ValueError):
    """A fault in a user's file or setting. The message names the place, the cause and the cure."""

    def __str__(self) -> str:
        return printable(super().__str__())


class OutOfMemory(InputError, MemoryError):
    pass


@contextmanager
def explaining_memory() -> Iterator[None]:
    """Turn any library's way of running out of memory into one message, whatever was blamed."""
    try:
        yield
    except OutOfMemory:
        raise
    except Exception as error:
        words = " ".join(str(c) for c in causes(error) if not isinstance(c, InputError))
        if NO_GPU_MEMORY.search(words):
            raise OutOfMemory(
                "The GPU ran out of memory. Stop other programs on it, lower `batch_size` in "
                "training, or ask for the device `cpu`."
            ) from error
        if NO_MEMORY.search(words) or any(isinstance(c, MemoryError) for c in causes(error)):
            raise OutOfMemory(
                "Out of memory. Close other programs, raise the memory limit, or use a smaller "
                "model or shorter documents."
            ) from error
        raise


def causes(error: BaseException) -> list[BaseException]:
    """Return the error, the one that it was raised from, and so on."""
    chain = [error]
    while (cause := chain[-1].__cause__ or chain[-1].__context__) and cause not in chain:
        chain.append(cause)
    return chain


def first_line(error: BaseException) -> str:
    return str(error).strip().partition("\n")[0].rstrip(":.") or type(error).__name__


class Messages(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return printable(super().format(record))


def require_text(value: object, name: str) -> None:
    """Refuse a value that is no string, such as the NaN of an empty cell in pandas."""
    if not isinstance(value, str):
        raise InputError(f"{name} must be a string, not {type(value).__name__}.")
