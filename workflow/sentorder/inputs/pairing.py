"""Pair each prediction with its gold order."""

from collections import Counter

from sentorder.inputs.answers import NUMBERED_COLUMN_PATTERN, ORDER_COLUMNS
from sentorder.inputs.columns import is_text_column, read_document_ids, unique_ids
from sentorder.inputs.orders import Order
from sentorder.support.errors import InputError


def align_gold_orders(golds: list[Order], predictions: list[Order]) -> list[Order]:
    """Return the gold order of each prediction: by id if both files have ids, else by position.

    Ids that do not match are refused, unless both files have sentences. Those are then paired by
    position.
    """
    predicted_ids = order_ids(predictions)
    gold_ids = order_ids(golds)
    if set(predicted_ids).isdisjoint(gold_ids):
        shared_ids = find_shared_ids(predictions, golds)
        if shared_ids:
            predicted_ids, gold_ids = shared_ids
    if not predicted_ids or not gold_ids or predicted_ids == gold_ids:
        return golds
    gold_by_id = dict(zip(gold_ids, golds, strict=True))
    if sorted(predicted_ids) == sorted(gold_by_id):
        return [gold_by_id[name] for name in predicted_ids]
    # Sentences are compared later, which reveals a wrong pairing, so their ids need not match.
    if all(order.sentences for order in (*predictions, *golds)):
        return golds
    unused_ids = set(gold_by_id)
    for prediction, name in zip(predictions, predicted_ids, strict=True):
        if name not in unused_ids:
            if name in gold_by_id:
                problem = "is used twice"
            else:
                problem = f"is not among the gold ids, such as '{gold_ids[0]}'"
            raise InputError(
                f"{prediction.place}: the id '{name[:40]}' {problem}. Give both files the same "
                "ids, or remove them from one file to pair by position."
            )
        unused_ids.remove(name)
    return golds


def advise_on_count(golds: list[Order], predictions: list[Order]) -> str:
    """Return the fix for files of different lengths, which names a repeated or missing id."""
    counts = Counter(order_ids(predictions))
    gold_ids = order_ids(golds)
    if not counts.keys().isdisjoint(gold_ids):
        for name in gold_ids:
            if counts[name] != 1:
                return f"Give one line for each id: '{name[:40]}' has {counts[name]}."
    return "Give the same documents, in the same order."


def order_ids(orders: list[Order]) -> list[str]:
    """Return each order's id or question number, or an empty list if no order has one."""
    row_ids = read_document_ids([order.row for order in orders])
    ids = [row_id or order.question_id for row_id, order in zip(row_ids, orders, strict=True)]
    return ids if any(ids) else []


def find_shared_ids(
    predictions: list[Order], golds: list[Order]
) -> tuple[list[str], list[str]] | None:
    """Return the predictions' and the golds' ids from a column that is unique in both files.

    Prefer the column with the most values in common, and then one whose values are in a different
    order in the two files, since the same order may be just a row counter. Return None if no such
    column has a value in common.
    """
    candidates = []
    for name in predictions[0].row.keys() & golds[0].row.keys():
        if name in ORDER_COLUMNS or is_text_column(name) or NUMBERED_COLUMN_PATTERN.fullmatch(name):
            continue
        predicted_ids = unique_ids([order.row for order in predictions], name)
        gold_ids = unique_ids([order.row for order in golds], name)
        if not predicted_ids or not gold_ids:
            continue
        overlap = len(set(predicted_ids) & set(gold_ids))
        if overlap:
            candidates.append((overlap, predicted_ids != gold_ids, predicted_ids, gold_ids))
    return max(candidates)[2:] if candidates else None
