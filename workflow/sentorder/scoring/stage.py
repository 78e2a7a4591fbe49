"""The score stage: a split goes through a model shard by shard, so that memory stays flat."""

from pathlib import Path

import numpy as np
import pyarrow as pa

from sentorder.corpora.documents import DOCUMENTS, Document, canonical_order, document_batches
from sentorder.scoring.loading import load_scorer
from sentorder.scoring.scorers import Scorer
from sentorder.scoring.scores import DocumentScores, checked_scores, scores_table
from sentorder.scoring.settings import ScoreSettings
from sentorder.support.parts import rows_of_part, write_in_shards
from sentorder.support.progress import progress


def score_split(
    out: Path, documents: Path, model: Path, settings: ScoreSettings, part: int = 0
) -> None:
    """Write one part's `scores.parquet`. Shards that an interrupted run finished are kept."""
    loaded = load_scorer(model, settings.precision)
    total = DOCUMENTS.open_parquet(documents).metadata.num_rows
    rows = rows_of_part(total, settings.shard_documents, part, settings.parts)
    batches = document_batches(documents, settings.shard_documents, rows)

    def table_of(batch: list[Document]) -> pa.Table:
        return scores_table(score_documents(loaded, batch))

    with progress("Scoring", len(rows), "documents") as bar:
        for done in write_in_shards(out / "scores.parquet", batches, table_of):
            bar.update(done)


def score_documents(scorer: Scorer, documents: list[Document]) -> list[DocumentScores]:
    # Batch make-up moves low-precision logits, so even the batches must not follow the gold order.
    orders = [canonical_order(document.sentences, document.id) for document in documents]
    shown = [[d.sentences[i] for i in order] for d, order in zip(documents, orders, strict=True)]
    scores = checked_scores(scorer, shown)
    return [
        DocumentScores(document.id, np.array(order, np.int16), terms)
        for document, order, terms in zip(documents, orders, scores, strict=True)
    ]
