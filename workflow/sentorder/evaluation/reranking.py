"""The two stages of reranking: fit it to a model on dev data, and decode a split with it."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from sentorder.corpora.documents import read_documents
from sentorder.decoding.decoders import RERANKED
from sentorder.decoding.pairwise.joint import joint_terms
from sentorder.evaluation.ordering import numberings, problem_of
from sentorder.evaluation.predictions import SCHEMA
from sentorder.evaluation.settings import DecodeSettings
from sentorder.reranking.judge import stored_reranking
from sentorder.reranking.language.loading import load_language_model
from sentorder.reranking.reranker import FeatureCache, Reranker
from sentorder.reranking.settings import RerankerConfig, RerankSettings
from sentorder.scoring.scores import DocumentScores, read_scores
from sentorder.support.progress import tracked


def rerank_scores(
    out: Path,
    scores: Path,
    documents: Path,
    model: Path | None,
    choices: RerankSettings,
    decoding: DecodeSettings,
) -> None:
    """`model` is what `fit_reranker` wrote. Scores that came with no model take the defaults."""
    chosen = choices.model_dump(include={"language_model", "max_tokens"})
    language_model = load_language_model(choices.language_model, choices.precision)
    settings, judge = stored_reranking(model, chosen) if model else (RerankerConfig(**chosen), None)
    reranker = Reranker(language_model, settings, judge)
    texts = {document.id: document.sentences for document in read_documents(documents)}

    def rows_of(scored: DocumentScores) -> list[dict[str, Any]]:
        units = [texts[scored.id][i] for i in scored.positions]
        return list(reranked(scored, units, reranker, decoding))

    found = tracked(
        reranker.map(rows_of, read_scores(scores)), "Reranking", len(texts), "documents"
    )
    rows = [row for each in found for row in each]
    pq.write_table(pa.Table.from_pylist(rows, SCHEMA), out / "predictions.parquet")


def reranked(
    document: DocumentScores, units: list[str], reranker: Reranker, decoding: DecodeSettings
) -> Iterator[dict[str, Any]]:
    """Every numbering gets a search of its own. Only the same texts get the same judgement."""
    problem, facts, rng = problem_of(document, decoding)
    judged: FeatureCache = {}
    sureness = None
    for indexing, shuffle, shown in numberings(document.positions, decoding.shuffles, rng):
        seen = problem.renumbered(shown)
        plain = joint_terms(seen.p, seen.precedence_weight, **seen.terms)
        texts = [units[unit] for unit in shown]
        terms = reranker.linked(texts, plain, judged)
        shortlist = reranker.shortlist(texts, terms, decoding.time_limit, judged)
        result = shortlist.choice(reranker.settings)
        if problem.terms and sureness is None:
            found = shortlist.confidence(terms, reranker.settings)
            sureness = found.probabilities[0] if found else None
        yield facts | {
            "decoder": RERANKED,
            "indexing": indexing,
            "shuffle": shuffle,
            "order": document.positions[shown[result.order]].tolist(),
            "score": result.score,
            "optimal": result.optimal,
            "timed_out": result.timed_out,
            "confidence": sureness,
        }
