"""The stage that writes a judge's examples: lists of one right order and a few wrong ones.

The scorer proposes the wrong orders, so the judge learns to correct the scorer's own mistakes. An
order is a list of gold positions, and may cover only part of its document. A list has one of three
kinds, which match the ways in which the reranker is used:

    orders   some of the scorer's best orders, as in `order`
    moves    the gold order with one unit moved, as in `check` and `insert`
    links    one unit after each of several others, as in ordering a long document
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, pairwise
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from sentorder.corpora.documents import Document, hash_uniform, read_documents
from sentorder.corpora.groups import EXCERPT_LENGTHS, random_span
from sentorder.decoding.best_order import best_order
from sentorder.decoding.best_orders import ranked_orders
from sentorder.decoding.checks import deadline_of
from sentorder.decoding.moves import distinct_moves, order_after_move, score_orders
from sentorder.decoding.order.terms import as_terms
from sentorder.decoding.result import Result
from sentorder.reranking import links
from sentorder.reranking.fitting import SEARCH_TIME_LIMIT, reranking_inputs
from sentorder.scoring.loading import load_scorer
from sentorder.scoring.scorers import Terms
from sentorder.scoring.scores import DocumentScores
from sentorder.scoring.stage import score_documents
from sentorder.support.parts import write_in_shards
from sentorder.support.progress import progress_bar
from sentorder.support.storage import FileFormat

# "lessons" is the stored name of a judge's examples, from both the train and dev splits. Version 1
# has no `kind`, since all its lists are of orders.
EXAMPLES_FORMAT = FileFormat("lessons", 2)
EXAMPLES_FILE = "lessons.parquet"
EXAMPLES_SCHEMA = EXAMPLES_FORMAT.schema(
    {
        "id": pa.string(),
        "split": pa.string(),
        "kind": pa.string(),
        "orders": pa.list_(pa.list_(pa.int16())),
        "scores": pa.list_(pa.float64()),  # the scorer's
    }
)
SHARD_DOCUMENTS = 256
# A list has few orders and a short text, so that the same compute covers more documents.
MAX_WRONG_ORDERS = 3
MAX_UNITS = 8  # a longer document gives links, or else an excerpt
LINKS_SHARE = 0.5  # of those longer documents
# The share of the others that give moves. So does any whose gold order is not a candidate.
MOVES_SHARE = 0.05
# The wrong orders are drawn from this many of the scorer's best orders, or of its best moves.
CANDIDATE_ORDERS = 24
CANDIDATE_MARGIN = 3.0
CANDIDATE_MOVES = 6


@dataclass(frozen=True)
class JudgeExample:
    """One list of orders, with the document that they are orders of."""

    document: Document
    dataset: str  # the part of a mix that the document is from, or ""
    kind: str
    orders: list[list[int]]
    scores: list[float]

    @property
    def gold_index(self) -> int | None:
        """The index of the order whose units are consecutive, or None if the list lacks it."""
        is_gold = [bool((np.diff(order) == 1).all()) for order in self.orders]
        return is_gold.index(True) if any(is_gold) else None


def read_judge_examples(
    folder: Path, split: str, documents: list[Document], is_mix: bool = True
) -> list[JudgeExample]:
    """Return the examples of one split that offer a choice. `documents` are that split's."""
    documents_by_id = {document.id: document for document in documents}
    file = EXAMPLES_FORMAT.open_parquet(folder / EXAMPLES_FILE)
    examples = []
    for row in file.read(EXAMPLES_SCHEMA.names).to_pylist():
        if row["split"] != split:
            continue
        document = documents_by_id[row["id"]]
        # In a mix, an id is `DATASET/...`. A user's id may be a path, which names no dataset.
        dataset = document.id.partition("/")[0] if is_mix else ""
        kind = row.get("kind", "orders")
        example = JudgeExample(document, dataset, kind, row["orders"], row["scores"])
        if len(example.orders) > 1 and example.gold_index is not None:
            examples.append(example)
    return examples


def build_judge_examples(out: Path, model: Path, splits: Path, precision: str) -> None:
    """Run `write_judge_examples` on the train and dev splits in the folder `splits`."""
    documents = {split: read_documents(splits / f"{split}.parquet") for split in ("dev", "train")}
    write_judge_examples(out, model, documents, precision)


def write_judge_examples(
    out: Path,
    model: Path,
    documents_by_split: dict[str, list[Document]],
    precision: str = "auto",
    device: str = "auto",
) -> None:
    """Write the file of examples in `out`, with the wrong orders that `model` proposes.

    Each document gives one list. Shards that an interrupted run finished are reused.
    """
    scorer = load_scorer(model, precision, device)
    documents = [
        (split, document) for split in documents_by_split for document in documents_by_split[split]
    ]

    def shard_table(shard: list[tuple[str, Document]]) -> pa.Table:
        spans = [span_to_read(document) for _, document in shard]
        excerpts = [
            Document(document.id, document.sentences[span.start : span.stop])
            for (_, document), span in zip(shard, spans, strict=True)
        ]
        scored = zip(shard, spans, excerpts, score_documents(scorer, excerpts), strict=True)
        rows = [
            {"id": excerpt.id, "split": split} | list_columns(excerpt, scores, span.start, split)
            for (split, _), span, excerpt, scores in scored
        ]
        return pa.Table.from_pylist(rows, EXAMPLES_SCHEMA)

    with progress_bar("Listing orders", len(documents), "documents") as bar:
        for done in write_in_shards(out / EXAMPLES_FILE, split_into_shards(documents), shard_table):
            bar.update(done)


def split_into_shards(documents: list[Any]) -> Iterator[list[Any]]:
    """Yield consecutive lists of up to `SHARD_DOCUMENTS` documents."""
    for start in range(0, len(documents), SHARD_DOCUMENTS):
        yield documents[start : start + SHARD_DOCUMENTS]


def span_to_read(document: Document) -> range:
    """Return the positions of the units that a document's list is made from."""
    size = len(document.sentences)
    if size <= MAX_UNITS or hash_uniform("links", document.id) < LINKS_SHARE:
        return range(size)
    return random_span(size, EXCERPT_LENGTHS, document.id)


def list_columns(
    excerpt: Document, scores: DocumentScores, start: int, split: str
) -> dict[str, Any]:
    """Return the kind, orders and scores of the list for an excerpt that begins at `start`."""
    _, terms, gold_order = reranking_inputs(excerpt, scores)
    kind, gold, wrong = choose_candidates(terms, gold_order, excerpt.id)
    if not wrong and split == "dev":  # too easy to train on, but a small dev split needs every list
        kind, wrong = "moves", best_moves(terms, gold_order)
    # If the best-scoring wrong orders were kept instead, a low score would give the gold one away.
    wrong = sorted(wrong, key=lambda result: hash_uniform(excerpt.id, *result.order))
    results = [gold, *wrong[:MAX_WRONG_ORDERS]]
    return {
        "kind": kind,
        "orders": [(start + scores.positions[result.order]).tolist() for result in results],
        "scores": [result.score for result in results],
    }


def choose_candidates(
    terms: Terms, gold_order: list[int], seed: str
) -> tuple[str, Result, list[Result]]:
    """Return the kind of a document's list, its right entry, and the wrong ones to draw from."""
    if len(gold_order) > MAX_UNITS and "adjacency" in terms:
        return "links", *link_candidates(terms["adjacency"], gold_order, seed)
    (gold,) = score_orders([gold_order], terms)
    best = best_order(**terms, time_limit=SEARCH_TIME_LIMIT)
    ranked = ranked_orders(as_terms(**terms), deadline_of(SEARCH_TIME_LIMIT), best)
    candidates = [
        result
        for result in islice(ranked, CANDIDATE_ORDERS)
        if result.score >= best.score - CANDIDATE_MARGIN
    ]
    wrong = [result for result in candidates if result.order != gold_order]
    if len(wrong) < len(candidates) and hash_uniform("moves", seed) >= MOVES_SHARE:
        return "orders", gold, wrong
    return "moves", gold, best_moves(terms, gold_order)


def best_moves(terms: Terms, gold_order: list[int]) -> list[Result]:
    """Return the best-scoring orders that are one move away from the gold order."""
    results = score_orders(orders_one_move_away(gold_order), terms)
    return sorted(results, key=lambda result: -result.score)[:CANDIDATE_MOVES]


def orders_one_move_away(order: Sequence[int]) -> Iterator[list[int]]:
    """Yield each distinct order that results from moving one unit."""
    for unit, to in distinct_moves(len(order)):
        yield [order[i] for i in order_after_move(len(order), unit, to)]


def link_candidates(
    adjacency: np.ndarray, gold_order: list[int], seed: str
) -> tuple[Result, list[Result]]:
    """Return the gold link into a random unit, and the other likely links into that unit.

    The unit is one whose gold link is likely too, if there is any.
    """
    is_likely = links.likely_links(adjacency)
    log_probabilities = links.link_log_probabilities(adjacency)
    predecessor, unit = min(
        pairwise(gold_order), key=lambda link: (not is_likely[link], hash_uniform(seed, *link))
    )

    def link_from(first: int) -> Result:
        return Result([first, unit], float(log_probabilities[first, unit]), False)

    others = [
        first for first in np.flatnonzero(is_likely[:, unit]).tolist() if first != predecessor
    ]
    return link_from(predecessor), list(map(link_from, others))
