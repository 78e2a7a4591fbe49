"""The table of scorers, and the interface that they implement.

A scorer's module must define:

    class Settings(Training)                      its section under `train` in params.yaml
    def train(job: TrainingJob) -> dict           writes `job.out`; returns entries for the card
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
Terms = dict[str, np.ndarray]  # one document's score arrays, such as `precedence`, by name


class Kind(NamedTuple):
    """An entry in the table of scorers."""

    module: str
    label: str  # its name in reports
    # The BerTSP paper's scorer gives only precedence, and tables use the paper's row names for it.
    is_bertsp: bool = False
    is_calibrated: bool = False  # its card has a `calibration`, so `check` and `insert` can use it


SCORERS = {
    "pair": Kind("sentorder.scoring.pair", "Pair scorer", is_bertsp=True),
    "set": Kind("sentorder.scoring.set", "Set scorer", is_calibrated=True),
}


@dataclass(frozen=True)
class TrainingJob:
    """The argument of a scorer's `train` function."""

    out: Path  # the model folder to write; its subfolder `resume/` survives an interruption
    train: Documents  # each in its gold order
    dev: Documents
    settings: Any  # an instance of the scorer's `Settings`
    encoder: str = ""  # `settings.encoder`, resolved to a folder or to `name@commit`
    start: Path | None = None  # a trained model to continue from
    device: str = "auto"


class Scorer(ABC):
    """A model that gives the scores from which a document's order is decoded."""

    # If this is set, the orderer scores one document at a time. In low precision, the other
    # documents of a batch change a score slightly, and a CPU gains little from batching.
    is_more_accurate_unbatched = False

    @abstractmethod
    def score(self, documents: Documents) -> list[Terms]:
        """Return each document's terms.

        `precedence[i, j]` is the log odds that sentence i comes before sentence j. The optional
        terms are `adjacency`, `first`, `last` and `precedence_weight`, as in `decode`.
        """

    def truncated(self, document: Sequence[str]) -> list[int]:
        """Return the indices of the sentences that are too long for the model to read whole.

        By default there are none.
        """
        return []
