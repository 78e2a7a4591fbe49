"""The train stage of summaries: fit selection scores on train, and tune transitions on dev."""

import logging
from dataclasses import replace
from pathlib import Path
from statistics import fmean

import numpy as np
from sklearn.linear_model import Ridge

from sentorder.corpora.sources import Source, read_sources
from sentorder.decoding.select import select
from sentorder.generation.graphs import TextGraph
from sentorder.generation.rouge import rouge
from sentorder.generation.settings import SummaryGraphSettings
from sentorder.generation.summaries.centrality import SentencePool
from sentorder.generation.summaries.model import SummaryModel
from sentorder.scoring.loading import load_scorer

TRANSITION_WEIGHT_GRID = (0.1, 0.3, 1.0, 3.0)

log = logging.getLogger(__name__)


def train(out: Path, splits: Path, ordering_model: Path, settings: SummaryGraphSettings) -> None:
    """Fit a summary model on the clusters in the folder `splits`, and save it to `out`.

    A cluster is a set of texts that are summarized together. The selection scores are fitted on
    train, and the transition weight is chosen on dev.
    """
    train_clusters = read_sources(splits / "train.parquet")
    dev_clusters = read_sources(splits / "dev.parquet")
    coefficients = fit_coefficients(train_clusters)
    model = SummaryModel(coefficients, transition_weight=1.0, **settings.model_dump())
    scorer = load_scorer(ordering_model)
    graphs = [
        model.graph(SentencePool.from_prose(cluster.texts), scorer) for cluster in dev_clusters
    ]
    dev_rouge = {}
    for weight in TRANSITION_WEIGHT_GRID:
        dev_rouge[weight] = fmean(
            decoded_summary_rouge(graph, cluster, weight, model.length)
            for graph, cluster in zip(graphs, dev_clusters, strict=True)
        )
    best_weight = max(dev_rouge, key=dev_rouge.__getitem__)
    log.info("Mean of ROUGE-1 and ROUGE-L on dev, by transition weight: %s", dev_rouge)
    card = {
        "train": len(train_clusters),
        "dev": len(dev_clusters),
        "dev_rouge": dev_rouge[best_weight],
    }
    replace(model, transition_weight=best_weight).save(out, card)


def summary_rouge(text: str, cluster: Source) -> float:
    """Return the mean of ROUGE-1 and ROUGE-L against a cluster's reference summaries."""
    scores = rouge(text, cluster.references)
    return (scores["rouge_1"] + scores["rouge_l"]) / 2


def fit_coefficients(clusters: list[Source]) -> list[float]:
    """Fit a ridge regression from a sentence's features to its ROUGE, standardized per cluster.

    Return its coefficients. Each sentence is appended to the lead sentences of the first three
    documents before it is scored, because on its own a longer sentence would always score higher.
    """
    features = []
    targets = []
    for cluster in clusters:
        pool = SentencePool.from_prose(cluster.texts)
        lead_text = " ".join(document[0] for document in pool.documents[:3])
        scores = np.array(
            [summary_rouge(f"{lead_text} {sentence}", cluster) for sentence in pool.sentences]
        )
        cluster_features = pool.features()
        features.append(cluster_features - cluster_features.mean(axis=0))
        targets.append((scores - scores.mean()) / (scores.std() or 1))
    regression = Ridge(0.1).fit(np.concatenate(features), np.concatenate(targets))
    return regression.coef_.tolist()


def decoded_summary_rouge(
    graph: TextGraph, cluster: Source, transition_weight: float, length: int
) -> float:
    """Return the `summary_rouge` of the graph's best path under this transition weight."""
    weights = graph.weights | {"transition": transition_weight * graph.transition}
    result = select(k=min(length, graph.max_length), **weights)
    return summary_rouge(graph.path_text(result.order), cluster)
