"""How orders are reranked, and what the workflow may choose from."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt

from sentorder.models.hub import absolute
from sentorder.support.schema import SettingsModel

LANGUAGE_MODEL = "HuggingFaceTB/SmolLM2-135M@93efa2f097d58c2a74874c7e644dbc9b0cee75a2"
Count = Annotated[int, Field(ge=1, le=1000)]


class RerankerConfig(SettingsModel):
    """What a card holds under `rerank`. The defaults serve a model that has none fitted."""

    language_model: str = LANGUAGE_MODEL
    k: Count = 16
    margin: PositiveFloat = 6.0  # an order that scores this far below the best is left out
    max_tokens: PositiveInt = 1536  # in the trie of one document's orders
    # An order's log odds are scorer_weight * its score + weight * its fluency
    # + judge_weight * the judge's verdict.
    weight: NonNegativeFloat = 0.5
    scorer_weight: NonNegativeFloat = 1.0
    judge_weight: NonNegativeFloat = 0.0
    decay: NonNegativeFloat = 0.0  # these two are those of `Reading.fluency`
    bonus: NonNegativeFloat = 0.0


class RerankSettings(SettingsModel):
    language_model: str = Field(LANGUAGE_MODEL, min_length=1)
    ks: tuple[Count, ...] = Field((4, 8, 16, 24), min_length=1)
    margins: tuple[PositiveFloat, ...] = Field((2.0, 3.0, 4.0, 6.0), min_length=1)
    max_tokens: PositiveInt = 1536
    max_dev_documents: PositiveInt = 400
    precision: Literal["auto", "fp32"] = "auto"

    @classmethod
    def of_job(cls, params: dict[str, Any]) -> Self:
        """Read a rule's params, in which a local language model has a relative path."""
        return cls.model_validate(params | {"language_model": absolute(params["language_model"])})
