"""The two stages of mending: fit `check` on dev data, and measure it and `insert` on a split."""

from pathlib import Path
from typing import Any

from sentorder.corpora.documents import Document, hash_uniform, read_documents
from sentorder.evaluation.predictions import MENDING
from sentorder.mending.corruption import far_moves, first_words, move_one_sentence, words_in
from sentorder.mending.file_constraints import fixed_ends
from sentorder.mending.fitting import for_each
from sentorder.mending.moves import Checked
from sentorder.mending.settings import MendSettings
from sentorder.orderer.orderer import Orderer


def measure_mending(
    out: Path, model: Path, split: Path, settings: MendSettings, rerank: bool
) -> None:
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
        text, cure = move_one_sentence(document)
        move = next(iter(checked(text).moves), None)
        return {"id": document.id, "named": bool(move and move.sentence == cure[0])} | (
            {"stated": move.probability, "cured": (move.sentence, move.to) == cure} if move else {}
        )

    def inserting(document: Document) -> dict[str, Any]:
        others = list(document.sentences)
        new = others.pop(place := int(hash_uniform("insert", document.id) * len(others)))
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
