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
from sentorder.report.names import decoder_name
from sentorder.report.ordering.scorer_results import ScorerResults
from sentorder.report.published import EPOCHS, SIZES
from sentorder.support.errors import InputError


@dataclass
class OrderingRun:
    """The results of every scorer on one dataset, and the statistics that are computed from them.

    A system is a scorer with a decoder and a numbering.
    """

    name: str
    scorers: dict[str, ScorerResults]  # those with scores come first
    counts_file: Path
    settings: ReportSettings
    label: str = ""
    note: str = ""
    published_as: str | None = None
    split: str = "test"
    split_file: Path | None = None  # shipped scores come without their text
    baseline_scorer: str | None = None
    baseline_decoder: str | None = None
    mending: Path | None = None
    exact_up_to: int = DecodeSettings().exact_up_to
    # The size of the random test sample, if extra long documents were appended to it.
    sampled: int | None = None
    test_cache: dict[tuple, dict[str, dict]] = field(default_factory=dict, init=False, repr=False)

    @property
    def title(self) -> str:
        """The display name of the dataset."""
        return self.label or self.name

    @property
    def scores(self) -> dict[str, Path]:
        """The file of scores of each scorer that has one."""
        return {name: each.scores for name, each in self.scorers.items() if each.scores}

    @property
    def trained(self) -> list[str]:
        """The scorers that have a model card, unlike imported results."""
        return [name for name, each in self.scorers.items() if each.kind]

    @property
    def first_scorer(self) -> str:
        """The scorer to show in a table that has room for only one."""
        return next(iter(self.scorers))

    @property
    def follows_paper(self) -> bool:
        """Whether the first scorer is the paper's kind of model. Imported scores count as that."""
        return self.scorers[self.first_scorer].is_bertsp

    @property
    def headline_scorer(self) -> str:
        """The scorer of our own method: the first not of the paper's kind, or else the first."""
        ours = (name for name, each in self.scorers.items() if not each.is_bertsp)
        return next(ours, self.first_scorer)

    @property
    def paper_scorer(self) -> str | None:
        """The first scorer if it can be compared with the paper's figures, or else None.

        That needs the paper's kind of scores, on the test split of a dataset with `published_as`.
        """
        is_comparable = self.published_as and self.split == "test" and self.scores
        return self.first_scorer if is_comparable and self.follows_paper else None

    def training_percent(self, scorer: str) -> float | None:
        """Return the training pairs that a pair scorer saw, as a percentage of the paper's.

        The paper counts only documents, so its documents are assumed to have as many pairs as ours.
        The result is None for other scorers, and for a dataset that is not one of the paper's.
        """
        card = self.scorers[scorer].card
        is_comparable = self.split == "test" and "available_pairs" in card.get("data", ())
        if not self.published_as or not is_comparable:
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

    def fair_systems(self, scorer: str) -> list[System]:
        """Return a scorer with each of its decoders, under the shuffled or given numbering."""
        return [each for each in self.outcomes.fractions if each.scorer == scorer and each.is_fair]

    def default_system(self, scorer: str) -> System:
        """Return a scorer's main system: the one with `joint`, `lop` or else its first decoder."""
        systems = self.fair_systems(scorer)
        return max(systems, key=lambda s: (s.decoder == "joint", s.decoder == "lop"))

    def compared_system(self, scorer: str) -> System:
        """Return a scorer with the decoder that scorers are compared under, if it ran with that.

        That is the baseline's decoder, and by default `ensemble`. Otherwise, the result is the
        scorer's main system.
        """
        system = System(scorer, self.baseline_decoder or "ensemble")
        return system if self.has(system) else self.default_system(scorer)

    @property
    def baseline(self) -> System:
        """The system that gains are tested against. Its scorer defaults to the first."""
        name = self.baseline_scorer
        return self.compared_system(name if name and name in self.scorers else self.first_scorer)

    def scorer_label(self, scorer: str) -> str:
        return self.scorers[scorer].label

    def system_name(self, system: System) -> str:
        """Return the display name of a system, such as "Set scorer: Joint"."""
        scorer = self.scorer_label(system.scorer)
        return scorer if system.decoder == GIVEN else f"{scorer}: {decoder_name(system.decoder)}"

    def subset_mask(self, subset: str, scorer: str | None = None) -> np.ndarray:
        """Return a mask of the documents in a subset, such as "all", "cyclic" or "long".

        Which documents are cyclic depends on the scorer, which defaults to the first.
        """
        return self.outcomes.subsets(scorer or self.first_scorer)[subset]

    def sampled_predictions(self, scorer: str) -> pd.DataFrame:
        """Return a scorer's predictions, without the documents that were added for their length."""
        rows = self.outcomes.predictions[scorer]
        ids = self.outcomes.documents[scorer]["id"][self.subset_mask("all")]
        return rows[rows["id"].isin(ids)]

    def system_metrics(self, system: System) -> dict[str, Any]:
        """Return a system's metrics and their intervals, over all documents."""
        rows = self.summary.query("subset == 'all'").set_index(list(System._fields), drop=False)
        return rows.loc[system].to_dict()

    def fractions_by_seed(self, system: System, subset: str) -> list[np.ndarray]:
        """Return the metric fractions of a subset's documents, for each seed of a system's scorer.

        Each seed has its own cyclic subset. A seed is skipped if its subset is empty.
        """
        by_seed = [
            outcomes.fractions[system][outcomes.subsets(system.scorer)[subset]]
            for outcomes in (self.outcomes, *self.other_seeds[system.scorer])
        ]
        return [fractions for fractions in by_seed if len(fractions)]

    def metrics_by_seed(self, system: System, subset: str) -> dict[str, list[float]]:
        """Return each metric's values on a subset, one for each seed."""
        values = list(map(pool_fractions, self.fractions_by_seed(system, subset)))
        return dict(zip(METRICS, np.array(values).T.tolist(), strict=True))

    def paired_tests(
        self, system: System, baseline: System, subset: str
    ) -> dict[str, dict[str, Any]]:
        """Return the paired test of each metric, or no tests if there is nothing to compare."""
        if not (self.has(system) and self.has(baseline)):
            return {}
        key = system, baseline, subset
        if key not in self.test_cache and self.subset_mask(subset, baseline.scorer).any():
            tests = self.outcomes.compare(system, baseline, subset, METRICS)
            self.test_cache[key] = {test["metric"]: test for test in tests}
        return self.test_cache.get(key, {})

    @cached_property
    def other_seeds(self) -> dict[str, list[Outcomes]]:
        """For each scorer, the outcomes of every seed but the first."""
        return {
            name: [
                Outcomes({name: read_predictions(path)}, self.settings, self.sampled)
                for path in list(scorer.seeds.values())[1:]
            ]
            for name, scorer in self.scorers.items()
        }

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
    def outcomes(self) -> Outcomes:
        """The per-document statistics of every system, for the first seed."""
        rows = {name: read_predictions(each.predictions) for name, each in self.scorers.items()}
        documents = {name: each.drop_duplicates("id") for name, each in rows.items()}
        keys = {name: each[["id", "sentences"]].to_numpy() for name, each in documents.items()}
        for name in self.scorers:
            if not np.array_equal(keys[name], keys[self.first_scorer]):
                raise InputError(
                    f"'{name}' and '{self.first_scorer}' were tested on different documents of "
                    f"'{self.name}'. Give that dataset the same settings in both experiments."
                )
        # Imported predictions have no graph, so they take the cyclic subset of the first scorer.
        cyclic = documents[self.first_scorer]["cyclic"].to_numpy()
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
        parts += [scorer.description for scorer in self.scorers.values()]
        if self.sampled and self.sampled < self.counts["test"]["documents"]:
            parts.append(
                f"The test set is a sample of {self.sampled:,}. Further long documents count only "
                "in the results on long documents."
            )
        return " ".join(" ".join(parts).split())
