"""The score stage of summaries: build a graph and baselines for each test cluster of documents.

A cluster is a set of texts that are summarized together, such as a product's reviews.
"""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from sentorder.corpora.documents import canonical_order
from sentorder.corpora.sources import Source, read_sources
from sentorder.decoding.best_order import best_order
from sentorder.generation.graphs import RESTORED_ORDERS, Case, write_cases
from sentorder.generation.rouge import rouge
from sentorder.generation.summaries.centrality import SentencePool
from sentorder.generation.summaries.model import SummaryModel, precedence_log_probabilities
from sentorder.scoring.loading import load_scorer
from sentorder.scoring.scorers import Scorer
from sentorder.text.sentences import split_sentences


def write_graphs(out: Path, clusters_file: Path, model_folder: Path, ordering_model: Path) -> None:
    """Write a test case for each cluster to `graphs.parquet`.

    Also write `restored.json`, with the order that the transition scores alone give to the
    shuffled sentences of each reference summary.
    """
    clusters = read_sources(clusters_file)
    model = SummaryModel.load(model_folder)
    scorer = load_scorer(ordering_model)
    cases = (build_case(cluster, model, scorer) for cluster in clusters)
    write_cases(out / "graphs.parquet", cases)
    references = [reference for cluster in clusters for reference in cluster.references]
    orders = [restore_order(split_sentences(reference), scorer) for reference in references]
    RESTORED_ORDERS.write_json(out / "restored.json", {"orders": orders})


def build_case(cluster: Source, model: SummaryModel, scorer: Scorer) -> Case:
    """Return a cluster's graph, with two baselines of lead sentences and an oracle summary."""
    pool = SentencePool.from_prose(cluster.texts)
    graph = model.graph(pool, scorer)
    # Without a period, a review's last words would run into the next sentence.
    units = [f"{unit}." if unit[-1].isalnum() else unit for unit in graph.units]
    graph = replace(graph, units=units)
    k = min(model.length, graph.max_length)
    lead_sentences = [document[0] for document in pool.documents]
    baselines = {
        "lead": " ".join(lead_sentences[: model.length]),
        "lead_of_each": " ".join(lead_sentences),
        "oracle": greedy_oracle(pool.sentences, cluster.references, k),
    }
    return Case(cluster.id, graph, k, k, cluster.references, baselines)


def greedy_oracle(sentences: Sequence[str], references: Sequence[str], k: int) -> str:
    """Return a summary of k sentences that is chosen by looking at the references.

    Each step inserts the sentence, at the position, that gives the highest ROUGE-L.
    """
    summary: list[int] = []
    for _ in range(k):
        extensions = {}
        for new in range(len(sentences)):
            if new in summary:
                continue
            for position in range(len(summary) + 1):
                extension = [*summary[:position], new, *summary[position:]]
                extensions[" ".join(sentences[i] for i in extension)] = extension
        best_text = max(extensions, key=lambda text: rouge(text, references)["rouge_l"])
        summary = extensions[best_text]
    return " ".join(sentences[i] for i in summary)


def restore_order(sentences: Sequence[str], scorer: Scorer) -> list[int]:
    """Shuffle sentences that are in the gold order, and reorder them by transition scores alone.

    Return their gold positions in the predicted order, so [0, 1, 2, ...] is a perfect result.
    """
    gold_positions = canonical_order(sentences)
    shuffled = [sentences[i] for i in gold_positions]
    order = best_order(adjacency=precedence_log_probabilities(shuffled, scorer)).order
    return [gold_positions[i] for i in order]
