"""What the ordering report knows of an experiment."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from sentorder.corpora.documents import COUNTS
from sentorder.evaluation.predictions import read_predictions
from sentorder.evaluation.summary import Outcomes
from sentorder.scoring.card import CARD, CARD_FILE
from sentorder.settings import Reporting


@dataclass
class OrderingRun:
    name: str
    note: str
    published_as: str | None
    model_of: str | None
    splits: Path
    models: dict[str, Path]  # by scorer, as are the next two
    scores: dict[str, Path]
    predictions: dict[str, Path]
    seeds: dict[int, dict[str, Path]]  # the predictions of each, if `train.seeds` lists any
    settings: Reporting

    @cached_property
    def counts(self) -> dict[str, dict[str, int]]:
        return COUNTS.read_json(self.splits / "counts.json")["splits"]

    @cached_property
    def cards(self) -> dict[str, dict[str, Any]]:
        return {scorer: CARD.read_json(path / CARD_FILE) for scorer, path in self.models.items()}

    @cached_property
    def outcomes(self) -> Outcomes:
        rows = {scorer: read_predictions(path) for scorer, path in self.predictions.items()}
        return Outcomes(rows, self.settings)

    @cached_property
    def summary(self) -> pd.DataFrame:
        return pd.DataFrame({"dataset": self.name} | row for row in self.outcomes.summary())

    @property
    def provenance(self) -> str:
        models = "; ".join(
            f"{scorer} is {card['settings']['encoder']} on {card['data']['train_documents']:,} "
            f"documents and {card['data']['train_pairs']:,} pairs"
            + (", from a model of another dataset" if "start" in card else "")
            for scorer, card in self.cards.items()
        )
        source = f", trained on {self.model_of}" if self.model_of else ""
        seed = (
            f" Seed {next(iter(self.seeds))}, except in the table of seeds." if self.seeds else ""
        )
        return " ".join(f"{self.name}: {self.note} Scorers{source}: {models}.{seed}".split())
