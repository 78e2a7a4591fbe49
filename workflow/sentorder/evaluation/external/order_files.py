"""Evaluate files of predicted orders, and compare them with each other."""

from collections import Counter
from collections.abc import Iterator
from math import sqrt
from statistics import fmean

from sentorder.corpora.matching import unordered_fingerprint
from sentorder.evaluation.external.findings import Findings
from sentorder.evaluation.external.orders import CheckedOrder, check_orders
from sentorder.evaluation.metrics import evaluate
from sentorder.evaluation.predictions import REPAIRS
from sentorder.inputs.file import UserFile
from sentorder.inputs.pairing import align_gold_orders
from sentorder.support.errors import InputError

# A numbering leaks the gold order if the absolute value of its tau exceeds both of these.
LEAK_MIN_TAU = 0.1
LEAK_MIN_STANDARD_ERRORS = 3


def evaluate_orders(files: list[UserFile], gold_file: UserFile | None, repair: bool) -> Findings:
    """Measure files of predictions, and test each further file against the first.

    The arguments are those of `check_orders`. With several files, a row is named after its file.
    """
    findings = Findings()
    checked_by_file = []
    for file in files:
        system = str(file) if len(files) > 1 else "predictions"
        checked, notes = check_orders(file, gold_file, repair)
        checked_by_file.append(checked)
        findings.add_row(system, "as given", [order.positions for order in checked])
        if repair:
            repairs = Counter(order.repair for order in checked)
            findings.rows[-1] |= {name: repairs[name] for name in REPAIRS}
            notes += repair_notes(repairs)
        findings.notes += [f"{file}: {note}" for note in notes] if len(files) > 1 else notes
    baseline = checked_by_file[0]
    describe_numbering(baseline, findings)
    for file, checked in zip(files[1:], checked_by_file[1:], strict=True):
        paired = same_documents(checked, baseline, bool(gold_file))
        baseline_orders = [order.positions for order in baseline]
        findings.add_comparison(str(file), [order.positions for order in paired], baseline_orders)
    return findings


def repair_notes(repairs: Counter[str]) -> Iterator[str]:
    """Yield a note on the repaired predictions, and one on the unusable ones, if there are any."""
    if count := repairs["repaired"]:
        yield f"Repaired orders: {count:,}. Missing indices were appended in reverse gold order."
    if count := repairs["unusable"]:
        yield f"Unusable predictions: {count:,}. Each counts as the gold order reversed."


def same_documents(
    orders: list[CheckedOrder], baseline: list[CheckedOrder], shares_gold_file: bool
) -> list[CheckedOrder]:
    """Return `orders` in the sequence of the baseline's documents, or raise `InputError`.

    Documents are paired by their place in a shared gold file, or else by id or by position.
    """
    if shares_gold_file:
        by_place = {order.gold.place: order for order in orders}
        if len(by_place) == len(orders):
            return [by_place[order.gold.place] for order in baseline]
    if len(orders) != len(baseline):
        raise InputError(
            f"The files have {len(baseline):,} and {len(orders):,} documents. Give both the same "
            "documents."
        )
    by_prediction = {id(order.prediction): order for order in orders}
    predictions = [order.prediction for order in orders]
    aligned = align_gold_orders(predictions, [order.prediction for order in baseline])
    paired = [by_prediction[id(prediction)] for prediction in aligned]
    for order, other in zip(paired, baseline, strict=True):
        texts = [unordered_fingerprint(each.gold.sentences) for each in (order, other)]
        if len(order.positions) != len(other.positions) or (all(texts) and texts[0] != texts[1]):
            raise InputError(
                f"{order.prediction.place} and {other.prediction.place} are different documents. "
                "Give both files the same documents, with ids or in the same order."
            )
    return paired


def describe_numbering(orders: list[CheckedOrder], findings: Findings) -> None:
    """Add to `findings` what can be said about the numbering that the system was given."""
    if any(order.prediction.sentences for order in orders):
        findings.notes.append(
            "The predictions are sentences, so the effect of the input's numbering is unknown."
        )
        return
    gold_orders = [order.gold.indices or [] for order in orders]
    if all(order == sorted(order) for order in gold_orders):
        findings.notes.append(
            "Indices were read as gold positions, since no other numbering was given."
        )
    measure_numbering_leak(gold_orders, findings)


def measure_numbering_leak(gold_orders: list[list[int]], findings: Findings) -> None:
    """Add to `findings` the tau of leaving the input as it is numbered, and a note about it.

    The note warns of a leak if that tau is far from zero. The system cannot be run again under
    other numberings, so this is the only check available.
    """
    tau = evaluate(map(sorted, gold_orders), gold_orders)["tau"]
    findings.numbering["input_order_tau"] = tau
    # The variance of Kendall's tau for a random permutation of n items.
    variances = [2 * (2 * n + 5) / (9 * n * (n - 1)) for n in map(len, gold_orders) if n > 1]
    standard_error = sqrt(fmean(variances) / len(variances))
    note = f"Leaving the sentences as they are numbered scores tau {tau:.4f}."
    if abs(tau) > max(LEAK_MIN_TAU, LEAK_MIN_STANDARD_ERRORS * standard_error):
        note += " The numbering gives the answer away: check that the system cannot see it."
    findings.notes.append(note)
