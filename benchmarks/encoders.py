"""How well each encoder learns the general experiment's mix from the same amount of compute."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import torch
from transformers import AutoModel

from benchmarks.timing import timed
from sentorder.models.card import read_card
from sentorder.models.runtime import load_encoder_config
from sentorder.report.rendering.table import Table, make_frame
from sentorder.scoring.set import Settings
from sentorder.scoring.training import train_scorer

LEARNING_RATES = {
    "sentence-transformers/all-MiniLM-L6-v2": 2e-4,
    "sentence-transformers/all-MiniLM-L12-v2": 2e-4,
    "distilbert/distilbert-base-uncased": 1e-4,
    "sentence-transformers/all-mpnet-base-v2": 1e-4,
    "answerdotai/ModernBERT-base": 1e-4,
}
COMPUTE_BUDGET = 1e10  # training documents times non-embedding parameters
DEV_DOCUMENTS = 140
NOTE = (
    "Each encoder is trained with one seed. dev_accuracy is measured on the sentence pairs of "
    f"{DEV_DOCUMENTS} dev documents of the general experiment's mix."
)


def run(data: Path, out: Path) -> Iterator[Table]:
    """Yield the table of each encoder's dev loss and accuracy after training."""
    general = data.with_name("general")
    rows = [train_within_budget(general, encoder, rate) for encoder, rate in LEARNING_RATES.items()]
    yield Table("encoders", "Encoders trained with equal compute", make_frame(rows), [NOTE])


def train_within_budget(data: Path, encoder: str, learning_rate: float) -> dict:
    """Train a set scorer on as many documents as the budget allows, and return its table row."""
    with torch.device("meta"):
        network = AutoModel.from_config(load_encoder_config(encoder, None))
        parameter_count = network.num_parameters(exclude_embeddings=True)
    settings = Settings(
        encoder=encoder,
        max_documents=round(COMPUTE_BUDGET / parameter_count),
        max_dev_documents=DEV_DOCUMENTS,
        train_word_vectors=False,
        epochs=1,
        batch_size=4,
        learning_rate=learning_rate,
        warmup_share=0.1,
        dropout=0.0,
        evaluations=1,
        checkpoint_steps=10**6,
    )
    splits = data / "corpora/splits/mix"
    with tempfile.TemporaryDirectory() as folder:
        call = timed(train_scorer, Path(folder), "set", splits, encoder, settings)
        metrics = read_card(Path(folder))["metrics"]
    return {
        "encoder": encoder,
        "million_weights": parameter_count / 1e6,
        "documents": settings.max_documents,
        "cpu_seconds": round(call.cpu_seconds),
        "dev_loss": metrics["dev_loss"],
        "dev_accuracy": metrics["dev_accuracy"],
    }
