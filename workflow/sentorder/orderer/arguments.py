"""Validate the arguments of `Orderer`'s methods, and convert them to lists."""

import reprlib
from collections.abc import Iterable, Mapping, Sequence
from numbers import Real
from typing import TypeVar

from sentorder.mending.constraints import Constraints
from sentorder.support.errors import InputError
from sentorder.support.limits import check_document_size
from sentorder.text.prose import split

Document = Sequence[str] | str  # a list of sentences, or prose to split into sentences
Value = TypeVar("Value")


def validate_batch(
    documents: Iterable[Document], constraints: Iterable[Constraints] | None
) -> tuple[list[list[str]], list[Constraints]]:
    """Return each document's sentences and constraints, or raise an error if any is invalid.

    Strings are split into sentences. If `constraints` is None, every document gets empty ones.
    """
    if not is_collection(documents):
        raise InputError("A batch is a list of documents. For one, call `order` or `check`.")
    batch = [validate_document(document, number) for number, document in enumerate(documents, 1)]
    batch_constraints = one_per_document(constraints, "constraints", Constraints(), len(batch))
    for index, sentences in enumerate(batch):
        batch_constraints[index].check(len(sentences), f"document {index + 1}")
    return batch, batch_constraints


def validate_document(document: Document, number: int) -> list[str]:
    """Return a document's sentences, after checking their types and the size limits.

    A string is split into sentences. `number` identifies the document in error messages.
    """
    if isinstance(document, str):
        sentences = split(document)
    elif is_collection(document):
        sentences = list(document)
    else:
        sentences = [document]  # type: ignore[list-item]  # refused just below
    for value in sentences:
        if not isinstance(value, str):
            raise InputError(
                f"document {number} must be a string or a list of strings, but contains "
                f"{reprlib.repr(value)}. Drop or fill in the missing text."
            )
    check_document_size(sentences, f"document {number}")
    return sentences


def validate_threshold(threshold: float | None) -> None:
    """Raise an error unless the threshold of `check` is None or a number from 0 to 1."""
    if threshold is not None and not (isinstance(threshold, Real) and 0 <= threshold <= 1):
        raise InputError(f"The threshold is {threshold!r}. Give a number from 0 to 1.")


def one_per_document(
    values: Iterable[Value] | None, name: str, default: Value, count: int
) -> list[Value]:
    """Return the argument `name` as a list of `count` values of the same type as `default`.

    If it is None, every document gets the default.
    """
    if values is None:
        return [default] * count
    items = list(values) if is_collection(values) else []
    if len(items) != count or not all(isinstance(item, type(default)) for item in items):
        raise InputError(f"`{name}` must have one {type(default).__name__} for each document.")
    return items


def is_collection(value: object) -> bool:
    """Return whether a value is a list or a similar iterable of items.

    Strings and 0-dimensional arrays are not. Nor are mappings, which would yield only their keys.
    """
    is_scalar = isinstance(value, str | bytes | Mapping) or getattr(value, "ndim", 1) == 0
    return isinstance(value, Iterable) and not is_scalar
