"""The stage that makes a judge's lessons: lists of orders, as the language model read them."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from sentorder.corpora.documents import Document, hash_uniform, read_documents
from sentorder.decoding.result import Result
from sentorder.models.card import read_card
from sentorder.reranking.features import OrderFeatures
from sentorder.reranking.fitting import TIME_LIMIT, as_scored, widest
from sentorder.reranking.language.loading import load_language_model
from sentorder.reranking.reranker import Reranker
from sentorder.reranking.settings import RerankerConfig, RerankSettings
from sentorder.scoring.loading import load_scorer
from sentorder.scoring.scores import DocumentScores
from sentorder.scoring.stage import score_documents
from sentorder.support.parts import write_in_shards
from sentorder.support.progress import progress
from sentorder.support.storage import FileFormat

EXAMPLES, EXAMPLES_FILE = FileFormat("lessons", 1), "lessons.parquet"
SCHEMA = EXAMPLES.schema(
    {
        "id": pa.string(),
        "split": pa.string(),
        "orders": pa.list_(pa.list_(pa.int16())),  # of gold positions, the scorer's best first
        "scores": pa.list_(pa.float64()),
        # These two are empty for a list that lacks the right order, or has no other.
        "fluency": pa.list_(pa.float64()),
        "traits": pa.binary(),  # in 16 bits, a row for each order after the first, less the first's
    }
)
# Short lists of short texts, so that the same reading covers more documents.
WRONG_ORDERS, LONGEST_LESSON = 3, 300
SHARD_DOCUMENTS = 128


def build_judge_examples(out: Path, model: Path, splits: Path, choices: RerankSettings) -> None:
    dev = read_documents(splits / "dev.parquet")[: choices.max_dev_documents]
    write_judge_examples(
        out, model, {"dev": dev, "train": read_documents(splits / "train.parquet")}, choices
    )


def write_judge_examples(
    out: Path,
    model: Path,
    splits: dict[str, list[Document]],
    choices: RerankSettings,
    device: str = "auto",
) -> None:
    """Train's lists are cut to a few orders. Dev's are whole, and all there, as in a test."""
    scorer = load_scorer(model, choices.precision, device)
    asked = widest(choices).model_dump(exclude_unset=True)
    settings = RerankerConfig(**read_card(model).get("rerank", {}) | asked)
    language_model = load_language_model(settings.language_model, choices.precision, device)
    reranker = Reranker(language_model, settings)
    documents = [(split, document) for split in splits for document in splits[split]]

    def table_of(batch: list[tuple[str, Document]]) -> pa.Table:
        scores = score_documents(scorer, [document for _, document in batch])
        rows = reranker.map(lambda i: lesson(reranker, *batch[i], scores[i]), range(len(batch)))
        return pa.Table.from_pylist(list(filter(None, rows)), SCHEMA)

    with progress("Reading", len(documents), "documents") as bar:
        for done in write_in_shards(out / EXAMPLES_FILE, shards_of(documents), table_of):
            bar.update(done)


def shards_of(documents: list[Any]) -> Iterator[list[Any]]:
    return (
        documents[at : at + SHARD_DOCUMENTS] for at in range(0, len(documents), SHARD_DOCUMENTS)
    )


def lesson(
    reranker: Reranker, split: str, document: Document, scored: DocumentScores
) -> dict[str, Any] | None:
    units, terms, gold = as_scored(document, scored)
    text, is_train = reranker.readable(units), split == "train"
    if is_train and (not text or len(text.in_order(gold)) > LONGEST_LESSON):
        return None
    listed = reranker.candidates(units, terms, TIME_LIMIT)
    listed = thinned(listed, gold, document.id) if is_train else listed
    orders = [result.order for result in listed]
    row: dict[str, Any] = {"id": document.id, "split": split, "fluency": [], "traits": b""}
    row["orders"] = [scored.positions[order].tolist() for order in orders]
    row["scores"] = [result.score for result in listed]
    if not text or gold not in orders or len(orders) < 2:
        return None if is_train else row
    reading = OrderFeatures.of(reranker.model, text, orders, judged=True)
    return row | {
        "fluency": reading.fluency(reranker.settings.decay, reranker.settings.bonus).tolist(),
        "traits": (reading.features[1:] - reading.features[0]).astype(np.float16).tobytes(),
    }


def thinned(listed: list[Result], gold: list[int], seed: str) -> list[Result]:
    """Wrong orders are drawn evenly. Against the best few, a low score would mark the right one."""
    wrong = sorted(
        (r.order for r in listed if r.order != gold), key=lambda o: hash_uniform(seed, *o)
    )
    return [result for result in listed if result.order in [gold, *wrong[:WRONG_ORDERS]]]
