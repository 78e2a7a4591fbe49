"""The settings of one dataset in `params.yaml`, for each task. See docs/settings.md."""

from typing import Annotated, Any, Literal, Self

from pydantic import Discriminator, Field, PositiveInt, Tag, model_validator

from sentorder.corpora.settings import File, Mixture, SectionSplitSettings, SplitSettings
from sentorder.generation.settings import SummaryGraphSettings
from sentorder.pipeline.scorer_settings import Seeds
from sentorder.support.schema import Name


class OwnResults(File):
    """A user's file of scores, predictions or replies for the test split, and maybe one for dev."""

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
    replies: dict[Name, OwnResults] = Field(default={})  # a chat model's answers to the prompts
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

    @property
    def own_names(self) -> list[str]:
        """The names of the user's scores, predictions and replies."""
        return [*self.scores, *self.predictions, *self.replies]

    @model_validator(mode="after")
    def check_source(self) -> Self:
        """Require a source of documents, and nothing to test on a mix."""
        if self.mix and (self.corpus or self.own_names or self.model_of):
            raise ValueError(
                "a `mix` is only for training. Move `corpus`, `model_of` and your own results to "
                "another dataset"
            )
        if not (self.corpus or self.scores or self.mix):
            raise ValueError("`corpus` is missing. Add it, or add your own `scores`")
        if self.replies and not self.corpus:
            raise ValueError("`replies` answer prompts that are made from a `corpus`. Add one")
        return self

    def sampling_of(self, split: str) -> dict[str, Any]:
        """Return the settings that decide which documents are in the "test" or "dev" split."""
        keys = {"corpus", *SplitSettings.model_fields}
        if split == "test":
            keys = keys - {"dev_share"} | {"min_long_documents"}
        cap = getattr(self.max_documents, split)
        return self.model_dump(include=keys) | {"max_documents": cap}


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
