"""Every setting of `params.yaml`, with its default and range. See docs/settings.md."""

import importlib
from pathlib import Path, PurePosixPath
from typing import Annotated, Any, Literal, Self

from pydantic import (
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    ValidationInfo,
    field_validator,
    model_validator,
)

from sentorder.corpora.formats import READERS
from sentorder.schema import Section

# Names become parts of paths and of rule names.
Name = Annotated[str, Field(pattern=r"^[A-Za-z0-9][A-Za-z0-9_-]*$")]
Share = Annotated[float, Field(ge=0, lt=1)]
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
    format: str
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


class Dataset(Sampling):
    corpus: Name
    model_of: Name | None = None
    published_as: Literal["SIND", "NIPS", "AAN", "NSF"] | None = None

    @property
    def sampling(self) -> Sampling:
        return Sampling(**self.model_dump(include=set(Sampling.model_fields)))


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


class Trainings(Section):
    pair: PairTraining


class Scoring(Section):
    shard_documents: PositiveInt = 256
    precision: Literal["auto", "fp32"] = "auto"


class Decoding(Section):
    exact_up_to: NonNegativeInt = 10
    shuffles: PositiveInt = 5
    time_limit: PositiveFloat = 10.0
    seed: Seed = 42


class Reporting(Section):
    long_above: PositiveInt = 10
    resamples: int = Field(default=2000, ge=100)
    examples: PositiveInt = 3
    seed: Seed = 42


class Experiment(Section):
    datasets: dict[Name, Dataset] = Field(min_length=1)
    train: Trainings
    gpus: NonNegativeInt = 0
    note: str = ""

    @model_validator(mode="after")
    def borrowed_models_exist(self) -> Self:
        trained = [name for name, dataset in self.datasets.items() if not dataset.model_of]
        for dataset in self.datasets.values():
            if dataset.model_of:
                require_known(dataset.model_of, trained, "`model_of` dataset")
        return self


class Settings(Section):
    version: Literal[1]
    experiment: str
    mirror: Path | None = None
    local_folder: Path = Path("corpora")
    score: Scoring = Scoring()
    decode: Decoding = Decoding()
    report: Reporting = Reporting()
    experiments: dict[Name, Experiment]
    corpora: dict[Name, Corpus]

    @model_validator(mode="after")
    def names_exist(self) -> Self:
        require_known(self.experiment, self.experiments, "experiment")
        for experiment in self.experiments.values():
            for dataset in experiment.datasets.values():
                require_known(dataset.corpus, self.corpora, "corpus")
        return self

    @property
    def chosen(self) -> Experiment:
        return self.experiments[self.experiment]
