"""Every setting of `params.yaml`, with its default and range. See docs/settings.md."""

import importlib
import re
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    Discriminator,
    Field,
    NonNegativeInt,
    PositiveInt,
    Tag,
    ValidationError,
    create_model,
    field_validator,
    model_validator,
)

from sentorder.corpora.formats import READ_FUNCTIONS, READERS
from sentorder.corpora.settings import Corpus, File, Mixture, SectionSplitSettings, SplitSettings
from sentorder.decoding.decoders import RERANKED
from sentorder.evaluation.settings import DecodeSettings, ReportSettings, SelectSettings
from sentorder.generation.settings import SummaryGraphs
from sentorder.mending.settings import MendSettings
from sentorder.models.ready import READY_ENCODER, READY_NAME, READY_SCORER
from sentorder.models.settings import Training
from sentorder.reranking.settings import RerankSettings
from sentorder.scoring.scorers import SCORERS
from sentorder.scoring.settings import ScoreSettings
from sentorder.support.schema import Name, Seed, SettingsModel, require_known

TRAINED = re.compile(rf"({'|'.join(SCORERS)})(?:_seed(\d+))?")  # the names of models' folders


class Seeds(SettingsModel):
    seeds: tuple[Seed, ...] = ()

    @field_validator("seeds")
    @classmethod
    def are_distinct(cls, seeds: tuple[int, ...]) -> tuple[int, ...]:
        if len(seeds) != len({*seeds}):
            raise ValueError("a seed is listed twice. Remove one")
        return seeds


SECTIONS: dict[str, Any] = {
    name: (importlib.import_module(kind.module).Settings | None, None)
    for name, kind in SCORERS.items()
}
Trainings: Any = create_model("Trainings", __base__=Seeds, **SECTIONS)


class OwnResults(File):
    """A file of scores or predictions for the test split, and perhaps another for dev."""

    note: str = ""
    label: str = ""
    dev: File | None = None

    def file(self, split: str) -> File | None:
        return self.dev if split == "dev" else self


class OrderingDataset(SplitSettings, Seeds):
    task: Literal["ordering"] = "ordering"
    corpus: Name | None = None
    scores: dict[Name, OwnResults] = Field(default={})
    predictions: dict[Name, OwnResults] = Field(default={})
    model_of: Name | None = None
    published_as: Literal["SIND", "NIPS", "AAN", "NSF"] | None = None
    min_long_documents: PositiveInt | None = None
    train: dict[str, dict[str, Any]] = Field(default={})
    start_from: Name | None = None
    mix: Mixture | None = None

    @property
    def trains(self) -> bool:
        return bool(self.corpus or self.mix) and not self.model_of

    @model_validator(mode="after")
    def own_results_are_sound(self) -> Self:
        if self.mix and (self.corpus or self.scores or self.predictions or self.model_of):
            raise ValueError("a `mix` is only trained on. Move the rest to a dataset of its own")
        if not (self.corpus or self.scores or self.mix):
            raise ValueError("`corpus` is missing. Add it, or `scores` that stand alone")
        names = [*self.scores, *self.predictions]
        for name in names:
            if names.count(name) > 1 or TRAINED.fullmatch(name) or name.endswith("_parts"):
                raise ValueError(f"the name '{name}' is taken. Give those results another")
        return self


class TitlesDataset(SectionSplitSettings):
    task: Literal["titles"]
    corpus: Name
    max_vertices: PositiveInt | None = None
    max_k: PositiveInt | None = None


class SummariesDataset(SummaryGraphs):
    task: Literal["summaries"]
    corpus: Name
    ordering_model: Name = "sind"
    scorer: Name = "pair"
    published_as: Literal["Amazon", "Yelp"] | None = None


def task_tag(dataset: Any) -> str:
    """Pydantic asks of a dict when it reads, and of a dataset when it writes."""
    fields = dataset if isinstance(dataset, dict) else getattr(dataset, "__dict__", {})
    return f"<{fields.get('task', 'ordering')}>"


Dataset = Annotated[
    Annotated[OrderingDataset, Tag("<ordering>")]
    | Annotated[TitlesDataset, Tag("<titles>")]
    | Annotated[SummariesDataset, Tag("<summaries>")],
    Discriminator(
        task_tag,
        custom_error_type="task",
        custom_error_message="`task` must be ordering, titles or summaries",
    ),
]


class Request(SettingsModel):
    mem_mb: PositiveInt = 6000
    minutes: PositiveInt = 120


class Resources(SettingsModel):
    """What each job of a stage asks a cluster for."""

    prepare: Request = Request()
    train: Request = Request()
    score: Request = Request()
    decode: Request = Request()
    report: Request = Request()
    threads: PositiveInt = 4


class Experiment(SettingsModel):
    datasets: dict[Name, Dataset] = Field(min_length=1)
    held_out: dict[Name, Dataset] = Field(default={})
    train: Trainings = Trainings()
    rerank: RerankSettings | None = None
    judge: Mixture | None = None
    mend: MendSettings | None = None
    gpus: NonNegativeInt = 0
    resources: Resources = Resources()
    note: str = ""

    @property
    def ordering(self) -> dict[str, OrderingDataset]:
        return {name: d for name, d in self.datasets.items() if isinstance(d, OrderingDataset)}

    @property
    def scorers(self) -> list[str]:
        return [name for name in SCORERS if getattr(self.train, name)]

    @property
    def mixtures(self) -> list[Mixture]:
        return list(filter(None, [*(d.mix for d in self.ordering.values()), self.judge]))

    def is_ready_model(self, name: str | None) -> bool:
        return name == READY_NAME and name not in self.datasets

    def descends_from_ready_model(self, name: str) -> bool:
        start = self.ordering[name].start_from
        return self.is_ready_model(start) or bool(start and self.descends_from_ready_model(start))

    def training(self, name: str, scorer: str) -> Training:
        """Return a scorer's settings, with the changes that one dataset makes to them."""
        dataset, shared = self.ordering[name], getattr(self.train, scorer)
        return shared.model_validate(shared.model_dump() | dataset.train.get(scorer, {}))

    @model_validator(mode="after")
    def changes_suit_their_scorers(self) -> Self:
        for name, dataset in self.ordering.items():
            if dataset.model_of and (dataset.train or dataset.start_from or dataset.seeds):
                raise ValueError(
                    f"'{name}' trains no model. Move its `train`, `seeds` and `start_from` to "
                    f"'{dataset.model_of}'"
                )
            for scorer in dataset.train:
                require_known(scorer, self.scorers, f"scorer under `datasets.{name}.train`")
                try:
                    self.training(name, scorer)
                except ValidationError as error:
                    fault = error.errors()[0]
                    place = f"datasets.{name}.train.{scorer}.{fault['loc'][0]}"
                    raise ValueError(f"`{place}`: {fault['msg']}. See docs/settings.md") from error
        return self

    @model_validator(mode="after")
    def starts_exist(self) -> Self:
        first = [
            name
            for name, d in self.ordering.items()
            if d.trains and (not d.start_from or self.is_ready_model(d.start_from))
        ]
        for name, dataset in self.ordering.items():
            if not (source := dataset.start_from):
                continue
            if not self.train.set:
                raise ValueError("`start_from` is for the set scorer. Add `train.set`")
            if self.is_ready_model(source):
                encoder: str | None = READY_ENCODER
            elif source in first:
                encoder = self.training(source, READY_SCORER).encoder
            else:
                raise ValueError(
                    f"'{name}' cannot start from '{source}'. Name {READY_NAME}, or a dataset of "
                    "orders that has no `model_of` and starts from no other dataset"
                )
            if not is_same_encoder(self.training(name, READY_SCORER).encoder, encoder):
                raise ValueError(
                    f"'{name}' starts from '{source}'. Give both the same `encoder`, {encoder}, "
                    "or remove `start_from`"
                )
        return self

    @model_validator(mode="after")
    def mixes_have_sources(self) -> Self:
        known = self.datasets | self.held_out
        sources = [name for name, d in known.items() if d.task == "ordering" and d.corpus]
        for mix in (dataset.mix for dataset in self.ordering.values() if dataset.mix):
            for name in mix.documents:
                require_known(name, sources, "dataset under `mix.documents`")
        for name in self.judge.documents if self.judge else ():
            require_known(name, sources, "dataset under `judge.documents`")
        if self.judge and not self.rerank:
            raise ValueError("a `judge` reads through the language model. Add `rerank: {}`")
        for name in self.mend.fit_on if self.mend else ():
            require_known(name, sources, "dataset under `mend.fit_on`")
        for name, dataset in self.held_out.items():
            if name in self.datasets or not dataset.corpus:
                raise ValueError(f"`held_out.{name}` needs a `corpus`, and a name of its own")
        return self

    @model_validator(mode="after")
    def models_exist(self) -> Self:
        trained = [name for name, dataset in self.ordering.items() if dataset.trains]
        for dataset in self.datasets.values():
            if isinstance(dataset, OrderingDataset) and dataset.model_of:
                require_known(dataset.model_of, [*trained, READY_NAME], "`model_of` dataset")
            if isinstance(dataset, SummariesDataset):
                source = dataset.ordering_model
                require_known(source, [*trained, READY_NAME], "`ordering_model` dataset")
                scorers = [READY_SCORER] if self.is_ready_model(source) else self.scorers
                require_known(dataset.scorer, scorers, "`scorer`")
        return self


class Catalogue(SettingsModel):
    """What a file that `params.yaml` includes may hold."""

    version: Literal[2]
    experiments: dict[Name, Experiment] = Field(default={})
    corpora: dict[Name, Corpus] = Field(default={})


class Settings(Catalogue):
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
    def selected(self) -> list[str]:
        """The experiments that the plain command runs."""
        return [self.experiment] if isinstance(self.experiment, str) else self.experiment

    @model_validator(mode="after")
    def names_exist(self) -> Self:
        for name in self.selected or [""]:
            require_known(name, self.experiments, "experiment")
        for name in self.experiments.keys() & {"shipped", "checkpoints"}:
            raise ValueError(f"data/{name}/ is the workflow's own folder. Rename that experiment")
        for experiment in self.experiments.values():
            if experiment.rerank and RERANKED in self.decode.own:
                raise ValueError(f"the name '{RERANKED}' under `own` is taken. Choose another")
            for dataset in (experiment.datasets | experiment.held_out).values():
                if not dataset.corpus:
                    continue
                require_known(dataset.corpus, self.corpora, "corpus")
                reader = importlib.import_module(READERS[self.corpora[dataset.corpus].format])
                if not hasattr(reader, READ_FUNCTIONS[dataset.task]):
                    raise ValueError(
                        f"the format of corpus '{dataset.corpus}' does not serve the task "
                        f"'{dataset.task}'. Correct the dataset's `task`"
                    )
        return self


def is_same_encoder(first: str | None, second: str | None) -> bool:
    """Compare two names, of which one may leave out the `@revision` that the other has."""
    first_name, _, first_revision = (first or "").partition("@")
    second_name, _, second_revision = (second or "").partition("@")
    revisions = {first_revision, second_revision} - {""}
    return first_name == second_name and len(revisions) < 2
