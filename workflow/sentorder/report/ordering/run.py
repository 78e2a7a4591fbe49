"""The results of one dataset of an ordering experiment, as the report reads them."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from sentorder.corpora.documents import COUNTS_FORMAT, read_documents
from sentorder.evaluation.metrics import METRICS, pool_fractions
from sentorder.evaluation.numbering import numbering_effects
from sentorder.evaluation.outcomes import Outcomes, System
from sentorder.evaluation.predictions import GIVEN, read_predictions
from sentorder.evaluation.settings import DecodeSettings, ReportSettings
from sentorder.models.card import CARD
from sentorder.report.names import decoder_name, scorer_name
from sentorder.report.published import EPOCHS, SIZES
from sentorder.scoring.scorers import SCORERS


@dataclass
class OrderingRun:
    """The files of one dataset, by scorer, and the statistics that are computed from them.

    A system is a scorer with a decoder and a numbering.
    """

    name: str
    note: str
    published_as: str | None
    model_of: str | None
    counts_file: Path
    models: dict[str, Path]  # the card of each trained scorer
    scores: dict[str, Path]
    predictions: dict[str, Path]
    seeds: dict[int, dict[str, Path]]  # the predictions of each seed, if `train.seeds` lists any
    settings: ReportSettings
    own: dict[str, str] = field(default_factory=dict)  # the note on each of a user's results
    split: str = "test"
    split_file: Path | None = None  # shipped scores come without their text
    reranking: dict[str, Path] = field(default_factory=dict)  # the models with a fitted reranker
    language_model: str = ""  # the one that reranked, which may not be the one in their cards
    mending: Path | None = None
    label: str = ""
    own_labels: dict[str, str] = field(default_factory=dict)
    exact_up_to: int = DecodeSettings().exact_up_to
    # The size of the random test sample, if extra long documents were appended to it.
    sampled: int | None = None
    test_cache: dict[tuple, dict[str, dict]] = field(default_factory=dict, init=False, repr=False)

    @property
    def title(self) -> str:
        """The display name of the dataset."""
        return self.label or self.name

    @property
    def first_scorer(self) -> str:
        """The scorer to show in a table that has room for only one."""
        return next(iter(self.predictions))

    @property
    def follows_paper(self) -> bool:
        """Whether the first scorer is the paper's kind of model. Imported scores count as that."""
        return self.first_scorer not in SCORERS or SCORERS[self.first_scorer].is_bertsp

    @property
    def headline_scorer(self) -> str:
        """The scorer of our own method: the last trained one, since the paper's comes first."""
        return next(reversed(self.models), self.first_scorer)

    @property
    def paper_scorer(self) -> str | None:
        """The first scorer if it can be compared with the paper's figures, or else None.

        That needs the paper's kind of scores, on the test split of a dataset with `published_as`.
        """
        is_comparable = self.published_as and self.split == "test" and self.scores
        return self.first_scorer if is_comparable and self.follows_paper else None

    @property
    def training_percent(self) -> float | None:
        """The training pairs that `paper_scorer` saw, as a percentage of the paper's.

        The paper counts only documents, so its documents are assumed to have as many pairs as ours.
        """
        card = self.cards.get(self.paper_scorer or "", {})
        if not self.published_as or "available_pairs" not in card.get("data", ()):
            return None
        data = card["data"]
        settings = card["settings"]
        pairs_in_steps = card["metrics"]["step"] * settings["batch_size"]
        pairs_seen = min(pairs_in_steps, settings["epochs"] * data["train_pairs"])
        pairs_per_document = data["available_pairs"] / data["train_documents"]
        return 100 * pairs_seen / (EPOCHS * pairs_per_document * SIZES[self.published_as]["train"])

    def has(self, system: System) -> bool:
        """Return whether a system was run."""
        return system in self.outcomes.fractions

    def default_system(self, scorer: str) -> System:
        """Return a scorer's main system: the one with `joint`, `lop` or else its first decoder.

        Its numbering is shuffled, or given for imported predictions.
        """
        systems = [s for s in self.outcomes.fractions if s.scorer == scorer and s.is_fair]
        return max(systems, key=lambda s: (s.decoder == "joint", s.decoder == "lop"))

    def scorer_label(self, scorer: str) -> str:
        """Return the display name of a scorer, or the label that a user gave it."""
        return self.own_labels.get(scorer) or scorer_name(scorer)

    def system_name(self, system: System) -> str:
        """Return the display name of a system, such as "Set scorer: Joint"."""
        scorer = self.scorer_label(system.scorer)
        return scorer if system.decoder == GIVEN else f"{scorer}: {decoder_name(system.decoder)}"

    def model_name(self, scorer: str) -> str:
        """Return the short name of a scorer's encoder, or the label of imported scores."""
        if encoder := self.cards.get(scorer, {}).get("settings", {}).get("encoder"):
            return encoder.partition("@")[0].rpartition("/")[2]
        return self.own_labels.get(scorer, scorer)

    def subset_mask(self, subset: str) -> np.ndarray:
        """Return a mask of the documents in a subset, such as "all", "cyclic" or "long"."""
        return self.outcomes.subsets(self.first_scorer)[subset]

    def sampled_predictions(self, scorer: str) -> pd.DataFrame:
        """Return a scorer's predictions, without the documents that were added for their length."""
        rows = self.outcomes.predictions[scorer]
        ids = self.outcomes.documents[scorer]["id"][self.subset_mask("all")]
        return rows[rows["id"].isin(ids)]

    def system_metrics(self, system: System) -> dict[str, Any]:
        """Return a system's metrics and their intervals, over all documents."""
        rows = self.summary.query("subset == 'all'").set_index(list(System._fields), drop=False)
        return rows.loc[system].to_dict()

    def metrics_by_seed(self, system: System, subset: str) -> dict[str, list[float]]:
        """Return each metric's values on a subset, one for each seed.

        Each seed has its own cyclic subset. A seed is skipped if its subset is empty, or if it
        lacks the system.
        """
        values = []
        for outcomes in (self.outcomes, *self.other_seeds):
            if system not in outcomes.fractions:
                continue
            documents = outcomes.fractions[system][outcomes.subsets(self.first_scorer)[subset]]
            if len(documents):
                values.append(pool_fractions(documents))
        return dict(zip(METRICS, np.array(values).T.tolist(), strict=True))

    def paired_tests(
        self, system: System, baseline: System, subset: str
    ) -> dict[str, dict[str, Any]]:
        """Return the paired test of each metric, or no tests if there is nothing to compare."""
        key = system, baseline, subset
        is_comparable = self.has(system) and self.has(baseline) and self.subset_mask(subset).any()
        if is_comparable and key not in self.test_cache:
            tests = self.outcomes.compare(system, baseline, subset, METRICS)
            self.test_cache[key] = {test["metric"]: test for test in tests}
        return self.test_cache.get(key, {})

    @cached_property
    def other_seeds(self) -> list[Outcomes]:
        """The outcomes of every seed but the first."""
        outcomes = []
        for paths in list(self.seeds.values())[1:]:
            rows = {scorer: read_predictions(path) for scorer, path in paths.items()}
            outcomes.append(Outcomes(rows, self.settings, self.sampled))
        return outcomes

    @cached_property
    def texts(self) -> dict[str, Sequence[str]]:
        """The sentences of each document, by id. It is empty if the corpus is not prepared."""
        documents = read_documents(self.split_file) if self.split_file else []
        return {document.id: document.sentences for document in documents}

    @cached_property
    def counts(self) -> dict[str, dict[str, int]]:
        """The number of documents that each split read, dropped and kept."""
        return COUNTS_FORMAT.read_json(self.counts_file)["splits"]

    @cached_property
    def cards(self) -> dict[str, dict[str, Any]]:
        """The model card of each trained scorer."""
        return {scorer: CARD.read_json(path) for scorer, path in self.models.items()}

    @cached_property
    def outcomes(self) -> Outcomes:
        """The per-document statistics of every system, for the first seed."""
        rows = {scorer: read_predictions(path) for scorer, path in self.predictions.items()}
        # Imported predictions have no graph, so they take the cyclic subset of the first scorer.
        cyclic = rows[self.first_scorer].drop_duplicates("id")["cyclic"].to_numpy()
        imported = {s: rows[s].assign(cyclic=cyclic) for s in rows if s not in self.scores}
        return Outcomes(rows | imported, self.settings, self.sampled)

    @cached_property
    def numbering(self) -> dict[tuple[str, str], dict[str, Any]]:
        """By scorer and decoder, the number of documents whose order depends on the numbering."""
        return {
            (scorer, effect["decoder"]): effect
            for scorer in self.scores
            for effect in numbering_effects(self.sampled_predictions(scorer))
        }

    @cached_property
    def summary(self) -> pd.DataFrame:
        """A row of metrics for each system and subset."""
        return pd.DataFrame({"dataset": self.name} | row for row in self.outcomes.summary())

    @property
    def description(self) -> str:
        """The note under each table that says which data and models made this dataset's rows."""
        name = f"{self.label} ({self.name})" if self.label else self.name
        parts = [f"{name}: {self.note}"]
        if self.split == "dev":
            parts.append("These are dev documents, not test.")
        for scorer, card in self.cards.items():
            parts.append(f"{scorer_name(scorer)}: {describe_model(card, self.model_of)}.")
        parts += [f"{self.scorer_label(scorer)}: {note}" for scorer, note in self.own.items()]
        if self.seeds:
            seeds = ", ".join(map(str, self.seeds))
            parts.append(f"Seeds {seeds}; figures without a spread are for the first.")
        if self.sampled and self.sampled < self.counts["test"]["documents"]:
            parts.append(
                f"The test set is a sample of {self.sampled:,}. Further long documents count only "
                "in the results on long documents."
            )
        return " ".join(" ".join(parts).split())


def describe_model(card: dict[str, Any], trained_on: str | None) -> str:
    """Say what a model was trained from and on. `trained_on` names another dataset, if any."""
    data = card["data"]
    encoder = (card["settings"].get("encoder") or "").partition("@")[0]
    description = f"trained on {data['train_documents']:,} documents"
    if encoder:
        description = f"{encoder}, {description}"
    if trained_on:
        description += f" of {trained_on}"
    if "train_pairs" in data:
        description += f" ({data['train_pairs']:,} pairs)"
    if "start" in card:
        description += ", starting from a model of another dataset"
    return description


def descriptions(runs: list[OrderingRun]) -> list[str]:
    """Return each dataset's note on its data and models, to print under a table."""
    return [run.description for run in runs]
