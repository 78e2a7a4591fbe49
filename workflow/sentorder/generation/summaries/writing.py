"""A summary of documents that have none."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from sentorder.generation.summaries.composing import best_path, graph_of
from sentorder.generation.summaries.model import SummaryModel
from sentorder.reranking.reranker import Reranker
from sentorder.scoring.scorers import Scorer

CANDIDATES_A_SENTENCE = 6


class Summary(NamedTuple):
    sentences: list[str]
    optimal: bool
    truncated: bool  # the ordering model read some candidate only in part


def write_summary(
    documents: Sequence[Sequence[str]],
    model: SummaryModel,
    scorer: Scorer,
    length: int | None,
    reranker: Reranker | None = None,
    is_one_text: bool = False,
) -> Summary:
    """Choose and order sentences. Those of one document, or of `is_one_text`, keep its order."""
    length = length or model.length
    vertices = max(model.max_vertices or 0, CANDIDATES_A_SENTENCE * length)
    model = replace(model, length=length, max_vertices=vertices)
    graph, earlier = graph_of(documents, model, scorer, is_one_text)
    result = best_path(graph, earlier, length, reranker)
    chosen = [graph.units[unit] for unit in result.order]
    return Summary(chosen, result.optimal, bool(scorer.truncated(graph.units)))
