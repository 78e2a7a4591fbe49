"""Every setting of `params.yaml`, with its default and range. See docs/settings.md."""

import importlib
from pathlib import Path, PurePosixPath
from typing import Annotated, Any, Literal, Self

from pydantic import (
    Discriminator,
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    Tag,
    ValidationError,
    ValidationInfo,
    field_validator,
    model_validator,
)

from sentorder.corpora.formats import READ_FUNCTIONS, READERS
from sentorder.schema import Section
from sentorder.scoring.scorers import SCORERS

# Names become parts of paths and of rule names.
Name = Annotated[str, Field(pattern=r"^[A-Za-z0-9][A-Za-z0-9_-]*$")]
Share = Annotated[float, Field(ge=0, lt=1)]
Parts = Annotated[int, Field(ge=1, le=1000)]
Seed = Annotated[int, Field(ge=0, lt=2**31)]


def require_known(name: str, known: Any, what: str) -> None:
    if name not in known:
        raise ValueError(f"unknown {what} '{name}'. Use one of: {', '.join(known)}")


class File(Section):
    name: str = ""
    url: Annotated[str, Field(pattern=r"^https?://")] | None = None
    package: str | None = None
    local: str | None = None
    sha256: Annotated[str, Field(pattern=r"^[0-9a-f]{64}$")] | None = None
    git_blob: Annotated[str, Field(pattern=r"^[0-9a-f]{40}$")] | None = None
    stand_in: "File | None" = None
    manifest: Name | None = None

    @model_validator(mode="after")
    def has_one_source(self) -> Self:
        if self.local and self.model_fields_set != {"local"}:
            raise ValueError("a `local` file takes no other key. Remove the others")
        if not self.local and not self.stored_name.strip("."):
            raise ValueError("give either `local`, or `name` with `url` or `package`")
        return self

    @property
    def stored_name(self) -> str:
        """The name, without any part that would lead out of the download folder."""
        return "/".join(p for p in PurePosixPath(self.name).parts if p not in {"..", "/"})


class Corpus(Section):
    format: str = "documents"
    files: dict[Name, File] = Field(min_length=1)
    options: Any = Field({}, validate_default=True)
    note: str = ""

    @field_validator("format")
    @classmethod
    def is_known(cls, name: str) -> str:
        require_known(name, READERS, "format")
        return name

    @field_validator("options")
    @classmethod
    def suit_the_format(cls, options: Any, info: ValidationInfo) -> Any:
        if "format" not in info.data:
            return options
        return importlib.import_module(READERS[info.data["format"]]).Options.model_validate(options)


class Caps(Section):
    train: PositiveInt | None = None
    dev: PositiveInt | None = None
    test: PositiveInt | None = None


class Sampling(Section):
    max_documents: Caps = Caps()
    max_sentences: int = Field(40, ge=2, le=200)
    dev_share: Share = 0.1
    test_share: Share = 0.1
    seed: Seed = 42


class OrderingDataset(Sampling):
    task: Literal["ordering"] = "ordering"
    corpus: Name
    model_of: Name | None = None
    published_as: Literal["SIND", "NIPS", "AAN", "NSF"] | None = None
    max_steps: dict[str, PositiveInt] = Field(default={})
    train: dict[str, dict[str, Any]] = Field(default={})
    start_from: Name | None = None


class SectionSampling(Section):
    min_words: int = Field(100, ge=10)
    test_share: float = Field(default=0.3, gt=0, lt=1)
    max_train: PositiveInt | None = None
    max_test: PositiveInt | None = None
    seed: Seed = 42


class TitlesDataset(SectionSampling):
    task: Literal["titles"]
    corpus: Name
    max_vertices: PositiveInt | None = None
    max_k: PositiveInt | None = None


class SummaryGraphs(Section):
    length: PositiveInt = 4
    max_vertices: PositiveInt | None = None
    duplicate_similarity: float = Field(0.4, gt=0, le=1)


class SummariesDataset(SummaryGraphs):
    task: Literal["summaries"]
    corpus: Name
    ordering_model: Name = "sind"
    scorer: Name = "pair"
    published_as: Literal["Amazon", "Yelp"] | None = None


Dataset = Annotated[
    Annotated[OrderingDataset, Tag("<ordering>")]
    | Annotated[TitlesDataset, Tag("<titles>")]
    | Annotated[SummariesDataset, Tag("<summaries>")],
    Discriminator(
        lambda d: f"<{d.get('task', 'ordering')}>" if isinstance(d, dict) else "<ordering>",
        custom_error_type="task",
        custom_error_message="`task` must be ordering, titles or summaries",
    ),
]


class Training(Section):
    encoder: str = Field(min_length=1)
    epochs: PositiveInt = 3
    max_steps: PositiveInt | None = None
    batch_size: PositiveInt = 32
    learning_rate: PositiveFloat = 5e-5
    warmup_share: Share = 0.0
    weight_decay: NonNegativeFloat = 0.0
    max_gradient_norm: PositiveFloat = 1.0
    dropout: Share | None = None
    evaluations: PositiveInt = 6
    select_by: Literal["accuracy", "loss"] = "accuracy"
    checkpoint_steps: PositiveInt = 200
    precision: Literal["auto", "fp32"] = "auto"
    seed: Seed = 42


class PairTraining(Training):
    directions: Literal["both", "one"] = "both"
    max_pairs: PositiveInt | None = None
    max_dev_pairs: PositiveInt | None = None
    max_tokens: int = Field(105, ge=8)
    drop_above_tokens: PositiveInt | None = 100


class SetTraining(Training):
    batch_size: PositiveInt = 8
    max_documents: PositiveInt | None = None
    max_dev_documents: PositiveInt | None = None
    max_sentence_tokens: int = Field(64, ge=8)
    max_document_tokens: int = Field(1024, ge=16)
    token_dropout: Share = 0.0


class Trainings(Section):
    pair: PairTraining | None = None
    set: SetTraining | None = None
    seeds: tuple[Seed, ...] = ()

    @field_validator("seeds")
    @classmethod
    def are_distinct(cls, seeds: tuple[int, ...]) -> tuple[int, ...]:
        if len(seeds) != len({*seeds}):
            raise ValueError("a seed is listed twice. Remove one")
        return seeds


class Scoring(Section):
    shard_documents: PositiveInt = 256
    parts: Parts = 1
    precision: Literal["auto", "fp32"] = "auto"


class Decoding(Section):
    exact_up_to: NonNegativeInt = 10
    parts: Parts = 1
    shuffles: PositiveInt = 5
    time_limit: PositiveFloat = 10.0
    seed: Seed = 42


class Selecting(Section):
    beam_widths: tuple[PositiveInt, ...] = (1, 80, 1345)
    delta: float = Field(default=1e-3, gt=0, lt=1)
    time_limit: PositiveFloat = 60.0
    sweep_lengths: tuple[PositiveInt, ...] = Field(default=(2, 4, 6, 8, 10, 12), min_length=1)
    sweep_graphs: PositiveInt = 3
    sweep_time_limit: PositiveFloat = 3.0
    seed: Seed = 42


class Reporting(Section):
    long_above: PositiveInt = 10
    resamples: int = Field(default=2000, ge=100)
    examples: PositiveInt = 3
    seed: Seed = 42


class Request(Section):
    mem_mb: PositiveInt = 6000
    minutes: PositiveInt = 120


class Resources(Section):
    """What each job of a stage asks a cluster for."""

    prepare: Request = Request()
    train: Request = Request()
    score: Request = Request()
    decode: Request = Request()
    report: Request = Request()
    threads: PositiveInt = 4


class Experiment(Section):
    datasets: dict[Name, Dataset] = Field(min_length=1)
    train: Trainings
    gpus: NonNegativeInt = 0
    resources: Resources = Resources()
    note: str = ""

    @property
    def ordering(self) -> dict[str, OrderingDataset]:
        return {name: d for name, d in self.datasets.items() if isinstance(d, OrderingDataset)}

    @property
    def scorers(self) -> list[str]:
        return [name for name, settings in self.train if isinstance(settings, Training)]

    def training(self, name: str, scorer: str) -> Training:
        """Return a scorer's settings, with the changes that one dataset makes to them."""
        dataset, shared = self.ordering[name], getattr(self.train, scorer)
        steps = {"max_steps": dataset.max_steps[scorer]} if scorer in dataset.max_steps else {}
        return shared.model_validate(shared.model_dump() | steps | dataset.train.get(scorer, {}))

    @model_validator(mode="after")
    def changes_suit_their_scorers(self) -> Self:
        for name, dataset in self.ordering.items():
            if dataset.model_of and (dataset.train or dataset.start_from):
                raise ValueError(
                    f"'{name}' trains no model. Move its `train` and `start_from` to "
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
        fresh = [name for name, d in self.ordering.items() if not d.model_of and not d.start_from]
        for name, dataset in self.ordering.items():
            if not (source := dataset.start_from):
                continue
            if not self.train.set:
                raise ValueError("`start_from` is for the set scorer. Add `train.set`")
            if source not in fresh:
                raise ValueError(
                    f"'{name}' cannot start from '{source}'. Name a dataset of orders that has "
                    "neither `start_from` nor `model_of`"
                )
            if self.training(name, "set").encoder != self.training(source, "set").encoder:
                raise ValueError(f"'{name}' starts from '{source}'. Give both the same `encoder`")
        return self

    @model_validator(mode="after")
    def models_exist(self) -> Self:
        if self.ordering and not self.scorers:
            raise ValueError("`train` names no scorer. Add `pair`, with its `encoder`")
        trained = [name for name, dataset in self.ordering.items() if not dataset.model_of]
        for scorer in (name for dataset in self.ordering.values() for name in dataset.max_steps):
            require_known(scorer, SCORERS, "scorer under `max_steps`")
        for dataset in self.datasets.values():
            if isinstance(dataset, OrderingDataset) and dataset.model_of:
                require_known(dataset.model_of, trained, "`model_of` dataset")
            if isinstance(dataset, SummariesDataset):
                require_known(dataset.ordering_model, trained, "`ordering_model` dataset")
                require_known(dataset.scorer, self.scorers, "`scorer`")
        return self


class Settings(Section):
    version: Literal[1]
    experiment: str
    mirror: Path | None = None
    local_folder: Path = Path("corpora")
    score: Scoring = Scoring()
    decode: Decoding = Decoding()
    select: Selecting = Selecting()
    report: Reporting = Reporting()
    experiments: dict[Name, Experiment]
    corpora: dict[Name, Corpus]

    @model_validator(mode="after")
    def names_exist(self) -> Self:
        require_known(self.experiment, self.experiments, "experiment")
        for experiment in self.experiments.values():
            for dataset in experiment.datasets.values():
                require_known(dataset.corpus, self.corpora, "corpus")
                reader = importlib.import_module(READERS[self.corpora[dataset.corpus].format])
                if not hasattr(reader, READ_FUNCTIONS[dataset.task]):
                    raise ValueError(
                        f"the format of corpus '{dataset.corpus}' does not serve the task "
                        f"'{dataset.task}'. Correct the dataset's `task`"
                    )
        return self

    @property
    def chosen(self) -> Experiment:
        return self.experiments[self.experiment]

    @property
    def data(self) -> Path:
        return Path("data", self.experiment)
