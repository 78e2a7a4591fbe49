"""Which gold order belongs to which prediction."""

from sentorder.inputs.answers import NUMBERED, ORDER_COLUMNS
from sentorder.inputs.columns import distinct, ids_of, is_text_column
from sentorder.inputs.orders import Order
from sentorder.support.errors import InputError


def paired(golds: list[Order], predictions: list[Order]) -> list[Order]:
    """Return each prediction's gold: by id if both have ids, and else in turn."""
    ours, theirs = ids(predictions), ids(golds)
    if not (ours and theirs and set(ours) & set(theirs)):
        ours, theirs = shared_key(predictions, golds) or (ours, theirs)
    if not ours or not theirs or ours == theirs:
        return golds
    by_id = dict(zip(theirs, golds, strict=True))
    if sorted(ours) == sorted(by_id):
        return [by_id[name] for name in ours]
    if all(order.sentences for order in (*predictions, *golds)):  # which are compared anyway
        return golds
    unused = set(by_id)
    for prediction, name in zip(predictions, ours, strict=True):
        if name not in unused:
            fault = "is used twice" if name in by_id else f"is none of the gold's, as '{theirs[0]}'"
            raise InputError(
                f"{prediction.place}: the id '{name[:40]}' {fault}. Give both files the same "
                "ids, or give one none to pair them in turn."
            )
        unused.remove(name)
    return golds


def ids(orders: list[Order]) -> list[str]:
    in_rows = ids_of([order.row for order in orders])
    found = [name or order.question for name, order in zip(in_rows, orders, strict=True)]
    return found if any(found) else []


def shared_key(predictions: list[Order], golds: list[Order]) -> tuple[list[str], list[str]] | None:
    """Any column that both files have, and that tells their rows apart, holds ids."""
    keys = []
    for name in predictions[0].row.keys() & golds[0].row.keys():
        if name in ORDER_COLUMNS or is_text_column(name) or NUMBERED.fullmatch(name):
            continue
        ours, theirs = (distinct([o.row for o in orders], name) for orders in (predictions, golds))
        if ours and theirs and set(ours) & set(theirs):
            keys.append((len(set(ours) & set(theirs)), ours != theirs, ours, theirs))
    return max(keys)[2:] if keys else None
