"""The pair scorer: a classifier that says whether one sentence comes anywhere before another."""

from pathlib import Path
from typing import Any, Literal

from pydantic import Field, PositiveInt

from sentorder.models.settings import FineTuning
from sentorder.scoring.scorers import Scorer, TrainingJob


class Settings(FineTuning):
    """The training settings of the pair scorer."""

    directions: Literal["both", "one"] = "both"  # `one` trains on each pair in a random direction
    max_pairs: PositiveInt | None = None
    max_dev_pairs: PositiveInt | None = None
    max_tokens: int = Field(105, ge=8)  # a longer pair is truncated
    drop_above_tokens: PositiveInt | None = 100  # a longer pair is left out of training


def train(job: TrainingJob) -> dict[str, Any]:
    """Fine-tune a pair scorer into `job.out`, and return the entries for its card."""
    from sentorder.scoring.pair.training import fine_tune

    return fine_tune(job)


def load(folder: Path, precision: str = "auto", device: str = "auto") -> Scorer:
    """Load a pair scorer: in int8 where that is possible, and otherwise in torch."""
    from sentorder.models.int8.encoder import should_run_in_int8

    if should_run_in_int8(folder, precision, device):
        from sentorder.scoring.pair.int8 import Int8PairScorer

        return Int8PairScorer(folder)
    from sentorder.scoring.pair.scorer import PairScorer

    return PairScorer.load(folder, precision, device)
