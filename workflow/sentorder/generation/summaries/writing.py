"""A summary of documents that have none."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from sentorder.decoding.select import select
from sentorder.generation.summaries.centrality import Sentences
from sentorder.generation.summaries.model import SummaryModel

# Centrality alone: weights fitted on reviews would punish the first person in any text.
UNTRAINED = SummaryModel(
    coefficients=[5.0, 5.0, 0.0, 0.0, 0.0],
    transition_weight=0.3,
    length=4,
    max_vertices=16,
    duplicate_similarity=0.4,
)
CANDIDATES_A_SENTENCE = 4
TIME_LIMIT = 10.0


class Summary(NamedTuple):
    sentences: list[str]
    optimal: bool
    truncated: bool  # the ordering model read some candidate only in part


def write_summary(
    documents: Sequence[Sequence[str]], model: SummaryModel, scorer: Any, length: int | None
) -> Summary:
    length = length or model.length
    model = replace(
        model, max_vertices=max(model.max_vertices or 0, CANDIDATES_A_SENTENCE * length)
    )
    sentences = Sentences(documents)
    if len(sentences.documents) == 1:
        # Centrality is measured against the other documents, so each sentence stands for one.
        sentences = Sentences([[text] for text in sentences.texts])
    graph = model.graph(sentences, scorer)
    result = select(k=min(length, graph.longest), time_limit=TIME_LIMIT, **graph.weights)
    chosen = [graph.units[unit] for unit in result.order]
    return Summary(chosen, result.optimal, bool(scorer.truncated(graph.units)))
