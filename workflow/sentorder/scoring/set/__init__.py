"""The set scorer: precedence, adjacency, first and last scores from one pass over a document."""

from pathlib import Path
from typing import Any

from pydantic import Field, PositiveInt

from sentorder.models.settings import FineTuning
from sentorder.scoring.scorers import Scorer, TrainingJob
from sentorder.support.schema import Share


class Settings(FineTuning):
    """The training settings of the set scorer."""

    batch_size: PositiveInt = 8  # in documents
    max_documents: PositiveInt | None = None
    max_dev_documents: PositiveInt | None = None
    max_sentence_tokens: int = Field(64, ge=8)
    max_document_tokens: int = Field(1024, ge=16)
    token_dropout: Share = 0.0  # the probability that a token is left out in training
    as_difference: bool = False  # store only the delta from the pretrained encoder's weights


def train(job: TrainingJob) -> dict[str, Any]:
    """Fine-tune a set scorer into `job.out`, and return the entries for its card."""
    from sentorder.scoring.set.training import fine_tune

    return fine_tune(job)


def load(folder: Path, precision: str = "auto", device: str = "auto") -> Scorer:
    """Load a set scorer: in int8 where that is possible, and otherwise in torch."""
    from sentorder.models.int8.encoder import should_run_in_int8
    from sentorder.scoring.set.delta import base_encoder_folder

    if should_run_in_int8(base_encoder_folder(folder), precision, device):
        from sentorder.scoring.set.int8 import Int8SetScorer

        return Int8SetScorer(folder)
    from sentorder.scoring.set.scorer import SetScorer

    return SetScorer.load(folder, precision, device)
