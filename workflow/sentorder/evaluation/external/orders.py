"""Another system's orders, as indices or as sentences, against the gold ones."""

from math import sqrt
from statistics import fmean

from sentorder.corpora.matching import wording
from sentorder.evaluation.external.findings import Findings
from sentorder.evaluation.metrics import evaluate
from sentorder.inputs.file import UserFile
from sentorder.inputs.gold import match
from sentorder.inputs.orders import Order, read_gold, read_predictions
from sentorder.inputs.pairing import paired
from sentorder.support.errors import InputError

LEAKY_TAU, LEAKY_ERRORS = 0.1, 3
AS_POSITIONS = "Indices were read as gold positions, since nothing says what else they count."


def evaluate_orders(file: UserFile, gold_file: UserFile | None, repair: bool) -> Findings:
    predictions = read_predictions(file, repair)
    golds = read_gold(gold_file or file, bool(gold_file))
    findings = Findings()
    if not golds and any(p.indices is None or p.sentences for p in predictions):
        raise InputError(f"{file} holds sentences but no right order. Pass --gold FILE.")
    if not golds and any(p.counted for p in predictions):
        raise InputError(
            f"{file} has sentences beside its orders, but no right order. Pass --gold FILE or, if "
            "those sentences are in their right order, --answer none."
        )
    if not golds and repair:
        raise InputError("--repair cannot tell which indices are missing. Pass --gold FILE.")
    if not golds:
        golds = [Order(p.place, list(range(len(p.indices or ())))) for p in predictions]
    if repair and len(predictions) < len(golds) and file.kind == "text":
        predictions = with_blank_lines(predictions, file, len(golds))
    if len(golds) != len(predictions):
        raise InputError(
            f"{file} has {len(predictions):,} documents and {gold_file} has {len(golds):,}. "
            "Give the same documents, in the same order."
        )
    golds = paired(golds, predictions)
    if count_from_zero(predictions):
        findings.notes.append("The predictions' indices were read as counting from 1.")
    count_from_zero([gold for gold in golds if not gold.sentences])
    pairs = list(zip(predictions, golds, strict=True))
    share_numbering(pairs)
    repaired = sum(mend(*pair) for pair in pairs) if repair else 0
    findings.add("predictions", "as given", [positions(*pair) for pair in pairs])
    if repaired:
        findings.notes.append(
            f"{repaired:,} orders were repaired, with what they lacked put last and backwards."
        )
    if not any(prediction.sentences for prediction in predictions):
        numbered = [gold.indices or [] for gold in golds]
        findings.notes += [AS_POSITIONS] * all(gold == sorted(gold) for gold in numbered)
        measure_numbering(numbered, findings)
    else:
        findings.notes.append("Sentences do not show the numbering that the system was given.")
    return findings


def with_blank_lines(predictions: list[Order], file: UserFile, count: int) -> list[Order]:
    """A generator that wrote nothing left a blank line."""
    by_place = {prediction.place: prediction for prediction in predictions}
    places = [f"{file}, line {n}" for n in range(1, len(file.text.splitlines()) + 1)]
    if len(places) != count or any(prediction.indices is None for prediction in predictions):
        return predictions
    return [by_place.get(place) or Order(place, []) for place in places]


def count_from_zero(orders: list[Order]) -> bool:
    """Lower every index by one if most orders run from 1 to n, and say if so."""
    lists = [order.indices for order in orders if order.indices]
    from_one = sum(sorted(indices) == list(range(1, len(indices) + 1)) for indices in lists)
    if from_one <= sum(0 in indices for indices in lists):
        return False
    for indices in lists:
        indices[:] = [index - 1 for index in indices]
    return True


def share_numbering(pairs: list[tuple[Order, Order]]) -> None:
    """Where a prediction has beside it the sentences that it counts, let gold count them too."""
    carrying = [(p, gold) for p, gold in pairs if p.counted and gold.sentences]
    if are_ordered_already(carrying):
        return
    for prediction, gold in carrying:
        counted = prediction.counted or {}
        ours, theirs = check_same(list(counted.values()), prediction, gold)
        numbers = list(counted)
        gold.indices = [numbers[place] for place in match(theirs, ours)]


def are_ordered_already(pairs: list[tuple[Order, Order]]) -> bool:
    """Say whether the sentences beside the indices are their result, as in `Ordered`.

    Then the indices count the gold file's sentences. Where the gold file is in order, a right
    prediction that only swaps sentences would look the same, so it is no evidence.
    """
    has_evidence = False
    for prediction, gold in pairs:
        indices = prediction.indices or []
        numbered = dict(zip(gold.indices or (), wording(gold.sentences), strict=False))
        if [numbered.get(i) for i in indices] != wording(list((prediction.counted or {}).values())):
            return False
        only_swaps = all(j < len(indices) and indices[j] == i for i, j in enumerate(indices))
        has_evidence |= not only_swaps or list(numbered) != sorted(numbered)
    return has_evidence


def check_same(sentences: list[str], prediction: Order, gold: Order) -> tuple[list[str], list[str]]:
    """Return these sentences and the gold ones, as bare letters if they differ."""
    ours, theirs = sentences, gold.sentences or []
    if sorted(ours) != sorted(theirs):
        ours, theirs = wording(ours), wording(theirs)
    if sorted(ours) != sorted(theirs):
        raise InputError(
            f"{prediction.place}: its sentences are not those of {gold.place}. "
            "Give the same documents, in the same order."
        )
    return ours, theirs


def mend(prediction: Order, gold: Order) -> bool:
    """Append what is missing in its worst order, so that no numbering can flatter a repair."""
    if prediction.indices is None or gold.indices is None:
        return False
    given, known = prediction.indices, gold.indices[::-1]
    prediction.indices = list(dict.fromkeys([*(i for i in given if i in known), *known]))
    return prediction.indices != given


def positions(
    prediction: Order, gold: Order, cure: str = "Correct it, or pass --repair"
) -> list[int]:
    """Return the gold position of each unit of the prediction."""
    if prediction.sentences is not None and gold.sentences is not None:
        return match(*check_same(prediction.sentences, prediction, gold))
    if prediction.indices is None or gold.indices is None:
        raise InputError(
            f"{prediction.place} and {gold.place}: one has indices, and the other sentences. "
            "Give both in one form."
        )
    if len(set(gold.indices)) < len(gold.indices):
        raise InputError(f"{gold.place}: an index is repeated. List each once.")
    if sorted(prediction.indices) != sorted(gold.indices):
        raise InputError(
            f"{prediction.place}: the order does not list each of the {len(gold.indices)} indices "
            f"once. {cure}."
        )
    return [gold.indices.index(index) for index in prediction.indices]


def measure_numbering(golds: list[list[int]], findings: Findings) -> None:
    """A system that cannot be run again can still be compared with its input's own order."""
    tau = evaluate(map(sorted, golds), golds)["tau"]
    findings.numbering["input_order_tau"] = tau
    variances = [2 * (2 * n + 5) / (9 * n * (n - 1)) for n in map(len, golds) if n > 1]
    error = sqrt(fmean(variances) / len(variances))  # of tau, under a random numbering
    leak = " The numbering gives the answer away: check that the system cannot see it."
    findings.notes.append(
        f"Leaving the sentences as they are numbered scores tau {tau:.4f}."
        + leak * (abs(tau) > max(LEAKY_TAU, LEAKY_ERRORS * error))
    )
