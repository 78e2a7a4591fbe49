"""The most that any scorer could do to a file: reverse all that is free to move."""

from sentorder.inputs.editing import reordered
from sentorder.inputs.file import ReadOptions, UserFile
from sentorder.inputs.reading import read
from sentorder.orderer.ordered import Ordered


def contents_of(text, units=None, name="a.md"):
    return read(UserFile.holding(text, name, ReadOptions(units=units)))


def backwards(size, first_stays=False, last_stays=False):
    order = list(range(size))
    free = slice(int(first_stays), size - last_stays)
    order[free] = order[free][::-1]
    return order


def reversed_orders(contents):
    return [backwards(len(p.sentences), p.first_stays, p.last_stays) for p in contents.passages]


def reversed_text(text, units=None, name="a.md"):
    contents = contents_of(text, units, name)
    return reordered(contents, reversed_orders(contents))


class Reverser:
    """Stands in for a model, and moves all that it may."""

    reranker, card = None, ()

    def order_each(self, documents, time_limit, constraints):
        for units, fixed in zip(documents, constraints, strict=True):
            order = backwards(len(units), fixed.first is not None, fixed.last is not None)
            yield Ordered(order, [units[i] for i in order], True, [], None, order, False, None)
