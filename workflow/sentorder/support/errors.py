"""Errors that users see as a message with no traceback, and helpers for building those messages."""

import logging
import re
from collections.abc import Iterator
from contextlib import contextmanager

# Control characters other than tab and newline, bidirectional text controls, and lone surrogates.
UNPRINTABLE_PATTERN = re.compile(
    "[\0-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]"
)

# torch, ONNX Runtime and safetensors share no exception class for running out of memory, so it
# is recognized from the message, such as "CUDA out of memory" or "std::bad_alloc".
GPU_OUT_OF_MEMORY_PATTERN = re.compile(
    r"(CUDA|HIP|MPS)\b.*out of memory|(CUBLAS|CUDNN)_STATUS_ALLOC_FAILED"
)
OUT_OF_MEMORY_PATTERN = re.compile(
    r"(can't|cannot|failed to) allocate memory|not enough memory|bad[_ ]alloc", re.IGNORECASE
)


def escape_unprintable(text: str) -> str:
    """Replace characters that a terminal would interpret with their Python escape sequences."""
    return UNPRINTABLE_PATTERN.sub(lambda match: ascii(match[0])[1:-1], text)


class InputError(ValueError):
    """A problem with a file, an argument or a setting that the user supplied.

    The message says where the problem is, what caused it and how to fix it. Control characters in
    it are escaped, because it may quote the user's text. The commands print the message without
    a traceback.
    """

    def __str__(self) -> str:
        return escape_unprintable(super().__str__())


class OutOfMemory(InputError, MemoryError):
    """An out-of-memory error from any library, with advice on how to use less memory."""


@contextmanager
def explain_out_of_memory() -> Iterator[None]:
    """Convert any library's out-of-memory error into `OutOfMemory`.

    The whole exception chain is searched, because the error may have been wrapped in another one
    that reports a different cause.
    """
    try:
        yield
    except OutOfMemory:
        raise
    except Exception as error:
        chain = exception_chain(error)
        messages = " ".join(str(cause) for cause in chain if not isinstance(cause, InputError))
        if GPU_OUT_OF_MEMORY_PATTERN.search(messages):
            raise OutOfMemory(
                "The GPU ran out of memory. Stop other programs on it, lower `batch_size` in "
                "training, or use the device `cpu`."
            ) from error
        has_memory_error = any(isinstance(cause, MemoryError) for cause in chain)
        if has_memory_error or OUT_OF_MEMORY_PATTERN.search(messages):
            raise OutOfMemory(
                "Out of memory. Close other programs, raise the memory limit, or use a smaller "
                "model or shorter documents."
            ) from error
        raise


def exception_chain(error: BaseException) -> list[BaseException]:
    """Return the error, the one that it was raised from, and so on."""
    chain = [error]
    while True:
        cause = chain[-1].__cause__ or chain[-1].__context__
        if not cause or cause in chain:
            return chain
        chain.append(cause)


def first_line(error: BaseException) -> str:
    """Return the first line of an error's message, or its class name if the message is empty.

    A final colon or period is removed, so that the line can be quoted inside another message.
    """
    line = str(error).strip().partition("\n")[0]
    return line.rstrip(":.") or type(error).__name__


class EscapingFormatter(logging.Formatter):
    """A log formatter that escapes control characters, since messages may quote a user's text."""

    def format(self, record: logging.LogRecord) -> str:
        """Format the record as usual, then escape its unprintable characters."""
        return escape_unprintable(super().format(record))


def require_text(value: object, name: str) -> None:
    """Raise `InputError` if the value is not a string, such as pandas' NaN for an empty cell."""
    if not isinstance(value, str):
        raise InputError(f"{name} must be a string, not {type(value).__name__}.")
