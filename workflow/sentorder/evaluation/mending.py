"""The two stages of mending: fit `check` on dev data, and measure it and `insert` on a split."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import accumulate
from pathlib import Path
from typing import Any

from sentorder.corpora.documents import Document, draw, in_turn, read_documents
from sentorder.evaluation.predictions import MENDING
from sentorder.mending.fitting import Spoilt, fit_belief
from sentorder.mending.given import fixed_ends
from sentorder.mending.moves import Checked, Evidence, moved
from sentorder.mending.settings import Belief, Mending
from sentorder.models.card import copy_model
from sentorder.orderer import Orderer
from sentorder.support.errors import InputError
from sentorder.support.progress import tracked


def fit_checker(out: Path, model: Path, splits: list[Path], settings: Mending) -> None:
    """Write a copy of `model` whose card says how far to trust a given order."""
    documents = in_turn([read_documents(folder / "dev.parquet") for folder in splits])
    sound = first_words(documents, settings.max_dev_words)
    if not (to_spoil := list(filter(far_moves, documents))[: settings.max_dev_documents]):
        raise InputError("No dev document has 3 sentences or more. Add some, or remove `mend`.")
    alarms = settings.allowed_alarms(len(sound), sum(map(words_in, sound)))

    def belief_of(orderer: Orderer) -> Belief:
        def evidence(document: Document) -> Evidence:
            return orderer.evidence(
                list(document.sentences), fixed_ends(document), document.context
            )

        def case(document: Document) -> Spoilt:
            text, cure = spoilt(document)
            return evidence(text), cure

        found = for_each(orderer, evidence, sound), for_each(orderer, case, to_spoil)
        return fit_belief(*found, alarms, judged=bool(orderer.reranker))

    orderer = Orderer.load(model)
    beliefs = {"plain": belief_of(replace(orderer, reranker=None))}
    beliefs |= {"reranked": belief_of(orderer)} if orderer.reranker else {}
    copy_model(out, model, {"check": {name: b.model_dump() for name, b in beliefs.items()}})


def measure_mending(out: Path, model: Path, split: Path, settings: Mending, rerank: bool) -> None:
    orderer = Orderer.load(model, rerank=rerank, any_language=True)
    documents = read_documents(split)

    def checked(document: Document) -> Checked:
        return orderer.checked(list(document.sentences), fixed_ends(document), document.context)

    def left_alone(document: Document) -> dict[str, Any]:
        moves = checked(document).moves
        return {"id": document.id, "words": words_in(document)} | (
            {"stated": moves[0].probability, "remark": str(moves[0])} if moves else {}
        )

    def with_a_move(document: Document) -> dict[str, Any]:
        text, cure = spoilt(document)
        move = next(iter(checked(text).moves), None)
        return {"id": document.id, "named": bool(move and move.sentence == cure[0])} | (
            {"stated": move.probability, "cured": (move.sentence, move.to) == cure} if move else {}
        )

    def inserting(document: Document) -> dict[str, Any]:
        others = list(document.sentences)
        new = others.pop(place := int(draw("insert", document.id) * len(others)))
        stranger = documents[documents.index(document) - 1].sentences[0]
        found = orderer.insert(others, new)
        return {
            "id": document.id,
            "gaps": len(document.sentences),
            "inserted": found.position == place,
            "own_refused": found.belongs is False,
            "stranger_refused": orderer.insert(others, stranger).belongs is False,
        }

    spoilable = list(filter(far_moves, documents))[: settings.max_documents]
    trials = {
        "sound": for_each(orderer, left_alone, first_words(documents, settings.max_words)),
        "spoilt": for_each(orderer, with_a_move, spoilable),
        "inserts": for_each(orderer, inserting, spoilable[: -(-len(spoilable) // 2)]),
    }
    MENDING.write_json(out / "mending.json", trials)


def words_in(document: Document) -> int:
    return sum(len(sentence.split()) for sentence in document.sentences)


def first_words(documents: list[Document], words: int) -> list[Document]:
    before = accumulate(map(words_in, documents), initial=0)
    return [document for document, count in zip(documents, before, strict=False) if count < words]


def far_moves(document: Document) -> list[tuple[int, int]]:
    free = range(document.first_stays, len(document.sentences) - document.last_stays)
    return [(unit, to) for unit in free for to in free if abs(unit - to) > 1]


def spoilt(document: Document) -> tuple[Document, tuple[int, int]]:
    """Return the document with one sentence moved two places or more, and the move back."""
    far = far_moves(document)
    unit, to = far[int(draw("spoil", document.id) * len(far))]
    sentences = [document.sentences[i] for i in moved(len(document.sentences), unit, to)]
    return replace(document, sentences=sentences), (to, unit)


def for_each(orderer: Orderer, function: Callable, documents: Sequence[Document]) -> list[Any]:
    return list(tracked(orderer.map(function, documents), "Checking", len(documents), "documents"))
