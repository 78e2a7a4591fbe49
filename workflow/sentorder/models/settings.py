"""The training settings that scorers share, under `train` in params.yaml."""

from typing import Literal

from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt

from sentorder.support.schema import Seed, SettingsModel, Share


class Training(SettingsModel):
    """The training settings of every scorer."""

    encoder: str | None = None
    seed: Seed = 42


class Optimization(SettingsModel):
    """The settings of the training loop."""

    seed: Seed = 42
    epochs: PositiveInt = 3
    max_steps: PositiveInt | None = None
    batch_size: PositiveInt = 32
    learning_rate: PositiveFloat = 5e-5
    warmup_share: Share = 0.0  # the fraction of all steps in which the learning rate rises
    weight_decay: NonNegativeFloat = 0.0
    max_gradient_norm: PositiveFloat = 1.0
    evaluations: PositiveInt = 6  # on dev, evenly spaced over the run
    select_by: Literal["accuracy", "loss"] = "accuracy"
    checkpoint_steps: PositiveInt = 200
    precision: Literal["auto", "fp32"] = "auto"


class FineTuning(Optimization, Training):
    """The training settings of a scorer that fine-tunes a pretrained encoder."""

    encoder: str = Field(min_length=1)
    dropout: Share | None = None  # None keeps the encoder's own rates
    train_word_vectors: bool = True  # False freezes the word embeddings
