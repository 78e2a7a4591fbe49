"""How a model is trained."""

from typing import Literal

from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt

from sentorder.support.schema import Seed, SettingsModel, Share


class Training(SettingsModel):
    encoder: str | None = None
    seed: Seed = 42


class FineTuning(Training):
    encoder: str = Field(min_length=1)
    epochs: PositiveInt = 3
    max_steps: PositiveInt | None = None
    batch_size: PositiveInt = 32
    learning_rate: PositiveFloat = 5e-5
    warmup_share: Share = 0.0
    weight_decay: NonNegativeFloat = 0.0
    max_gradient_norm: PositiveFloat = 1.0
    dropout: Share | None = None
    train_word_vectors: bool = True
    evaluations: PositiveInt = 6
    select_by: Literal["accuracy", "loss"] = "accuracy"
    checkpoint_steps: PositiveInt = 200
    precision: Literal["auto", "fp32"] = "auto"
