"""The summary model, which turns a set of documents into a selection graph of sentences."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np
from scipy.special import log_expit

from sentorder.corpora.documents import canonical_order
from sentorder.generation.graphs import TextGraph
from sentorder.generation.summaries.centrality import SentencePool
from sentorder.scoring.scorers import Scorer
from sentorder.support.storage import FileFormat

SUMMARY_MODEL = FileFormat("summary model", 1)
MODEL_FILE = "summaries.json"


@dataclass(frozen=True)
class SummaryModel:
    """A linear model of each sentence's selection score, with the settings of its graphs."""

    coefficients: list[float]  # one for each column of SentencePool.features
    transition_weight: float  # the weight of transition scores, where selection scores have 1
    length: int
    max_vertices: int | None
    duplicate_similarity: float

    def graph(self, pool: SentencePool, scorer: Scorer) -> TextGraph:
        """Return a graph of the top-scoring sentences, with transitions from the ordering model.

        The vertices are in a shuffled order. Near duplicates share a class, so a path takes one.
        """
        selection = pool.features() @ self.coefficients
        top = np.argsort(-selection, kind="stable")[: self.max_vertices]
        top = top[canonical_order([pool.sentences[i] for i in top])]
        units = [pool.sentences[i] for i in top]
        classes = pool.duplicate_classes(self.duplicate_similarity)[top]
        transition = self.transition_weight * precedence_log_probabilities(units, scorer)
        zeros = np.zeros(len(top))
        links = np.full(transition.shape, "")
        return TextGraph(
            units, classes, selection[top], transition, first=zeros, last=zeros, links=links
        )

    def save(self, folder: Path, card: dict[str, Any]) -> None:
        """Write the model and its model card to MODEL_FILE in a folder."""
        SUMMARY_MODEL.write_json(folder / MODEL_FILE, {"model": asdict(self), "card": card})

    @classmethod
    def load(cls, folder: Path) -> "SummaryModel":
        """Read the model that `save` wrote to a folder."""
        return cls(**SUMMARY_MODEL.read_json(folder / MODEL_FILE)["model"])


def precedence_log_probabilities(sentences: Sequence[str], scorer: Scorer) -> np.ndarray:
    """Return a matrix whose entry [i, j] is the log probability that sentence i comes before j."""
    logits = scorer.score([sentences])[0]["precedence"]
    return log_expit(logits.astype(float))
