"""What the ordering report knows of an experiment."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from sentorder.corpora.documents import COUNTS, read_documents
from sentorder.evaluation.metrics import METRICS, pooled
from sentorder.evaluation.numbering import numbering_effects
from sentorder.evaluation.predictions import GIVEN, read_predictions
from sentorder.evaluation.settings import DecodeSettings, ReportSettings
from sentorder.evaluation.summary import Outcomes, System
from sentorder.models.card import CARD
from sentorder.report.names import decoder_name, scorer_name
from sentorder.report.published import EPOCHS, SIZES
from sentorder.scoring.scorers import SCORERS


@dataclass
class OrderingRun:
    name: str
    note: str
    published_as: str | None
    model_of: str | None
    counts_file: Path
    models: dict[str, Path]  # each scorer's card
    scores: dict[str, Path]
    predictions: dict[str, Path]
    seeds: dict[int, dict[str, Path]]  # the predictions of each, if `train.seeds` lists any
    settings: ReportSettings
    own: dict[str, str] = field(default_factory=dict)  # what each of a user's results is
    split: str = "test"
    split_file: Path | None = None  # shipped scores come without their text
    reranking: dict[str, Path] = field(default_factory=dict)  # the models with a fitted reranker
    language_model: str = ""  # that reranked, whichever they were fitted for
    mending: Path | None = None
    label: str = ""
    own_labels: dict[str, str] = field(default_factory=dict)
    exact_up_to: int = DecodeSettings().exact_up_to
    sampled: int | None = None  # the documents after these were chosen for their length
    tests: dict[tuple, dict[str, dict]] = field(default_factory=dict, init=False, repr=False)

    @property
    def title(self) -> str:
        return self.label or self.name

    @property
    def lead(self) -> str:
        """The scorer that stands for all, where there is room for one."""
        return next(iter(self.predictions))

    @property
    def follows_paper(self) -> bool:
        """Whether the lead is the paper's kind of model, as a user's own scores are taken to be."""
        return self.lead not in SCORERS or SCORERS[self.lead].is_papers

    @property
    def ours(self) -> str:
        """The scorer of the headline: the last trained one, since the paper's comes first."""
        return next(reversed(self.models), self.lead)

    @property
    def paper_scorer(self) -> str | None:
        """The scorer that the paper's figures stand beside."""
        comparable = self.published_as and self.split == "test" and self.scores
        return self.lead if comparable and self.follows_paper else None

    @property
    def training_percent(self) -> float | None:
        """The pairs that the kept checkpoint of the paper's scorer saw, as a share of the paper's.

        The paper counts only documents, so each is taken to have as many pairs as ours.
        """
        card = self.cards.get(self.paper_scorer or "", {})
        if not self.published_as or "available_pairs" not in card.get("data", ()):
            return None
        data, settings = card["data"], card["settings"]
        in_steps = card["metrics"]["step"] * settings["batch_size"]
        seen = min(in_steps, settings["epochs"] * data["train_pairs"])
        pairs_a_document = data["available_pairs"] / data["train_documents"]
        return 100 * seen / (EPOCHS * pairs_a_document * SIZES[self.published_as]["train"])

    def best_of(self, scorer: str) -> System:
        """Return the system that a scorer is meant for. No result has a say in that."""
        systems = [s for s in self.outcomes.fractions if s.scorer == scorer and s.is_fair]
        return max(systems, key=lambda s: (s.decoder == "joint", s.decoder == "lop"))

    def system_name(self, system: System) -> str:
        scorer = self.own_labels.get(system.scorer) or scorer_name(system.scorer)
        return scorer if system.decoder == GIVEN else f"{scorer}: {decoder_name(system.decoder)}"

    def model_name(self, scorer: str) -> str:
        if encoder := self.cards.get(scorer, {}).get("settings", {}).get("encoder"):
            return encoder.partition("@")[0].rpartition("/")[2]
        return self.own_labels.get(scorer, scorer)

    def members(self, subset: str) -> np.ndarray:
        return self.outcomes.subsets(self.lead)[subset]

    def rows(self, scorer: str) -> pd.DataFrame:
        """Return a scorer's predictions, without the documents that were added for their length."""
        rows = self.outcomes.predictions[scorer]
        return rows[rows["id"].isin(self.outcomes.documents[scorer]["id"][self.members("all")])]

    def measured(self, system: System) -> dict[str, Any]:
        rows = self.summary.query("subset == 'all'").set_index(list(System._fields), drop=False)
        return rows.loc[system].to_dict()

    def over_seeds(self, system: System, subset: str) -> dict[str, list[float]]:
        """Return each metric under each seed, each of which has its own cycles."""
        each = [o for o in (self.outcomes, *self.further_seeds) if system in o.fractions]
        chosen = (o.fractions[system][o.subsets(self.lead)[subset]] for o in each)
        figures = np.array([pooled(documents) for documents in chosen if len(documents)])
        return dict(zip(METRICS, figures.T.tolist(), strict=True))

    def test(self, system: System, baseline: System, subset: str) -> dict[str, dict[str, Any]]:
        """Return the paired test of each metric, or none if there is nothing to compare."""
        key = system, baseline, subset
        are_run = {system, baseline} <= self.outcomes.fractions.keys()
        if key not in self.tests and are_run and self.members(subset).any():
            self.tests[key] = {t["metric"]: t for t in self.outcomes.compare(*key, METRICS)}
        return self.tests.get(key, {})

    @cached_property
    def further_seeds(self) -> list[Outcomes]:
        seeds = list(self.seeds.values())[1:]
        rows = ({s: read_predictions(path) for s, path in paths.items()} for paths in seeds)
        return [Outcomes(each, self.settings, self.sampled) for each in rows]

    @cached_property
    def texts(self) -> dict[str, Sequence[str]]:
        documents = read_documents(self.split_file) if self.split_file else []
        return {document.id: document.sentences for document in documents}

    @cached_property
    def counts(self) -> dict[str, dict[str, int]]:
        return COUNTS.read_json(self.counts_file)["splits"]

    @cached_property
    def cards(self) -> dict[str, dict[str, Any]]:
        return {scorer: CARD.read_json(path) for scorer, path in self.models.items()}

    @cached_property
    def outcomes(self) -> Outcomes:
        rows = {scorer: read_predictions(path) for scorer, path in self.predictions.items()}
        # Finished predictions have no graph, so they share the subsets of the first scorer.
        cyclic = rows[self.lead].drop_duplicates("id")["cyclic"].to_numpy()
        given = {s: rows[s].assign(cyclic=cyclic) for s in rows if s not in self.scores}
        return Outcomes(rows | given, self.settings, self.sampled)

    @cached_property
    def numbering(self) -> dict[tuple[str, str], dict[str, Any]]:
        return {
            (scorer, effect["decoder"]): effect
            for scorer in self.scores
            for effect in numbering_effects(self.rows(scorer))
        }

    @cached_property
    def summary(self) -> pd.DataFrame:
        return pd.DataFrame({"dataset": self.name} | row for row in self.outcomes.summary())

    @property
    def description(self) -> str:
        models = "; ".join(f"{scorer} is {described(card)}" for scorer, card in self.cards.items())
        source = f", trained on {self.model_of}" if self.model_of else ""
        seeds = ", ".join(map(str, self.seeds))
        parts = [
            f"{self.label} ({self.name}): {self.note}"
            if self.label
            else f"{self.name}: {self.note}",
            "These are dev documents, not test." if self.split == "dev" else "",
            f"Scorers{source}: {models}." if models else "",
            *(f"{name}: {note}" for name, note in self.own.items()),
            f"Seeds {seeds}; the first, unless a spread is shown." if seeds else "",
            f"Beyond a sample of {self.sampled:,}, only long documents were tested, and they count "
            "only as such."
            if self.sampled and self.sampled < self.counts["test"]["documents"]
            else "",
        ]
        return " ".join(" ".join(parts).split())


def described(card: dict[str, Any]) -> str:
    data = card["data"]
    model = (card["settings"].get("encoder") or "trained").partition("@")[0]
    pairs = f" and {data['train_pairs']:,} pairs" if "train_pairs" in data else ""
    start = ", from a model of another dataset" if "start" in card else ""
    return f"{model} on {data['train_documents']:,} documents{pairs}{start}"
