"""The rerank stage: decode a split's scores, and let a language model choose among the best."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from sentorder.corpora.documents import read_documents
from sentorder.decoding.decoders import RERANKED, THOROUGH
from sentorder.decoding.pairwise.joint import joint_terms
from sentorder.evaluation.ordering import build_problem, numberings, prediction_columns
from sentorder.evaluation.predictions import SCHEMA
from sentorder.evaluation.settings import DecodeSettings
from sentorder.models.card import read_card
from sentorder.reranking.description import DESCRIPTION_FILE, DESCRIPTION_FORMAT, describe_reranker
from sentorder.reranking.features import FeatureCache
from sentorder.reranking.judge import load_reranker
from sentorder.reranking.language import load_language_model
from sentorder.reranking.reranker import Reranker
from sentorder.reranking.settings import (
    RerankerConfig,
    RerankSettings,
    ThoroughConfig,
    ThoroughSettings,
)
from sentorder.reranking.thorough import Rereader, map_documents
from sentorder.scoring.scores import DocumentScores, read_scores
from sentorder.support.progress import track_progress


def rerank_scores(
    out: Path,
    scores_file: Path,
    documents_file: Path,
    model_folder: Path | None,
    rerank_settings: RerankSettings,
    decode_settings: DecodeSettings,
    thorough: ThoroughSettings | None = None,
) -> None:
    """Rerank every document of a file of scores, and write `predictions.parquet`.

    `model_folder` holds the fitted reranker. Imported scores have none, and are reranked with the
    default weights and no judge. With `thorough`, each document is also ordered in thorough mode.
    A fitted reranker's description is written too.
    """
    overrides = rerank_settings.model_dump(include={"language_model", "max_tokens"})
    if model_folder:
        reranker = load_reranker(model_folder, overrides, rerank_settings.precision)
        description = describe_reranker(model_folder, overrides)
        DESCRIPTION_FORMAT.write_json(out / DESCRIPTION_FILE, description)
    else:
        model = load_language_model(rerank_settings.language_model, rerank_settings.precision)
        reranker = Reranker(model, RerankerConfig(**overrides))
    rereader = None
    if thorough:
        fitted = read_card(model_folder).get("thorough") if model_folder else None
        thorough_config = ThoroughConfig(**fitted) if fitted else thorough.unfitted_config()
        rereader = Rereader.load(thorough_config, rerank_settings.precision)
    sentences_by_id = {
        document.id: document.sentences for document in read_documents(documents_file)
    }

    def rerank_document(document: DocumentScores) -> list[dict[str, Any]]:
        units = [sentences_by_id[document.id][i] for i in document.positions]
        return list(reranked_rows(document, units, reranker, rereader, decode_settings))

    results = map_documents(rerank_document, read_scores(scores_file), reranker, rereader)
    rows = []
    for document_rows in track_progress(results, "Reranking", len(sentences_by_id), "documents"):
        rows += document_rows
    pq.write_table(pa.Table.from_pylist(rows, SCHEMA), out / "predictions.parquet")


def reranked_rows(
    document: DocumentScores,
    units: list[str],
    reranker: Reranker,
    rereader: Rereader | None,
    settings: DecodeSettings,
) -> Iterator[dict[str, Any]]:
    """Rerank a document, and yield a row of predictions for each numbering and decoder.

    `units` are its sentences, numbered as in its scores. Each numbering gets a search of its own,
    and the language model's features are reused only for identical token sequences.
    """
    problem, document_columns, rng = build_problem(document, settings)
    feature_cache: FeatureCache = {}
    confidences: dict[str, float | None] = {}
    for indexing, shuffle, permutation in numberings(document.positions, settings.shuffles, rng):
        permuted = problem.renumbered(permutation)
        permuted_units = [units[i] for i in permutation]
        scorer_terms = joint_terms(permuted.p, permuted.precedence_weight, **permuted.terms)
        terms = reranker.add_link_scores(permuted_units, scorer_terms, feature_cache)
        arguments = (permuted_units, terms, settings.time_limit, feature_cache)
        shortlists = {RERANKED: reranker.shortlist(*arguments)}
        if rereader:
            shortlists[THOROUGH] = rereader.shortlist(reranker, *arguments)
        for decoder, shortlist in shortlists.items():
            result = shortlist.choose_order(reranker.settings)
            if problem.terms and decoder not in confidences:
                confidence = shortlist.confidence(terms, reranker.settings)
                confidences[decoder] = confidence.probabilities[0] if confidence else None
            gold_positions = document.positions[permutation]
            row = prediction_columns(decoder, indexing, shuffle, result, gold_positions)
            row["confidence"] = confidences.get(decoder)
            yield document_columns | row
