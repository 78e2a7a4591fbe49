"""How decoders are run and measured."""

from typing import Annotated, Self

from pydantic import Field, NonNegativeInt, PositiveFloat, PositiveInt, model_validator

from sentorder.decoding.decoders import PAIRWISE
from sentorder.support.schema import Name, Parts, Seed, SettingsModel, require_known

Function = Annotated[str, Field(pattern=r"^\w+(\.\w+)*:\w+$")]


class DecodeSettings(SettingsModel):
    exact_up_to: NonNegativeInt = 10
    parts: Parts = 1
    shuffles: PositiveInt = 5
    time_limit: PositiveFloat = 10.0
    seed: Seed = 42
    built_in: tuple[str, ...] = tuple(PAIRWISE)
    own: dict[Name, Function] = Field(default={})

    @model_validator(mode="after")
    def names_are_sound(self) -> Self:
        for name in self.built_in:
            require_known(name, PAIRWISE, "decoder under `built_in`")
        if taken := [name for name in self.own if name in (*PAIRWISE, "given")]:
            raise ValueError(f"the name '{taken[0]}' under `own` is taken. Choose another")
        if not self.own and set(self.built_in) <= {"joint"}:
            raise ValueError("no decoder reads pair scores. Add one to `built_in`")
        return self


class SelectSettings(SettingsModel):
    beam_widths: tuple[PositiveInt, ...] = (1, 80, 1345)
    delta: float = Field(default=1e-3, gt=0, lt=1)
    time_limit: PositiveFloat = 60.0
    sweep_lengths: tuple[PositiveInt, ...] = Field(default=(2, 4, 6, 8, 10, 12), min_length=1)
    sweep_graphs: PositiveInt = 3
    sweep_time_limit: PositiveFloat = 3.0
    seed: Seed = 42


class ReportSettings(SettingsModel):
    long_above: PositiveInt = 10
    resamples: int = Field(default=2000, ge=100)
    examples: PositiveInt = 3
    seed: Seed = 42
