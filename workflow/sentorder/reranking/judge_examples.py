"""The stage that writes a judge's examples: each document's candidate orders and their features."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from sentorder.corpora.documents import Document, hash_uniform, read_documents
from sentorder.decoding.result import Result
from sentorder.models.card import read_card
from sentorder.reranking.features import OrderFeatures
from sentorder.reranking.fitting import (
    SEARCH_TIME_LIMIT,
    largest_shortlist_config,
    reranking_inputs,
)
from sentorder.reranking.language import load_language_model
from sentorder.reranking.reranker import Reranker
from sentorder.reranking.settings import RerankerConfig, RerankSettings
from sentorder.scoring.loading import load_scorer
from sentorder.scoring.scores import DocumentScores
from sentorder.scoring.stage import score_documents
from sentorder.support.parts import write_in_shards
from sentorder.support.progress import progress_bar
from sentorder.support.storage import FileFormat

# "lessons" is the stored name of a judge's examples, from both the train and dev splits.
EXAMPLES_FORMAT = FileFormat("lessons", 1)
EXAMPLES_FILE = "lessons.parquet"
# "traits" is the stored name of the judge's features. The column holds the bytes of a float16
# matrix, with a row for each order after the first: its features minus those of the first.
FEATURES_COLUMN = "traits"
EXAMPLES_SCHEMA = EXAMPLES_FORMAT.schema(
    {
        "id": pa.string(),
        "split": pa.string(),
        "orders": pa.list_(pa.list_(pa.int16())),  # of gold positions, the scorer's best first
        "scores": pa.list_(pa.float64()),
        # These two are empty if the gold order is not a candidate, or is the only one.
        "fluency": pa.list_(pa.float64()),
        FEATURES_COLUMN: pa.binary(),
    }
)
# A training example has few orders and a short text, so the same compute covers more documents.
MAX_WRONG_ORDERS = 3
MAX_EXAMPLE_TOKENS = 300
SHARD_DOCUMENTS = 128


def build_judge_examples(out: Path, model: Path, splits: Path, settings: RerankSettings) -> None:
    """Run `write_judge_examples` on the train split and the first `max_dev_documents` of dev."""
    dev = read_documents(splits / "dev.parquet")[: settings.max_dev_documents]
    train = read_documents(splits / "train.parquet")
    write_judge_examples(out, model, {"dev": dev, "train": train}, settings)


def write_judge_examples(
    out: Path,
    model: Path,
    documents_by_split: dict[str, list[Document]],
    settings: RerankSettings,
    device: str = "auto",
) -> None:
    """Write the file of examples in `out`, from the candidates that `model` gives each document.

    Shards that an interrupted run finished are reused.
    """
    scorer = load_scorer(model, settings.precision, device)
    overrides = largest_shortlist_config(settings).model_dump(exclude_unset=True)
    config = RerankerConfig(**read_card(model).get("rerank", {}) | overrides)
    language_model = load_language_model(config.language_model, settings.precision, device)
    reranker = Reranker(language_model, config)
    documents = [
        (split, document) for split in documents_by_split for document in documents_by_split[split]
    ]

    def shard_table(shard: list[tuple[str, Document]]) -> pa.Table:
        scores = score_documents(scorer, [document for _, document in shard])
        rows = reranker.map(
            lambda i: example_row(reranker, *shard[i], scores[i]), range(len(shard))
        )
        return pa.Table.from_pylist([row for row in rows if row], EXAMPLES_SCHEMA)

    with progress_bar("Computing features", len(documents), "documents") as bar:
        for done in write_in_shards(out / EXAMPLES_FILE, split_into_shards(documents), shard_table):
            bar.update(done)


def split_into_shards(documents: list[Any]) -> Iterator[list[Any]]:
    """Yield consecutive lists of up to `SHARD_DOCUMENTS` documents."""
    for start in range(0, len(documents), SHARD_DOCUMENTS):
        yield documents[start : start + SHARD_DOCUMENTS]


def example_row(
    reranker: Reranker, split: str, document: Document, scores: DocumentScores
) -> dict[str, Any] | None:
    """Return a document's row of the examples file, or None if it is of no use for training.

    A train document keeps its gold order and a few wrong ones. It gets None if it is too long, or
    if its gold order is not one of several candidates. Every dev document gets a row with all its
    candidates, as it would in a test.
    """
    units, terms, gold_order = reranking_inputs(document, scores)
    tokenized = reranker.tokenize_if_rerankable(units)
    is_train = split == "train"
    is_short = tokenized and len(tokenized.tokens_in_order(gold_order)) <= MAX_EXAMPLE_TOKENS
    if is_train and not is_short:
        return None
    candidates = reranker.candidates(units, terms, SEARCH_TIME_LIMIT)
    if is_train:
        candidates = sample_candidates(candidates, gold_order, document.id)
    orders = [candidate.order for candidate in candidates]
    row: dict[str, Any] = {
        "id": document.id,
        "split": split,
        "orders": [scores.positions[order].tolist() for order in orders],
        "scores": [candidate.score for candidate in candidates],
        "fluency": [],
        FEATURES_COLUMN: b"",
    }
    if not tokenized or gold_order not in orders or len(orders) < 2:
        return None if is_train else row
    features = OrderFeatures.compute(reranker.model, tokenized, orders, with_judge_features=True)
    row["fluency"] = features.fluency(reranker.settings.decay, reranker.settings.bonus).tolist()
    differences = features.judge_features[1:] - features.judge_features[0]
    row[FEATURES_COLUMN] = differences.astype(np.float16).tobytes()
    return row


def sample_candidates(candidates: list[Result], gold_order: list[int], seed: str) -> list[Result]:
    """Keep the gold order and up to `MAX_WRONG_ORDERS` others, which are sampled uniformly.

    If the best-scoring wrong orders were kept instead, a low score would give the gold one away.
    """
    wrong_orders = [candidate.order for candidate in candidates if candidate.order != gold_order]
    wrong_orders.sort(key=lambda order: hash_uniform(seed, *order))
    kept_orders = [gold_order, *wrong_orders[:MAX_WRONG_ORDERS]]
    return [candidate for candidate in candidates if candidate.order in kept_orders]
