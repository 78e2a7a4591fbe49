"""The table of scorers, and what a scorer's module must define.

    class Settings(Training)                           its section under `train` in params.yaml
    def train(job: TrainingJob) -> dict                writes `job.out`; returns facts for the card
    def load(folder, precision, device) -> Scorer

Every run imports the module to read its settings, so import torch inside the two functions.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

Documents = Sequence[Sequence[str]]
Terms = dict[str, np.ndarray]


class Kind(NamedTuple):
    module: str
    label: str
    is_papers: bool = False  # BerTSP's own: it scores only pairs, and gets the paper's row names
    is_calibrated: bool = False  # its card has a `calibration`, so `check` and `insert` can use it


SCORERS = {
    "pair": Kind("sentorder.scoring.pair", "Pair scorer", is_papers=True),
    "set": Kind("sentorder.scoring.set", "Set scorer", is_calibrated=True),
}


@dataclass(frozen=True)
class TrainingJob:
    out: Path  # its `resume/` outlives an interruption
    train: Documents  # each in its right order
    dev: Documents
    settings: Any
    encoder: str = ""  # that of the settings, as a folder or with its revision
    start: Path | None = None  # a model to go on from
    device: str = "auto"


class Scorer(ABC):
    # In low precision the other documents of a batch move a score, and a CPU can do without them.
    is_truer_alone = False

    @abstractmethod
    def score(self, documents: Documents) -> list[Terms]:
        """Return each document's `precedence`, and any other terms of docs/architecture.md."""

    def truncated(self, document: Sequence[str]) -> list[int]:
        """Return the sentences that are read only in part."""
        return []
