"""What each encoder learns of the general mix from the same amount of arithmetic."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import torch
from transformers import AutoModel

from benchmarks.timing import MACHINE, timed
from sentorder.models.card import read_card
from sentorder.models.runtime import encoder_config
from sentorder.report.rendering.table import Table, frame
from sentorder.scoring.set import Settings
from sentorder.scoring.training import train_scorer

LEARNING_RATES = {
    "sentence-transformers/all-MiniLM-L6-v2": 2e-4,
    "sentence-transformers/all-MiniLM-L12-v2": 2e-4,
    "distilbert/distilbert-base-uncased": 1e-4,
    "sentence-transformers/all-mpnet-base-v2": 1e-4,
    "answerdotai/ModernBERT-base": 1e-4,
}
BUDGET = 1e10  # documents times weights outside the embeddings
DEV_DOCUMENTS = 140


def run(data: Path, out: Path) -> Iterator[Table]:
    rows = [trial(data.with_name("general"), *candidate) for candidate in LEARNING_RATES.items()]
    note = f"One seed. Accuracy is on the pairs of {DEV_DOCUMENTS} dev documents of the mix."
    yield Table("encoders", "Encoders, at equal cost", frame(rows), [note, MACHINE])


def trial(data: Path, encoder: str, learning_rate: float) -> dict:
    with torch.device("meta"):
        weights = AutoModel.from_config(encoder_config(encoder, None)).num_parameters(
            exclude_embeddings=True
        )
    settings = Settings(
        encoder=encoder,
        max_documents=round(BUDGET / weights),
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
    with tempfile.TemporaryDirectory() as folder:
        cost = timed(
            train_scorer, Path(folder), "set", data / "corpora/splits/mix", encoder, settings
        )
        metrics = read_card(Path(folder))["metrics"]
    return {
        "encoder": encoder,
        "million_weights": weights / 1e6,
        "documents": settings.max_documents,
        "cpu_seconds": round(cost.cpu_seconds),
        "dev_loss": metrics["dev_loss"],
        "dev_accuracy": metrics["dev_accuracy"],
    }
