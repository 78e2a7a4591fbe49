"""The top level of `params.yaml` and its experiments, and the checks across their sections.

The datasets' settings are in dataset_settings.py. docs/settings.md explains every key.
"""

import importlib
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import (
    Field,
    NonNegativeInt,
    PositiveInt,
    ValidationError,
    create_model,
    model_validator,
)

from sentorder.corpora.formats import READ_FUNCTIONS, READERS
from sentorder.corpora.settings import Corpus, Mixture
from sentorder.decoding.decoders import RERANKED
from sentorder.evaluation.settings import DecodeSettings, ReportSettings, SelectSettings
from sentorder.mending.settings import MendSettings
from sentorder.models.ready import READY_ENCODER, READY_NAME, READY_SCORER
from sentorder.models.settings import Training
from sentorder.pipeline.dataset_settings import Dataset, OrderingDataset, Seeds, SummariesDataset
from sentorder.reranking.settings import RerankSettings
from sentorder.scoring.scorers import SCORERS
from sentorder.scoring.settings import ScoreSettings
from sentorder.support.schema import Name, SettingsModel, require_known

# The fields of `TrainSection`, as (type, default): one optional section for each scorer.
SCORER_FIELDS: dict[str, Any] = {
    name: (importlib.import_module(kind.module).Settings | None, None)
    for name, kind in SCORERS.items()
}
TrainSection: Any = create_model(
    "TrainSection",
    __base__=Seeds,
    __doc__="The settings of each scorer to train, and the seeds to train it with.",
    **SCORER_FIELDS,
)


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


class Experiment(SettingsModel):
    """One experiment: its datasets, the scorers to train on them, and what to fit afterwards."""

    datasets: dict[Name, Dataset] = Field(min_length=1)
    held_out: dict[Name, Dataset] = Field(default={})  # datasets that are split, but not tested
    train: TrainSection = TrainSection()
    rerank: RerankSettings | None = None
    judge: Mixture | None = None  # the mix of documents to train the judge on
    mend: MendSettings | None = None
    gpus: NonNegativeInt = 0
    resources: Resources = Resources()
    note: str = ""

    @property
    def ordering(self) -> dict[str, OrderingDataset]:
        """The datasets whose task is sentence ordering, by name, without the held-out ones."""
        datasets = self.datasets.items()
        return {name: dataset for name, dataset in datasets if isinstance(dataset, OrderingDataset)}

    @property
    def scorers(self) -> list[str]:
        """The scorers that have a section under `train`."""
        return [name for name in SCORERS if getattr(self.train, name)]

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

    def descends_from_ready_model(self, name: str) -> bool:
        """Return whether a dataset's chain of `start_from` ends at the ready model."""
        start = self.ordering[name].start_from
        if not start:
            return False
        return self.is_ready_model(start) or self.descends_from_ready_model(start)

    def training_settings(self, name: str, scorer: str) -> Training:
        """Return a scorer's training settings, with the overrides of the dataset `name` applied."""
        overrides = self.ordering[name].train.get(scorer, {})
        shared = getattr(self.train, scorer)
        return shared.model_validate(shared.model_dump() | overrides)

    @model_validator(mode="after")
    def check_training_overrides(self) -> Self:
        """Require that each dataset's `train` has valid settings for scorers that it trains."""
        for name, dataset in self.ordering.items():
            if dataset.model_of and (dataset.train or dataset.start_from or dataset.seeds):
                raise ValueError(
                    f"'{name}' trains no model. Move its `train`, `seeds` and `start_from` to "
                    f"'{dataset.model_of}'"
                )
            for scorer in dataset.train:
                require_known(scorer, self.scorers, f"scorer under `datasets.{name}.train`")
                try:
                    self.training_settings(name, scorer)
                except ValidationError as error:
                    details = error.errors()[0]
                    key = f"datasets.{name}.train.{scorer}.{details['loc'][0]}"
                    raise ValueError(f"`{key}`: {details['msg']}. See docs/settings.md") from error
        return self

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
            if not self.train.set:
                raise ValueError("`start_from` is for the set scorer. Add `train.set`")
            if self.is_ready_model(source):
                encoder: str | None = READY_ENCODER
            elif source in allowed_sources:
                encoder = self.training_settings(source, READY_SCORER).encoder
            else:
                raise ValueError(
                    f"'{name}' cannot start from '{source}'. Name {READY_NAME}, or an ordering "
                    "dataset that has no `model_of` and starts from no other dataset"
                )
            if not is_same_encoder(self.training_settings(name, READY_SCORER).encoder, encoder):
                raise ValueError(
                    f"'{name}' starts from '{source}'. Give both the same `encoder`, {encoder}, "
                    "or remove `start_from`"
                )
        return self

    @model_validator(mode="after")
    def check_data_sources(self) -> Self:
        """Require corpora for the mixes, the judge, `mend.fit_on` and the held-out datasets."""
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
                scorers = [READY_SCORER] if self.is_ready_model(source) else self.scorers
                require_known(dataset.scorer, scorers, "`scorer`")
        return self


class Catalog(SettingsModel):
    """Experiments and corpora, which are all that a file listed under `include` may hold."""

    version: Literal[2]
    experiments: dict[Name, Experiment] = Field(default={})
    corpora: dict[Name, Corpus] = Field(default={})


class Settings(Catalog):
    """The contents of `params.yaml`."""

    experiment: str | list[str]
    include: list[Path] = Field(default=[])
    use_shipped: bool = True
    mirror: Path | None = None
    device: Literal["auto", "cpu", "cuda", "mps"] = "auto"
    local_folder: Path = Path("corpora")
    score: ScoreSettings = ScoreSettings()
    decode: DecodeSettings = DecodeSettings()
    select: SelectSettings = SelectSettings()
    report: ReportSettings = ReportSettings()

    @property
    def default_experiments(self) -> list[str]:
        """The experiments that run when the command line names none."""
        return [self.experiment] if isinstance(self.experiment, str) else self.experiment

    @model_validator(mode="after")
    def check_names(self) -> Self:
        """Require that the named experiments and corpora exist, and that no name is reserved."""
        # An empty list is reported as an unknown experiment, with the names to choose from.
        for name in self.default_experiments or [""]:
            require_known(name, self.experiments, "experiment")
        for name in self.experiments.keys() & {"shipped", "checkpoints"}:
            raise ValueError(f"data/{name}/ is the workflow's own folder. Rename that experiment")
        for experiment in self.experiments.values():
            if experiment.rerank and RERANKED in self.decode.own:
                raise ValueError(f"the name '{RERANKED}' under `own` is taken. Choose another")
            for dataset in (experiment.datasets | experiment.held_out).values():
                if dataset.corpus:
                    self.check_corpus(dataset.corpus, dataset.task)
        return self

    def check_corpus(self, corpus: str, task: str) -> None:
        """Require that a corpus exists, and that the reader of its format supports a task."""
        require_known(corpus, self.corpora, "corpus")
        reader = importlib.import_module(READERS[self.corpora[corpus].format])
        if not hasattr(reader, READ_FUNCTIONS[task]):
            raise ValueError(
                f"the format of corpus '{corpus}' does not support the task '{task}'. "
                "Correct the dataset's `task`"
            )


def is_same_encoder(first: str | None, second: str | None) -> bool:
    """Return whether two names mean the same encoder. A name without `@revision` matches any."""
    first_name, _, first_revision = (first or "").partition("@")
    second_name, _, second_revision = (second or "").partition("@")
    revisions = {first_revision, second_revision} - {""}
    return first_name == second_name and len(revisions) < 2
