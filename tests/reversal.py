"""Reverse every unit of a file that is free to move: the largest change that a model could make."""

from sentorder.inputs.editing import reorder_text
from sentorder.inputs.file import ReadOptions, UserFile
from sentorder.inputs.reading import read_user_file
from sentorder.orderer.ordered import Ordered


def contents_of(text, units=None, name="a.md"):
    """Read a text as if it were a file with this name."""
    return read_user_file(UserFile.from_text(text, name, ReadOptions(units=units)))


def reverse_order(size, first_stays=False, last_stays=False):
    """Return the order that reverses `size` units, except for those that stay at the ends."""
    order = list(range(size))
    movable = slice(int(first_stays), size - last_stays)
    order[movable] = order[movable][::-1]
    return order


def reversed_orders(contents):
    """Return the reversed order of each passage."""
    return [
        reverse_order(len(passage.sentences), passage.first_stays, passage.last_stays)
        for passage in contents.passages
    ]


def reversed_text(text, units=None, name="a.md"):
    """Return the text with each of its passages reversed."""
    contents = contents_of(text, units, name)
    return reorder_text(contents, reversed_orders(contents))


class Reverser:
    """A stand-in for `Orderer` that reverses each document, and keeps any pinned ends."""

    reranker = None
    card = ()

    def order_each(self, documents, time_limit, constraints):
        for units, fixed in zip(documents, constraints, strict=True):
            order = reverse_order(len(units), fixed.first is not None, fixed.last is not None)
            yield Ordered(order, [units[i] for i in order], True, [], None, order, False, None)
