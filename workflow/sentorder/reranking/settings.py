"""The reranker's fitted configuration, and the settings under which the workflow fits it."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt

from sentorder.models.hub import absolute_source
from sentorder.models.settings import Optimization
from sentorder.support.schema import Name, SettingsModel, Share

DEFAULT_LANGUAGE_MODEL = "HuggingFaceTB/SmolLM2-135M@93efa2f097d58c2a74874c7e644dbc9b0cee75a2"
THOROUGH_LANGUAGE_MODEL = "HuggingFaceTB/SmolLM2-1.7B@effd688a12921b4cc83e3312b6feb579f70f9c71"
UNFITTED_FIELDS = {"search", "long_precedence_weight"}
ShortlistSize = Annotated[int, Field(ge=1, le=1000)]


class SearchSettings(SettingsModel):
    """The settings of a search, in which the language model reads only the promising candidates."""

    k: ShortlistSize = 64
    margin: PositiveFloat = 5.0
    max_tokens: PositiveInt = 1536  # that are read for one document
    exploration: NonNegativeFloat = 2.0  # in standard deviations; a higher value reads more
    long_unit_tokens: PositiveInt | None = None  # see `length_scale`


class RerankerConfig(SettingsModel):
    """A model card's `rerank` entry. The defaults are for a model that has no fitted reranker."""

    language_model: str = DEFAULT_LANGUAGE_MODEL
    k: ShortlistSize = 16
    margin: PositiveFloat = 6.0  # an order that scores more than this below the best is left out
    max_tokens: PositiveInt = 1536  # in the trie of one document's orders
    # If this is set, it replaces those three limits when a short document is ordered.
    search: SearchSettings | None = None
    # An order's log odds are
    # scorer_weight * its score + weight * its fluency + judge_weight * its judge score.
    weight: NonNegativeFloat = 0.5
    scorer_weight: NonNegativeFloat = 1.0
    judge_weight: NonNegativeFloat = 0.0
    # The weights of a link's fluency and judge score, which are trained with the judge.
    link_weight: NonNegativeFloat | None = None
    link_judge_weight: NonNegativeFloat = 0.0
    # The scorer's precedence terms are multiplied by this in a long document.
    long_precedence_weight: PositiveFloat = 1.0
    # The parameters of `OrderFeatures.fluency`.
    decay: NonNegativeFloat = 0.0
    bonus: NonNegativeFloat = 0.0


class RerankSettings(SettingsModel):
    """An experiment's `rerank` section: the language model, and the shortlist sizes to try."""

    language_model: str = Field(DEFAULT_LANGUAGE_MODEL, min_length=1)
    ks: tuple[ShortlistSize, ...] = Field((4, 8, 16, 24), min_length=1)
    margins: tuple[PositiveFloat, ...] = Field((2.0, 3.0, 4.0, 6.0), min_length=1)
    max_tokens: PositiveInt = 1536
    # These two are copied to the model's card as they are.
    search: SearchSettings | None = None
    long_precedence_weight: PositiveFloat = 1.0
    max_dev_documents: PositiveInt = 400
    precision: Literal["auto", "fp32"] = "auto"

    def apply_to(self, config: RerankerConfig) -> RerankerConfig:
        """Return a copy of `config` with those of these settings that are not fitted."""
        return config.model_copy(update={name: getattr(self, name) for name in UNFITTED_FIELDS})

    @classmethod
    def from_rule_params(cls, params: dict[str, Any]) -> Self:
        """Read a Snakemake rule's params, making a local language model's path absolute."""
        language_model = absolute_source(params["language_model"])
        return cls.model_validate(params | {"language_model": language_model})


class JudgeTraining(Optimization):
    """The settings for training a judge's adapters and head, under `judge.train`."""

    rank: int = Field(default=16, ge=1, le=256)  # of each adapter
    adapted_share: float = Field(default=0.6, gt=0, le=1)  # of the layers, counted from the top
    epochs: PositiveInt = 1
    batch_size: PositiveInt = 8
    learning_rate: PositiveFloat = 4e-4
    warmup_share: Share = 0.03
    evaluations: PositiveInt = 2
    select_by: Literal["accuracy", "loss"] = "loss"
    checkpoint_steps: PositiveInt = 50
    max_dev_examples: PositiveInt = 250


class RereadLimits(SettingsModel):
    """The language model of thorough mode, and which candidates it rereads."""

    language_model: str = Field(default=THOROUGH_LANGUAGE_MODEL, min_length=1)
    k: int = Field(default=4, ge=2, le=100)
    margin: PositiveFloat = 2.5  # a candidate with log odds this far below the best is left out
    # In one excerpt. The KV cache grows with this, and thorough mode must fit in 3 GB.
    max_tokens: PositiveInt = 512


class ThoroughConfig(RereadLimits):
    """A model card's `thorough` entry. The defaults are for a model that has none."""

    # A reread candidate's log odds are prior_weight * its old ones + weight * its fluency.
    prior_weight: NonNegativeFloat = 0.8
    weight: NonNegativeFloat = 0.17
    # The parameters of `OrderFeatures.fluency`.
    decay: NonNegativeFloat = 0.1
    bonus: NonNegativeFloat = 2.0


class ThoroughSettings(RereadLimits):
    """An experiment's `thorough` section."""

    fit_on: tuple[Name, ...] = ()  # datasets to fit on; by default, the model's own
    max_dev_documents: PositiveInt = 300

    def unfitted_config(self) -> ThoroughConfig:
        """Return the config with these limits and the default weights."""
        limits = self.model_dump(include=set(RereadLimits.model_fields))
        limits["language_model"] = absolute_source(self.language_model)
        return ThoroughConfig(**limits)
