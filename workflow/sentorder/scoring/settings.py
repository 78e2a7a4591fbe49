"""How scorers are trained and run."""

from typing import Literal

from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt, field_validator

from sentorder.schema import Parts, Section, Seed, Share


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
    train_word_vectors: bool = True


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
    split: Literal["test", "dev"] = "test"
    precision: Literal["auto", "fp32"] = "auto"
