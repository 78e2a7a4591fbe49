"""Pair another system's predicted orders with gold orders, and convert them to gold positions."""

from dataclasses import dataclass

from sentorder.corpora.matching import sentence_fingerprints
from sentorder.inputs.file import UserFile
from sentorder.inputs.gold import find_unit_indices
from sentorder.inputs.orders import Order, read_gold, read_predictions
from sentorder.inputs.pairing import advise_on_count, align_gold_orders
from sentorder.inputs.replies import find_quoted_order, find_reply_order
from sentorder.support.errors import InputError


@dataclass
class CheckedOrder:
    """One prediction, with its gold order."""

    prediction: Order
    gold: Order
    positions: list[int]  # the gold position of each unit, in the predicted order
    repair: str  # "none", or one of REPAIRS


def check_orders(
    file: UserFile, gold_file: UserFile | None, repair: bool
) -> tuple[list[CheckedOrder], list[str]]:
    """Pair a file's predictions with their gold orders. Also return notes on how they were read.

    The gold orders are in `gold_file`, or else in the file itself. If neither has any, the indices
    are read as gold positions. With `repair`, a prediction that is not a permutation is made into
    one instead of refused.
    """
    predictions = read_predictions(file, repair)
    golds = read_gold(gold_file or file, bool(gold_file))
    if not golds:
        golds = implied_gold_orders(predictions, file, repair)
    if repair and len(predictions) < len(golds) and file.kind == "text":
        predictions = add_empty_predictions(predictions, file, len(golds))
    if len(golds) != len(predictions):
        raise InputError(
            f"{file} has {len(predictions):,} documents and {gold_file} has {len(golds):,}. "
            f"{advise_on_count(golds, predictions)}"
        )
    golds = align_gold_orders(golds, predictions)

    pairs = list(zip(predictions, golds, strict=True))
    for prediction, gold in pairs:
        if prediction.reply and gold.indices:
            reread_reply(prediction, gold)

    notes = []
    if convert_to_zero_based(predictions, repair and has_more_ends_than_zeros(pairs)):
        notes.append("The predictions' indices were read as counting from 1.")
    convert_to_zero_based([gold for gold in golds if not gold.sentences])
    align_gold_numbering(pairs)
    checked = []
    for prediction, gold in pairs:
        outcome = repair_prediction(prediction, gold) if repair else "none"
        positions = predicted_gold_positions(prediction, gold)
        checked.append(CheckedOrder(prediction, gold, positions, outcome))
    return checked, notes


def reread_reply(prediction: Order, gold: Order) -> None:
    """Replace a prediction's order with the one that its reply gives for a document of this size.

    Of the gold order, only the set of sentences is used. If the reply has no numbered order but
    quotes every sentence, the prediction becomes those sentences.
    """
    size = len(gold.indices or ())
    prediction.indices = find_reply_order(prediction.reply, size)
    if len(prediction.indices) == size or not gold.sentences:
        return
    if quoted := find_quoted_order(prediction.reply, sorted(gold.sentences)):
        prediction.indices = None
        prediction.indexed_sentences = None
        prediction.sentences = quoted


def has_more_ends_than_zeros(pairs: list[tuple[Order, Order]]) -> bool:
    """Return whether more predictions contain their document's length than contain a 0.

    That shows that they count from 1, even if none of them is a permutation.
    """
    balance = 0
    for prediction, gold in pairs:
        indices = prediction.indices or []
        balance += (len(gold.indices or ()) in indices) - (0 in indices)
    return balance > 0


def implied_gold_orders(predictions: list[Order], file: UserFile, repair: bool) -> list[Order]:
    """Return 0 to n - 1 as each gold order, for a file of bare indices that has no gold orders."""
    if any(prediction.indices is None or prediction.sentences for prediction in predictions):
        raise InputError(f"{file} has sentences but no gold order. Pass --gold FILE.")
    if any(prediction.indexed_sentences for prediction in predictions):
        raise InputError(
            f"{file} has sentences beside its orders, but no gold order. Pass --gold FILE or, if "
            "those sentences are already in the correct order, --answer none."
        )
    if repair:
        raise InputError("--repair cannot tell which indices are missing. Pass --gold FILE.")
    golds = []
    for prediction in predictions:
        size = len(prediction.indices or ())
        golds.append(Order(prediction.place, list(range(size))))
    return golds


def add_empty_predictions(predictions: list[Order], file: UserFile, gold_count: int) -> list[Order]:
    """Return the predictions with an empty one for each blank line of the file.

    A generative model that writes nothing leaves such a line. The predictions are returned
    unchanged unless the file holds indices, and has exactly one line for each gold order.
    """
    by_place = {prediction.place: prediction for prediction in predictions}
    line_count = len(file.text.splitlines())
    if line_count != gold_count or any(prediction.indices is None for prediction in predictions):
        return predictions
    places = [f"{file}, line {line}" for line in range(1, line_count + 1)]
    return [by_place.get(place, Order(place, [])) for place in places]


def convert_to_zero_based(orders: list[Order], is_one_based: bool = False) -> bool:
    """Subtract 1 from every index in place if the orders count from 1, and return whether they do.

    They do if `is_one_based`, or if more of them are a permutation of 1 to n than contain a 0.
    """
    index_lists = [order.indices for order in orders if order.indices]
    one_based_count = sum(
        sorted(indices) == list(range(1, len(indices) + 1)) for indices in index_lists
    )
    zero_based_count = sum(0 in indices for indices in index_lists)
    if not is_one_based and one_based_count <= zero_based_count:
        return False
    for indices in index_lists:
        indices[:] = [index - 1 for index in indices]
    return True


def align_gold_numbering(pairs: list[tuple[Order, Order]]) -> None:
    """Renumber gold orders in place, so that their indices mean what the predictions' indices do.

    This applies to each (prediction, gold) pair in which the prediction's row also lists the
    sentences that its indices refer to.
    """
    pairs_with_text = [
        (prediction, gold)
        for prediction, gold in pairs
        if prediction.indexed_sentences and gold.sentences
    ]
    if are_sentences_already_reordered(pairs_with_text):
        return
    for prediction, gold in pairs_with_text:
        sentence_by_index = prediction.indexed_sentences or {}
        # Matching by text again could swap the indices of identical sentences.
        if [sentence_by_index.get(index) for index in gold.indices or ()] == gold.sentences:
            continue
        row_indices = list(sentence_by_index)
        row_sentences = list(sentence_by_index.values())
        row_sentences, gold_sentences = comparable_sentences(row_sentences, prediction, gold)
        gold.indices = [row_indices[i] for i in find_unit_indices(gold_sentences, row_sentences)]


def are_sentences_already_reordered(pairs: list[tuple[Order, Order]]) -> bool:
    """Return whether the sentences beside the indices are the system's output, not its input.

    That is the layout of `Ordered`, and the indices then refer to the gold file's sentences. If the
    gold file is in order, a correct prediction that only swaps pairs of sentences looks the same
    under both interpretations, so it is not evidence.
    """
    has_evidence = False
    for prediction, gold in pairs:
        indices = prediction.indices or []
        gold_by_index = dict(
            zip(gold.indices or (), sentence_fingerprints(gold.sentences), strict=False)
        )
        row_sentences = list((prediction.indexed_sentences or {}).values())
        if [gold_by_index.get(i) for i in indices] != sentence_fingerprints(row_sentences):
            return False
        only_swaps = all(j < len(indices) and indices[j] == i for i, j in enumerate(indices))
        is_gold_file_shuffled = list(gold_by_index) != sorted(gold_by_index)
        if is_gold_file_shuffled or not only_swaps:
            has_evidence = True
    return has_evidence


def comparable_sentences(
    sentences: list[str], prediction: Order, gold: Order
) -> tuple[list[str], list[str]]:
    """Return a prediction's sentences and the gold sentences, as permutations of each other.

    If they differ, labels, case and punctuation are removed. If they still differ, it is an error.
    """
    gold_sentences = gold.sentences or []
    if sorted(sentences) != sorted(gold_sentences):
        sentences = sentence_fingerprints(sentences)
        gold_sentences = sentence_fingerprints(gold_sentences)
    if sorted(sentences) != sorted(gold_sentences):
        raise InputError(
            f"{prediction.place}: its sentences are not those of {gold.place}. "
            "Give the same documents, in the same order."
        )
    return sentences, gold_sentences


def repair_prediction(prediction: Order, gold: Order) -> str:
    """Make a prediction's indices a permutation in place. Return "none" or one of REPAIRS.

    Unknown and repeated indices are dropped. Missing ones are appended in reverse gold order, the
    worst order, so that a repair cannot gain from the numbering. A prediction with fewer than two
    valid indices is "unusable", and becomes that worst order. Nothing is done unless both orders
    have indices.
    """
    if prediction.indices is None or gold.indices is None:
        return "none"
    if sorted(prediction.indices) == sorted(gold.indices):
        return "none"
    valid_indices = [index for index in prediction.indices if index in gold.indices]
    if len(set(valid_indices)) < 2:
        prediction.indices = gold.indices[::-1]
        return "unusable"
    prediction.indices = list(dict.fromkeys([*valid_indices, *reversed(gold.indices)]))
    return "repaired"


def predicted_gold_positions(
    prediction: Order, gold: Order, hint: str = "Correct it, or pass --repair"
) -> list[int]:
    """Return the gold position of each unit of a prediction, in the predicted order.

    `hint` ends the error message for a prediction that is not a permutation.
    """
    if prediction.sentences is not None and gold.sentences is not None:
        sentences, gold_sentences = comparable_sentences(prediction.sentences, prediction, gold)
        return find_unit_indices(sentences, gold_sentences)
    if prediction.indices is None or gold.indices is None:
        raise InputError(
            f"{prediction.place} and {gold.place}: one has indices, and the other has sentences. "
            "Give both in the same form."
        )
    if len(set(gold.indices)) < len(gold.indices):
        raise InputError(f"{gold.place}: an index is repeated. List each once.")
    if sorted(prediction.indices) != sorted(gold.indices):
        raise InputError(
            f"{prediction.place}: the order does not list each of the {len(gold.indices)} indices "
            f"once. {hint}."
        )
    return [gold.indices.index(index) for index in prediction.indices]
