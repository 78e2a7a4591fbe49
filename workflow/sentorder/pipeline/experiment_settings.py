"""The settings of one experiment in `params.yaml`, and the checks across its sections."""

from functools import cached_property
from typing import Self

from pydantic import Field, NonNegativeInt, PositiveInt, ValidationError, model_validator

from sentorder.corpora.settings import Mixture
from sentorder.mending.settings import MendSettings
from sentorder.models.ready import READY_ENCODER, READY_NAME, READY_SCORER
from sentorder.models.settings import Training
from sentorder.pipeline.dataset_settings import Dataset, OrderingDataset, SummariesDataset
from sentorder.pipeline.scorer_settings import (
    NamedScorer,
    TrainSection,
    named_scorers,
    without_seed,
)
from sentorder.reranking.settings import JudgeTraining, RerankSettings, ThoroughSettings
from sentorder.scoring.scorers import SCORERS
from sentorder.support.schema import Name, SettingsModel, require_known


class StageResources(SettingsModel):
    """The memory and the time limit that each job of one stage requests."""

    mem_mb: PositiveInt = 6000
    minutes: PositiveInt = 120


class Resources(SettingsModel):
    """The resources that an experiment's jobs request from a cluster."""

    prepare: StageResources = StageResources()
    train: StageResources = StageResources()
    score: StageResources = StageResources()
    decode: StageResources = StageResources()
    report: StageResources = StageResources()
    threads: PositiveInt = 4


class OtherScorer(SettingsModel):
    """A scorer of another experiment, whose results are shown beside this experiment's."""

    experiment: Name
    scorer: Name = "pair"
    label: str = ""


class Baseline(SettingsModel):
    """The scorer that the others are tested against, and the decoder that all of them use."""

    scorer: Name | None = None  # by default, the first
    decoder: Name | None = None  # by default `ensemble` or, if that is not run, the first decoder


class JudgeSettings(Mixture):
    """An experiment's `judge` section: the mix of documents to train on, and how to train."""

    train: JudgeTraining = JudgeTraining()


class Experiment(SettingsModel):
    """One experiment: its datasets, the scorers to train on them, and what to fit afterwards."""

    datasets: dict[Name, Dataset] = Field(min_length=1)
    held_out: dict[Name, Dataset] = Field(default={})  # datasets that are split, but not tested
    train: TrainSection = TrainSection()
    compare_with: dict[Name, OtherScorer] = Field(default={})
    baseline: Baseline = Baseline()
    rerank: RerankSettings | None = None
    judge: JudgeSettings | None = None
    thorough: ThoroughSettings | None = None
    mend: MendSettings | None = None
    gpus: NonNegativeInt = 0
    resources: Resources = Resources()
    note: str = ""

    @property
    def ordering(self) -> dict[str, OrderingDataset]:
        """The datasets whose task is sentence ordering, by name, without the held-out ones."""
        datasets = self.datasets.items()
        return {name: dataset for name, dataset in datasets if isinstance(dataset, OrderingDataset)}

    @cached_property
    def scorers(self) -> dict[str, NamedScorer]:
        """The scorers to train, by name. A section with lists of values gives several."""
        return named_scorers(self.train)

    @property
    def result_names(self) -> list[str]:
        """The names of the scorers and of the user's own results, on any dataset."""
        names = (name for dataset in self.ordering for name in self.result_names_of(dataset))
        return list(dict.fromkeys(names))

    @property
    def mixtures(self) -> list[Mixture]:
        """The mixes of all datasets, followed by the judge's."""
        mixes = [dataset.mix for dataset in self.ordering.values() if dataset.mix]
        if self.judge:
            mixes.append(self.judge)
        return mixes

    def is_ready_model(self, name: str | None) -> bool:
        """Return whether a name means the ready model. A dataset of that name takes precedence."""
        return name == READY_NAME and name not in self.datasets

    def training_dataset(self, name: str) -> str | None:
        """Return the dataset that this dataset's models are trained on: None for the ready model.

        `name` may also be the ready model's name.
        """
        if self.is_ready_model(name):
            return None
        source = self.ordering[name].model_of or name
        return None if self.is_ready_model(source) else source

    def scorers_of(self, name: str) -> list[str]:
        """Return the scorers that have a model for a dataset, or the ready model's scorer."""
        source = self.training_dataset(name)
        if not source:
            return [READY_SCORER]
        return [scorer.name for scorer in self.scorers.values() if scorer.is_trained_on(source)]

    def result_names_of(self, name: str) -> list[str]:
        """Return the scorers and own results that are tested on a dataset, if it exists here."""
        dataset = self.ordering.get(name)
        if not dataset:
            return []
        return [*self.scorers_of(name), *dataset.own_names] if dataset.corpus else dataset.own_names

    def descends_from_ready_model(self, name: str) -> bool:
        """Return whether a dataset's chain of `start_from` ends at the ready model."""
        start = self.ordering[name].start_from
        if not start:
            return False
        return self.is_ready_model(start) or self.descends_from_ready_model(start)

    def training_settings(self, name: str, scorer: str) -> Training:
        """Return a scorer's training settings, with the overrides of the dataset `name` applied."""
        named = self.scorers[scorer]
        return named.training_settings(self.ordering[name].train.get(named.section_name, {}))

    @model_validator(mode="after")
    def check_training_overrides(self) -> Self:
        """Require that each dataset's `train` has valid settings for scorers that it trains."""
        for name, dataset in self.ordering.items():
            if dataset.model_of and (dataset.train or dataset.start_from or dataset.seeds):
                raise ValueError(
                    f"'{name}' trains no model. Move its `train`, `seeds` and `start_from` to "
                    f"'{dataset.model_of}'"
                )
            sections = dict.fromkeys(scorer.section_name for scorer in self.scorers.values())
            for section in dataset.train:
                require_known(section, sections, f"scorer under `datasets.{name}.train`")
            for scorer in self.scorers.values():
                self.check_training_settings(name, scorer)
        return self

    def check_training_settings(self, name: str, scorer: NamedScorer) -> None:
        """Require that a dataset's overrides are valid, and leave a scorer's variants distinct."""
        overrides = self.ordering[name].train.get(scorer.section_name, {})
        key = f"train.{scorer.section_name}"
        if overrides:
            key = f"datasets.{name}.{key}"
        for setting in overrides.keys() & scorer.chosen.keys():
            raise ValueError(
                f"`{key}.{setting}` would give all variants the same value. Remove it, or the list"
            )
        try:
            scorer.training_settings(overrides)
        except ValidationError as error:
            details = error.errors()[0]
            setting = ".".join([key, *map(str, details["loc"][:1])])
            raise ValueError(f"`{setting}`: {details['msg']}. See docs/settings.md") from error

    @model_validator(mode="after")
    def check_start_from(self) -> Self:
        """Require that each `start_from` names a usable set model with the same encoder."""
        allowed_sources = [
            name
            for name, dataset in self.ordering.items()
            if dataset.trains_models
            and (not dataset.start_from or self.is_ready_model(dataset.start_from))
        ]
        for name, dataset in self.ordering.items():
            source = dataset.start_from
            if not source:
                continue
            scorers = [s for s in self.scorers_of(name) if self.scorers[s].kind == READY_SCORER]
            if not scorers:
                raise ValueError("`start_from` is for the set scorer. Add `train.set`")
            if not self.is_ready_model(source) and source not in allowed_sources:
                raise ValueError(
                    f"'{name}' cannot start from '{source}'. Name {READY_NAME}, or an ordering "
                    "dataset that has no `model_of` and starts from no other dataset"
                )
            for scorer in scorers:
                self.check_starting_model(name, source, scorer)
        return self

    def check_starting_model(self, name: str, source: str, scorer: str) -> None:
        """Require that `source` has a model of this scorer, with the same encoder as `name`."""
        if self.is_ready_model(source):
            encoder: str | None = READY_ENCODER
        elif scorer in self.scorers_of(source):
            encoder = self.training_settings(source, scorer).encoder
        else:
            raise ValueError(
                f"'{name}' starts from '{source}'. Add '{source}' to the `datasets` of '{scorer}'"
            )
        if not is_same_encoder(self.training_settings(name, scorer).encoder, encoder):
            raise ValueError(
                f"'{name}' starts from '{source}'. Give both the same `encoder`, {encoder}, "
                "or remove `start_from`"
            )

    @model_validator(mode="after")
    def check_data_sources(self) -> Self:
        """Require corpora for the mixes, the judge, each `fit_on` and the held-out datasets."""
        sources = [
            name
            for name, dataset in (self.datasets | self.held_out).items()
            if dataset.task == "ordering" and dataset.corpus
        ]
        for mix in (dataset.mix for dataset in self.ordering.values() if dataset.mix):
            for name in mix.documents:
                require_known(name, sources, "dataset under `mix.documents`")
        if self.judge:
            for name in self.judge.documents:
                require_known(name, sources, "dataset under `judge.documents`")
            if not self.rerank:
                raise ValueError("a `judge` needs the reranker's language model. Add `rerank: {}`")
        if self.thorough:
            for name in self.thorough.fit_on:
                require_known(name, sources, "dataset under `thorough.fit_on`")
            if not self.rerank:
                raise ValueError("`thorough` builds on the reranker. Add `rerank: {}`")
        if self.mend:
            for name in self.mend.fit_on:
                require_known(name, sources, "dataset under `mend.fit_on`")
        for name, dataset in self.held_out.items():
            if name in self.datasets or not dataset.corpus:
                raise ValueError(f"`held_out.{name}` needs a `corpus`, and a name of its own")
        return self

    @model_validator(mode="after")
    def check_model_references(self) -> Self:
        """Require that `model_of` and `ordering_model` name a trained model or the ready one."""
        sources = [name for name, dataset in self.ordering.items() if dataset.trains_models]
        sources.append(READY_NAME)
        for dataset in self.datasets.values():
            if isinstance(dataset, OrderingDataset) and dataset.model_of:
                require_known(dataset.model_of, sources, "`model_of` dataset")
            if isinstance(dataset, SummariesDataset):
                source = dataset.ordering_model
                require_known(source, sources, "`ordering_model` dataset")
                require_known(dataset.scorer, self.scorers_of(source), "`scorer`")
        return self

    @model_validator(mode="after")
    def check_scorer_names(self) -> Self:
        """Require that all results have distinct names, and that the names in use exist."""
        for dataset in self.ordering.values():
            names = [*dataset.own_names, *self.compare_with]
            for name in names:
                is_model = without_seed(name) in (*SCORERS, *self.scorers)
                if names.count(name) > 1 or is_model or name.endswith("_parts"):
                    raise ValueError(f"the name '{name}' is taken. Rename those results")
        trained = [name for name, dataset in self.ordering.items() if dataset.trains_models]
        for scorer in self.scorers.values():
            for name in scorer.section.datasets:
                require_known(name, trained, f"dataset under `train.{scorer.section_name}`")
        if self.baseline.scorer:
            names = [*self.result_names, *self.compare_with]
            require_known(self.baseline.scorer, names, "`baseline.scorer`")
        return self


def is_same_encoder(first: str | None, second: str | None) -> bool:
    """Return whether two names mean the same encoder. A name without `@revision` matches any."""
    first_name, _, first_revision = (first or "").partition("@")
    second_name, _, second_revision = (second or "").partition("@")
    revisions = {first_revision, second_revision} - {""}
    return first_name == second_name and len(revisions) < 2
