"""A summary of documents that have none."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from sentorder.generation.summaries.composing import TIME_LIMIT as TIME_LIMIT
from sentorder.generation.summaries.composing import best_path, graph_of
from sentorder.generation.summaries.model import SummaryModel
from sentorder.reranking.reranker import Reranker

# Centrality alone, with no fitted taste for length or voice.
UNTRAINED = SummaryModel(
    coefficients=[5.0, 5.0, 0.0, 0.0, 0.0],
    transition_weight=0.3,
    length=4,
    max_vertices=16,
    duplicate_similarity=0.4,
)
CANDIDATES_A_SENTENCE = 6


class Summary(NamedTuple):
    sentences: list[str]
    optimal: bool
    truncated: bool  # the ordering model read some candidate only in part


def write_summary(
    documents: Sequence[Sequence[str]],
    model: SummaryModel,
    scorer: Any,
    length: int | None,
    reranker: Reranker | None = None,
) -> Summary:
    length = length or model.length
    vertices = max(model.max_vertices or 0, CANDIDATES_A_SENTENCE * length)
    model = replace(model, length=length, max_vertices=vertices)
    graph = graph_of(documents, model, scorer)
    result = best_path(graph, length, reranker)
    chosen = [graph.units[unit] for unit in result.order]
    return Summary(chosen, result.optimal, bool(scorer.truncated(graph.units)))
