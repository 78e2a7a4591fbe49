"""The score stage: a split goes through a model shard by shard, so that memory stays flat."""

from pathlib import Path

import numpy as np
import pyarrow.parquet as pq

from sentorder.corpora.documents import DOCUMENTS, Document, canonical_order, document_batches
from sentorder.scoring.loading import load_scorer
from sentorder.scoring.scorers import Scorer
from sentorder.scoring.scores import SCORES, DocumentScores, checked_scores, scores_table
from sentorder.scoring.settings import Scoring
from sentorder.support.errors import InputError
from sentorder.support.parts import join, rows_of_part
from sentorder.support.progress import progress
from sentorder.support.storage import atomic, writing


def score_split(out: Path, documents: Path, model: Path, settings: Scoring, part: int = 0) -> None:
    """Write one part's `scores.parquet`. Shards that an interrupted run finished are kept."""
    loaded = load_scorer(model, settings.precision)
    shards: list[Path] = []
    total = DOCUMENTS.open_parquet(documents).metadata.num_rows
    rows = rows_of_part(total, settings.shard_documents, part, settings.parts)
    batches = document_batches(documents, settings.shard_documents, rows)
    with progress("Scoring", len(rows), "documents") as bar:
        for batch in batches:
            shards.append(out / "resume" / f"{len(shards)}.parquet")
            if not is_whole(shards[-1]):
                scores = scores_table(score_documents(loaded, batch))
                with atomic(shards[-1]) as partial:
                    pq.write_table(scores, partial)
            bar.update(len(batch))
    with writing(out / "scores.parquet"):
        join(out, "scores.parquet", shards)


def is_whole(shard: Path) -> bool:
    try:
        return bool(SCORES.open_parquet(shard))
    except InputError:
        return False


def score_documents(scorer: Scorer, documents: list[Document]) -> list[DocumentScores]:
    # Batch make-up moves low-precision logits, so even the batches must not follow the gold order.
    orders = [canonical_order(document.sentences, document.id) for document in documents]
    shown = [[d.sentences[i] for i in order] for d, order in zip(documents, orders, strict=True)]
    scores = checked_scores(scorer, shown)
    return [
        DocumentScores(document.id, np.array(order, np.int16), terms)
        for document, order, terms in zip(documents, orders, scores, strict=True)
    ]
