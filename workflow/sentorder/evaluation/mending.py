"""The two stages of mending: fit `check` on dev data, and measure it and `insert` on a split."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from sentorder.corpora.documents import Document, draw, read_documents
from sentorder.evaluation.predictions import MENDING
from sentorder.mending.fitting import Spoilt, fit_belief
from sentorder.mending.moves import Evidence, moved
from sentorder.mending.settings import Belief, Mending
from sentorder.models.card import copy_model
from sentorder.orderer import Orderer
from sentorder.support.errors import InputError
from sentorder.support.progress import tracked

SIZES = range(4, 11)


def fit_checker(out: Path, model: Path, splits: Path, settings: Mending) -> None:
    """Write a copy of `model` whose card says how far to trust a given order."""
    if not (documents := suitable(splits / "dev.parquet", settings.max_dev_documents)):
        raise InputError("No dev document has 4 to 10 sentences. Add some, or remove `mend`.")
    orderer = Orderer.load(model)
    beliefs = {"plain": belief_of(replace(orderer, reranker=None), documents, settings)}
    if orderer.reranker:
        beliefs["reranked"] = belief_of(orderer, documents, settings)
    copy_model(out, model, {"check": {name: b.model_dump() for name, b in beliefs.items()}})


def belief_of(orderer: Orderer, documents: list[Document], settings: Mending) -> Belief:
    def cases(document: Document) -> tuple[Evidence, Spoilt]:
        text, cure = spoilt(document)
        return orderer.evidence(list(document.sentences)), (orderer.evidence(text), cure)

    sound, spoilt_ones = zip(*for_each(orderer, cases, documents), strict=True)
    return fit_belief(sound, spoilt_ones, settings.false_alarms)


def measure_mending(out: Path, model: Path, split: Path, settings: Mending, rerank: bool) -> None:
    orderer = Orderer.load(model, rerank=rerank)

    def trial(document: Document) -> dict[str, Any]:
        others, size = list(document.sentences), len(document.sentences)
        new = others.pop(place := int(draw("insert", document.id) * size))
        text, (misplaced, _) = spoilt(document)
        named = [move.sentence for move in orderer.check(text).moves[:1]]
        return {
            "id": document.id,
            "sentences": size,
            "inserted": orderer.insert(others, new).position == place,
            "named": named == [misplaced],
            "false_alarm": bool(orderer.check(document.sentences).moves),
        }

    trials = for_each(orderer, trial, suitable(split, settings.max_documents))
    MENDING.write_json(out / "mending.json", {"trials": trials})


def suitable(split: Path, most: int) -> list[Document]:
    return [d for d in read_documents(split) if len(d.sentences) in SIZES][:most]


def spoilt(document: Document) -> tuple[list[str], tuple[int, int]]:
    """Return the document with one sentence moved two places or more, and the move back."""
    size = len(document.sentences)
    far = [(i, to) for i in range(size) for to in range(size) if abs(i - to) > 1]
    unit, to = far[int(draw("spoil", document.id) * len(far))]
    return [document.sentences[i] for i in moved(size, unit, to)], (to, unit)


def for_each(orderer: Orderer, function: Callable, documents: Sequence[Document]) -> list[Any]:
    return list(tracked(orderer.map(function, documents), "Checking", len(documents), "documents"))
