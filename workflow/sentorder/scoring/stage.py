"""The score stage: run a model over a split, one shard at a time so that memory stays bounded."""

from pathlib import Path

import numpy as np
import pyarrow as pa

from sentorder.corpora.documents import (
    DOCUMENTS_FORMAT,
    Document,
    canonical_order,
    document_batches,
)
from sentorder.scoring.loading import load_scorer
from sentorder.scoring.scorers import Scorer
from sentorder.scoring.scores import DocumentScores, score_and_validate, scores_table
from sentorder.scoring.settings import ScoreSettings
from sentorder.support.parts import rows_of_part, write_in_shards
from sentorder.support.progress import progress_bar


def score_split(
    out: Path, documents: Path, model: Path, settings: ScoreSettings, part: int = 0
) -> None:
    """Write `scores.parquet` for one part of a split, reusing the shards of an interrupted run."""
    scorer = load_scorer(model, settings.precision)
    document_count = DOCUMENTS_FORMAT.open_parquet(documents).metadata.num_rows
    rows = rows_of_part(document_count, settings.shard_documents, part, settings.parts)
    shards = document_batches(documents, settings.shard_documents, rows)

    def score_shard(shard: list[Document]) -> pa.Table:
        return scores_table(score_documents(scorer, shard))

    with progress_bar("Scoring", len(rows), "documents") as bar:
        for done in write_in_shards(out / "scores.parquet", shards, score_shard):
            bar.update(done)


def score_documents(scorer: Scorer, documents: list[Document]) -> list[DocumentScores]:
    """Score documents that are given in gold order, with their sentences in canonical order.

    Canonical order sorts the sentences by a hash of their text. Low-precision logits depend on what
    else is in a batch, so scoring in gold order could leak that order into the scores.
    """
    orders = [canonical_order(document.sentences, document.id) for document in documents]
    shuffled = []
    for document, order in zip(documents, orders, strict=True):
        shuffled.append([document.sentences[i] for i in order])
    scores = score_and_validate(scorer, shuffled)
    return [
        DocumentScores(document.id, np.array(order, np.int16), terms)
        for document, order, terms in zip(documents, orders, scores, strict=True)
    ]
