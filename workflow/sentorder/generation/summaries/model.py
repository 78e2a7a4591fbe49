"""The summary model: it turns a set of documents into a graph of sentences."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np
from scipy.special import log_expit

from sentorder.corpora.documents import canonical_order
from sentorder.generation.graphs import TextGraph
from sentorder.generation.summaries.centrality import Sentences
from sentorder.scoring.scorers import Scorer
from sentorder.support.storage import FileFormat

SUMMARY_MODEL = FileFormat("summary model", 1)
MODEL_FILE = "summaries.json"


@dataclass(frozen=True)
class SummaryModel:
    coefficients: list[float]
    transition_weight: float
    length: int
    max_vertices: int | None
    duplicate_similarity: float

    def graph(self, sentences: Sentences, scorer: Scorer) -> TextGraph:
        """Keep the most central sentences, and let the ordering model score their pairs."""
        selection = sentences.features() @ self.coefficients
        top = np.argsort(-selection, kind="stable")[: self.max_vertices]
        top = top[canonical_order([sentences.texts[i] for i in top])]
        units, ends = [sentences.texts[i] for i in top], np.zeros(len(top))
        classes = sentences.classes(self.duplicate_similarity)[top]
        transition = self.transition_weight * transitions(units, scorer)
        links = np.full(transition.shape, "")
        return TextGraph(units, classes, selection[top], transition, ends, ends, links)

    def save(self, folder: Path, card: dict[str, Any]) -> None:
        SUMMARY_MODEL.write_json(folder / MODEL_FILE, {"model": asdict(self), "card": card})

    @classmethod
    def load(cls, folder: Path) -> "SummaryModel":
        return cls(**SUMMARY_MODEL.read_json(folder / MODEL_FILE)["model"])


def transitions(sentences: Sequence[str], scorer: Scorer) -> np.ndarray:
    """Return the log probability that each sentence comes before each other."""
    return log_expit(scorer.score([sentences])[0]["precedence"].astype(float))
