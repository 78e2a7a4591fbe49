"""The train stage: train any scorer, and write its model card."""

from importlib import import_module
from pathlib import Path
from typing import Any

from sentorder.corpora.documents import read_documents
from sentorder.models.card import read_card, write_card
from sentorder.models.settings import Training
from sentorder.scoring.scorers import SCORERS, TrainingJob
from sentorder.support.errors import explain_out_of_memory
from sentorder.text.languages import detect_corpus_languages


@explain_out_of_memory()
def train_scorer(
    out: Path,
    scorer: str,
    splits: Path,
    encoder: str,
    settings: Training,
    start: Path | None = None,
    device: str = "auto",
) -> None:
    """Train a scorer on the train and dev files in `splits`, and write the model folder `out`.

    `scorer` is a key of `SCORERS`. `encoder` is `settings.encoder`, resolved to a folder or to
    `name@commit`. `start` is a trained model to continue from.
    """
    train = [document.sentences for document in read_documents(splits / "train.parquet")]
    dev = [document.sentences for document in read_documents(splits / "dev.parquet")]
    out.mkdir(parents=True, exist_ok=True)
    job = TrainingJob(out, train, dev, settings, encoder, start, device)
    card: dict[str, Any] = {"scorer": scorer, "settings": settings.model_dump()}
    card["encoder"] = settings.encoder if Path(encoder).is_dir() else encoder
    card |= import_module(SCORERS[scorer].module).train(job)
    card["data"] = {"train_documents": len(train)} | card.get("data", {})
    card["languages"] = detect_corpus_languages(train)
    if start:
        start_card = read_card(start)
        card["start"] = {key: start_card[key] for key in ("settings", "data")}
        card["languages"] = sorted({*card["languages"], *start_card.get("languages", ())})
    write_card(out, card)
