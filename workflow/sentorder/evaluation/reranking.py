"""The rerank stage: decode a split's scores, and let a language model choose among the best."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from sentorder.corpora.documents import read_documents
from sentorder.decoding.decoders import RERANKED
from sentorder.decoding.pairwise.joint import joint_terms
from sentorder.evaluation.ordering import build_problem, numberings
from sentorder.evaluation.predictions import SCHEMA
from sentorder.evaluation.settings import DecodeSettings
from sentorder.reranking.judge import read_config_and_judge
from sentorder.reranking.language import load_language_model
from sentorder.reranking.reranker import FeatureCache, Reranker
from sentorder.reranking.settings import RerankerConfig, RerankSettings
from sentorder.scoring.scores import DocumentScores, read_scores
from sentorder.support.progress import track_progress


def rerank_scores(
    out: Path,
    scores_file: Path,
    documents_file: Path,
    model_folder: Path | None,
    rerank_settings: RerankSettings,
    decode_settings: DecodeSettings,
) -> None:
    """Rerank every document of a file of scores, and write `predictions.parquet`.

    `model_folder` holds the fitted reranker. Imported scores have none, and are reranked with the
    default weights and no judge.
    """
    overrides = rerank_settings.model_dump(include={"language_model", "max_tokens"})
    language_model = load_language_model(rerank_settings.language_model, rerank_settings.precision)
    if model_folder:
        config, judge = read_config_and_judge(model_folder, overrides)
    else:
        config = RerankerConfig(**overrides)
        judge = None
    reranker = Reranker(language_model, config, judge)
    sentences_by_id = {
        document.id: document.sentences for document in read_documents(documents_file)
    }

    def rerank_document(document: DocumentScores) -> list[dict[str, Any]]:
        units = [sentences_by_id[document.id][i] for i in document.positions]
        return list(reranked_rows(document, units, reranker, decode_settings))

    results = reranker.map(rerank_document, read_scores(scores_file))
    rows = []
    for document_rows in track_progress(results, "Reranking", len(sentences_by_id), "documents"):
        rows += document_rows
    pq.write_table(pa.Table.from_pylist(rows, SCHEMA), out / "predictions.parquet")


def reranked_rows(
    document: DocumentScores, units: list[str], reranker: Reranker, settings: DecodeSettings
) -> Iterator[dict[str, Any]]:
    """Rerank a document, and yield a row of predictions for each numbering.

    `units` are its sentences, numbered as in its scores. Each numbering gets a search of its own,
    and the language model's features are reused only for identical token sequences.
    """
    problem, document_columns, rng = build_problem(document, settings)
    feature_cache: FeatureCache = {}
    top_probability = None
    for indexing, shuffle, permutation in numberings(document.positions, settings.shuffles, rng):
        permuted = problem.renumbered(permutation)
        permuted_units = [units[i] for i in permutation]
        scorer_terms = joint_terms(permuted.p, permuted.precedence_weight, **permuted.terms)
        terms = reranker.add_link_scores(permuted_units, scorer_terms, feature_cache)
        shortlist = reranker.shortlist(permuted_units, terms, settings.time_limit, feature_cache)
        result = shortlist.choose_order(reranker.settings)
        if problem.terms and top_probability is None:
            confidence = shortlist.confidence(terms, reranker.settings)
            top_probability = confidence.probabilities[0] if confidence else None
        yield document_columns | {
            "decoder": RERANKED,
            "indexing": indexing,
            "shuffle": shuffle,
            "order": document.positions[permutation[result.order]].tolist(),
            "score": result.score,
            "optimal": result.optimal,
            "timed_out": result.timed_out,
            "confidence": top_probability,
        }
