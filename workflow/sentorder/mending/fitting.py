"""How far to trust an author, from documents as they were written and with one unit moved."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, Protocol

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax

from sentorder.corpora.documents import Document, in_turn, read_documents
from sentorder.mending.constraints import Constraints
from sentorder.mending.corruption import far_moves, first_words, move_one_sentence, words_in
from sentorder.mending.file_constraints import fixed_ends
from sentorder.mending.moves import MoveCandidates
from sentorder.mending.settings import CheckWeights, MendSettings
from sentorder.models.card import copy_model
from sentorder.reranking.reranker import Reranker
from sentorder.support.errors import InputError
from sentorder.support.progress import tracked

CorruptedExample = tuple[MoveCandidates, tuple[int, int]]  # with the move that mends it
# The chances are true of a draft in which this share of the passages have a unit out of place.
SPOILT_SHARE = 0.1
# Dev data that is small or easy would let the faintest doubt through.
LOWEST_THRESHOLD = 0.25
USUAL = {"scorer_weight": 1.0, "weight": 0.4, "judge_weight": 0.0, "trust": 2.0}


class Checker(Protocol):
    """The part of `Orderer` that fitting needs. `Orderer` itself is in a higher layer."""

    @property
    def reranker(self) -> Reranker | None: ...

    def evidence(self, document: list[str], fixed: Constraints, context: str) -> MoveCandidates: ...

    def map(self, function: Callable, jobs: Iterable) -> Iterator: ...


def fit_checker(
    out: Path, model: Path, splits: list[Path], settings: MendSettings, load: Callable[..., Checker]
) -> None:
    """Write a copy of `model` whose card says how far to trust a given order."""
    documents = in_turn([read_documents(folder / "dev.parquet") for folder in splits])
    sound = first_words(documents, settings.max_dev_words)
    if not (to_spoil := list(filter(far_moves, documents))[: settings.max_dev_documents]):
        raise InputError("No dev document has 3 sentences or more. Add some, or remove `mend`.")
    alarms = sum(map(words_in, sound)) / settings.words_per_false_alarm

    def belief_of(orderer: Checker) -> CheckWeights:
        def evidence(document: Document) -> MoveCandidates:
            return orderer.evidence(
                list(document.sentences), fixed_ends(document), document.context
            )

        def case(document: Document) -> CorruptedExample:
            text, cure = move_one_sentence(document)
            return evidence(text), cure

        found = for_each(orderer, evidence, sound), for_each(orderer, case, to_spoil)
        return fit_check_weights(*found, alarms, judged=bool(orderer.reranker))

    orderer = load(model)
    beliefs = {"plain": belief_of(load(model, rerank=False))}
    beliefs |= {"reranked": belief_of(orderer)} if orderer.reranker else {}
    copy_model(out, model, {"check": {name: b.model_dump() for name, b in beliefs.items()}})


def fit_check_weights(
    sound: Sequence[MoveCandidates],
    corrupted: Sequence[CorruptedExample],
    alarms: float,
    judged: bool,
) -> CheckWeights:
    """Fit the chances by likelihood, and then the threshold for so many false alarms.

    With `judged`, the belief is for what the language model has read. The rest raises no alarm.
    """
    total = len(sound) + len(corrupted)
    cases = [(evidence, 0, (1 - SPOILT_SHARE) * total / len(sound)) for evidence in sound]
    # Where the cure is not listed, every remark would be wrong, as on a sound text.
    cases += [
        (
            e,
            1 + e.moves.index(cure) if cure in e.moves else 0,
            SPOILT_SHARE * total / len(corrupted),
        )
        for e, cure in corrupted
    ]
    cases = [case for case in cases if case[0].is_reranked == judged]
    usual = np.array([*USUAL.values()])

    def belief(values: np.ndarray) -> CheckWeights:
        return CheckWeights(**dict(zip(USUAL, values.tolist(), strict=True)))

    def loss(values: np.ndarray) -> float:
        held = belief(values)
        # The pull towards the usual matters only where there are a handful of documents.
        pull = ((values - usual) ** 2).sum() / 4
        return pull - sum(count * log_softmax(e.log_odds(held))[right] for e, right, count in cases)

    fitted = belief(minimize(loss, usual, bounds=[(0, 10)] * 3 + [(-10, 10)]).x)
    doubts = sorted((e.doubt(fitted) * (e.is_reranked == judged) for e in sound), reverse=True)
    # Fresh text of this size is expected to pass the k-th highest doubt k times.
    threshold = doubts[min(max(int(alarms), 1), len(doubts)) - 1]
    return fitted.model_copy(update={"threshold": max(threshold, LOWEST_THRESHOLD)})


def for_each(orderer: Checker, function: Callable, documents: Sequence[Document]) -> list[Any]:
    return list(tracked(orderer.map(function, documents), "Checking", len(documents), "documents"))
