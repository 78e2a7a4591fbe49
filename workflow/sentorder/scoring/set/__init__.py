"""The set scorer: precedence, adjacency, first and last scores from one pass over a document."""

from pathlib import Path
from typing import Any

from pydantic import Field, PositiveInt

from sentorder.models.settings import FineTuning
from sentorder.scoring.scorers import Scorer, TrainingJob
from sentorder.support.schema import Share


class Settings(FineTuning):
    batch_size: PositiveInt = 8
    max_documents: PositiveInt | None = None
    max_dev_documents: PositiveInt | None = None
    max_sentence_tokens: int = Field(64, ge=8)
    max_document_tokens: int = Field(1024, ge=16)
    token_dropout: Share = 0.0
    as_difference: bool = False


def train(job: TrainingJob) -> dict[str, Any]:
    from sentorder.scoring.set.training import fine_tune

    return fine_tune(job)


def load(folder: Path, precision: str = "auto", device: str = "auto") -> Scorer:
    from sentorder.models.int8.encoder import runs_in_8_bits
    from sentorder.scoring.set.difference import base_of

    if runs_in_8_bits(base_of(folder), precision, device):
        from sentorder.scoring.set.int8 import Int8SetScorer

        return Int8SetScorer(folder)
    from sentorder.scoring.set.scorer import SetScorer

    return SetScorer.load(folder, precision, device)
