"""The settings of one dataset in `params.yaml`, for each task. See docs/settings.md."""

import re
from typing import Annotated, Any, Literal, Self

from pydantic import Discriminator, Field, PositiveInt, Tag, field_validator, model_validator

from sentorder.corpora.settings import File, Mixture, SectionSplitSettings, SplitSettings
from sentorder.generation.settings import SummaryGraphSettings
from sentorder.scoring.scorers import SCORERS
from sentorder.support.schema import Name, Seed, SettingsModel

# The name of a trained model's folder, such as `set` or `set_seed2`.
MODEL_NAME_PATTERN = re.compile(rf"({'|'.join(SCORERS)})(?:_seed(\d+))?")


class Seeds(SettingsModel):
    """A list of training seeds. Each scorer is trained once for each seed."""

    seeds: tuple[Seed, ...] = ()

    @field_validator("seeds")
    @classmethod
    def check_distinct(cls, seeds: tuple[int, ...]) -> tuple[int, ...]:
        """Reject a list that repeats a seed."""
        if len(seeds) != len(set(seeds)):
            raise ValueError("a seed is listed twice. Remove one")
        return seeds


class OwnResults(File):
    """A user's file of scores or predictions for the test split, and optionally one for dev."""

    note: str = ""
    label: str = ""
    dev: File | None = None

    def file_for_split(self, split: str) -> File | None:
        """Return the file for a split, or None for dev if the user gave no dev file."""
        return self.dev if split == "dev" else self


class OrderingDataset(SplitSettings, Seeds):
    """A dataset for sentence ordering: a corpus, a mix of other datasets, or a user's scores."""

    task: Literal["ordering"] = "ordering"
    corpus: Name | None = None
    scores: dict[Name, OwnResults] = Field(default={})
    predictions: dict[Name, OwnResults] = Field(default={})
    model_of: Name | None = None  # the dataset whose models are tested on this one
    published_as: Literal["SIND", "NIPS", "AAN", "NSF"] | None = None
    min_long_documents: PositiveInt | None = None
    train: dict[str, dict[str, Any]] = Field(default={})  # overrides of each scorer's settings
    start_from: Name | None = None  # the dataset whose set model initializes this one's
    mix: Mixture | None = None

    @property
    def trains_models(self) -> bool:
        """Whether the dataset has text to train on, and does not use another dataset's models."""
        return bool(self.corpus or self.mix) and not self.model_of

    @model_validator(mode="after")
    def check_source_and_result_names(self) -> Self:
        """Require a source of documents, and names for the user's results that are not taken."""
        if self.mix and (self.corpus or self.scores or self.predictions or self.model_of):
            raise ValueError(
                "a `mix` is only for training. Move `corpus`, `scores`, `predictions` and "
                "`model_of` to another dataset"
            )
        if not (self.corpus or self.scores or self.mix):
            raise ValueError("`corpus` is missing. Add it, or add your own `scores`")
        names = [*self.scores, *self.predictions]
        for name in names:
            is_reserved = MODEL_NAME_PATTERN.fullmatch(name) or name.endswith("_parts")
            if names.count(name) > 1 or is_reserved:
                raise ValueError(f"the name '{name}' is taken. Rename those results")
        return self


class TitlesDataset(SectionSplitSettings):
    """A dataset for title generation: sections of text, each with its title."""

    task: Literal["titles"]
    corpus: Name
    max_vertices: PositiveInt | None = None
    max_k: PositiveInt | None = None


class SummariesDataset(SummaryGraphSettings):
    """A dataset for summarization: sets of reviews, each with its reference summaries."""

    task: Literal["summaries"]
    corpus: Name
    # The dataset and scorer whose model scores the transitions between a summary's sentences.
    ordering_model: Name = "sind"
    scorer: Name = "pair"
    published_as: Literal["Amazon", "Yelp"] | None = None


def task_tag(dataset: Any) -> str:
    """Return the tag that selects a dataset's class, such as `<ordering>`.

    Pydantic passes a dict when it validates, and a dataset object when it serializes. The angle
    brackets let error messages tell the tag from the user's keys.
    """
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
