"""The train stage of summaries: centralities are weighed on train, and transitions on dev."""

import logging
from dataclasses import replace
from pathlib import Path
from statistics import fmean

import numpy as np
from sklearn.linear_model import Ridge

from sentorder.corpora.records import Source, read_sources
from sentorder.decoding.select import select
from sentorder.generation.graphs import TextGraph
from sentorder.generation.rouge import rouge
from sentorder.generation.settings import SummaryGraphs
from sentorder.generation.summaries.centrality import Sentences
from sentorder.generation.summaries.model import SummaryModel
from sentorder.scoring.loading import load_scorer

TRANSITION_WEIGHTS = (0.1, 0.3, 1.0, 3.0)

log = logging.getLogger(__name__)


def train(out: Path, splits: Path, ordering_model: Path, settings: SummaryGraphs) -> None:
    clusters, dev = (read_sources(splits / f"{split}.parquet") for split in ("train", "dev"))
    model = SummaryModel(fit_coefficients(clusters), 1.0, **settings.model_dump())
    loaded = load_scorer(ordering_model)
    graphs = [model.graph(Sentences.of_prose(cluster.texts), loaded) for cluster in dev]
    quality = {
        weight: fmean(
            summary_quality(graph, cluster, weight, model.length)
            for graph, cluster in zip(graphs, dev, strict=True)
        )
        for weight in TRANSITION_WEIGHTS
    }
    weight = max(quality, key=quality.__getitem__)
    log.info("Mean of ROUGE-1 and ROUGE-L on dev, by the transitions' weight: %s", quality)
    card = {"train": len(clusters), "dev": len(dev), "dev_rouge": quality[weight]}
    replace(model, transition_weight=weight).save(out, card)


def overlap(text: str, cluster: Source) -> float:
    scores = rouge(text, cluster.references)
    return (scores["rouge_1"] + scores["rouge_l"]) / 2


def fit_coefficients(clusters: list[Source]) -> list[float]:
    """Regress each sentence's worth on its features, in standard deviations within its cluster.

    A sentence is measured beside the lead, since alone a longer one would always look better.
    """
    features, targets = [], []
    for cluster in clusters:
        sentences = Sentences.of_prose(cluster.texts)
        lead = " ".join(document[0] for document in sentences.documents[:3])
        worth = np.array([overlap(f"{lead} {text}", cluster) for text in sentences.texts])
        rows = sentences.features()
        features.append(rows - rows.mean(axis=0))
        targets.append((worth - worth.mean()) / (worth.std() or 1))
    return Ridge(0.1).fit(np.concatenate(features), np.concatenate(targets)).coef_.tolist()


def summary_quality(graph: TextGraph, cluster: Source, weight: float, length: int) -> float:
    weights = graph.weights | {"transition": weight * graph.transition}
    return overlap(graph.text(select(k=min(length, graph.longest), **weights).order), cluster)
