"""The stage that measures `check` and `insert` on a split, with clean and corrupted documents."""

import math
from dataclasses import replace
from pathlib import Path
from typing import Any

from sentorder.corpora.documents import Document, hash_uniform, read_documents
from sentorder.evaluation.predictions import MENDING
from sentorder.mending.corruption import (
    count_words,
    far_moves,
    limit_by_word_count,
    move_one_sentence,
)
from sentorder.mending.file_constraints import end_constraints
from sentorder.mending.fitting import map_with_progress
from sentorder.mending.moves import Checked
from sentorder.mending.settings import MendSettings
from sentorder.orderer.orderer import Orderer


def measure_mending(
    out: Path,
    model: Path,
    split: Path,
    settings: MendSettings,
    rerank: bool,
    thorough: bool = False,
) -> None:
    """Run `check` and `insert` on the documents of a split, and write `mending.json`.

    The file has three lists of trials: "sound" for `check` on clean documents, "spoilt" for `check`
    on documents with one sentence moved, and "inserts" for `insert` on half as many documents.
    With `thorough`, it has the same three for thorough mode, under the key "thorough".
    """
    orderer = Orderer.load(model, rerank=rerank, any_language=True, thorough=thorough)
    documents = read_documents(split)
    trials = run_trials(replace(orderer, rereader=None), documents, settings)
    if thorough:
        trials["thorough"] = run_trials(orderer, documents, settings)
    MENDING.write_json(out / "mending.json", trials)


def run_trials(
    orderer: Orderer, documents: list[Document], settings: MendSettings
) -> dict[str, Any]:
    """Return the three lists of trials that `measure_mending` describes."""

    def run_check(document: Document) -> Checked:
        return orderer.check_validated(
            list(document.sentences), end_constraints(document), document.context
        )

    def clean_trial(document: Document) -> dict[str, Any]:
        """Record the top suggestion for a clean document. Any suggestion is a false alarm."""
        suggestions = run_check(document).moves
        trial: dict[str, Any] = {"id": document.id, "words": count_words(document)}
        if suggestions:
            trial["stated"] = suggestions[0].probability
            trial["remark"] = str(suggestions[0])
        return trial

    def corrupted_trial(document: Document) -> dict[str, Any]:
        """Move a sentence, and record whether the top suggestion names it and moves it back."""
        corrupted, fix = move_one_sentence(document)
        suggestions = run_check(corrupted).moves
        if not suggestions:
            return {"id": document.id, "named": False}
        top = suggestions[0]
        return {
            "id": document.id,
            "named": bool(top.sentence == fix[0]),
            "stated": top.probability,
            "cured": (top.sentence, top.to) == fix,
        }

    def insert_trial(document: Document) -> dict[str, Any]:
        """Record whether `insert` puts a removed sentence back in its place.

        Also record whether it says that this sentence, or one from another document, does not
        belong. The larger language model has no say in that, so thorough mode skips it.
        """
        sentences = list(document.sentences)
        gold_position = int(hash_uniform("insert", document.id) * len(sentences))
        removed_sentence = sentences.pop(gold_position)
        reinsertion = orderer.insert(sentences, removed_sentence)
        trial = {
            "id": document.id,
            "gaps": len(document.sentences),
            "inserted": reinsertion.position == gold_position,
        }
        if not orderer.rereader:
            foreign_sentence = documents[documents.index(document) - 1].sentences[0]
            trial["own_refused"] = reinsertion.belongs is False
            trial["stranger_refused"] = orderer.insert(sentences, foreign_sentence).belongs is False
        return trial

    clean_sample = limit_by_word_count(documents, settings.max_words)
    corruptible_sample = list(filter(far_moves, documents))[: settings.max_documents]
    insert_sample = corruptible_sample[: math.ceil(len(corruptible_sample) / 2)]
    return {
        "sound": map_with_progress(orderer, clean_trial, clean_sample),
        "spoilt": map_with_progress(orderer, corrupted_trial, corruptible_sample),
        "inserts": map_with_progress(orderer, insert_trial, insert_sample),
    }
