"""The files and the description of one scorer's results on one dataset."""

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from sentorder.models.card import CARD
from sentorder.reranking.description import DESCRIPTION_FILE, DESCRIPTION_FORMAT
from sentorder.scoring.scorers import SCORERS


@dataclass
class ScorerResults:
    """The results of a trained scorer, or a user's imported scores or predictions."""

    label: str
    predictions: Path
    scores: Path | None = None  # imported predictions have none
    kind: str = ""  # a key of SCORERS, if the scorer was trained
    card_file: Path | None = None
    model_of: str | None = None  # the dataset that it was trained on, if that is another one
    seeds: dict[int, Path] = field(default_factory=dict)  # the predictions of each listed seed
    note: str = ""  # a user's description of imported results
    experiment: str = ""  # the experiment that made the results, if that is another one
    reranked: Path | None = None  # the folder of the reranked orders

    @cached_property
    def card(self) -> dict[str, Any]:
        """The model card, which is empty for imported results."""
        return CARD.read_json(self.card_file) if self.card_file else {}

    @cached_property
    def reranker(self) -> dict[str, Any]:
        """The description of the fitted reranker, which is empty if there is none."""
        if not self.reranked:
            return {}
        return DESCRIPTION_FORMAT.read_json(self.reranked / DESCRIPTION_FILE)

    @property
    def is_bertsp(self) -> bool:
        """Whether this is the paper's kind of scorer. Imported results count as that."""
        return not self.kind or SCORERS[self.kind].is_bertsp

    @property
    def encoder(self) -> str:
        """The name of the pretrained encoder, without its revision, or "" if there is none."""
        return (self.card.get("settings", {}).get("encoder") or "").partition("@")[0]

    @property
    def model_name(self) -> str:
        """The encoder's name without its owner, or else the label."""
        return self.encoder.rpartition("/")[2] or self.label

    @property
    def description(self) -> str:
        """Sentences that say what the model was trained from and on, or else the user's note."""
        sentences = [f"{self.label}: {self.describe_training() if self.card else self.note}"]
        if self.experiment:
            sentences.append(f"Its results are those of the experiment {self.experiment}.")
        if self.seeds:
            seeds = ", ".join(map(str, self.seeds))
            sentences.append(f"Seeds {seeds}. Unless stated otherwise, results are for the first.")
        return " ".join(sentences)

    def describe_training(self) -> str:
        """Return a sentence with the encoder and the amount of training data."""
        data = self.card["data"]
        description = f"trained on {data['train_documents']:,} documents"
        if self.encoder:
            description = f"{self.encoder}, {description}"
        if self.model_of:
            description += f" of {self.model_of}"
        if "train_pairs" in data:
            description += f" ({data['train_pairs']:,} pairs)"
        if max_steps := self.card["settings"].get("max_steps"):
            description += f" for at most {max_steps:,} steps"
        if "start" in self.card:
            description += ", starting from a model of another dataset"
        return f"{description}."
