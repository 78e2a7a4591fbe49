"""The pair scorer: a classifier that says whether one sentence comes anywhere before another."""

from pathlib import Path
from typing import Any, Literal

from pydantic import Field, PositiveInt

from sentorder.models.settings import FineTuning
from sentorder.scoring.scorers import Scorer, TrainingJob


class Settings(FineTuning):
    directions: Literal["both", "one"] = "both"
    max_pairs: PositiveInt | None = None
    max_dev_pairs: PositiveInt | None = None
    max_tokens: int = Field(105, ge=8)
    drop_above_tokens: PositiveInt | None = 100


def train(job: TrainingJob) -> dict[str, Any]:
    from sentorder.scoring.pair.training import fine_tune

    return fine_tune(job)


def load(folder: Path, precision: str = "auto", device: str = "auto") -> Scorer:
    from sentorder.models.int8.encoder import runs_in_8_bits

    if runs_in_8_bits(folder, precision, device):
        from sentorder.scoring.pair.int8 import Int8PairScorer

        return Int8PairScorer(folder)
    from sentorder.scoring.pair.scorer import PairScorer

    return PairScorer.load(folder, precision, device)
