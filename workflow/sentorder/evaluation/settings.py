"""The `decode`, `select` and `report` sections of `params.yaml`."""

from typing import Annotated, Self

from pydantic import Field, NonNegativeInt, PositiveFloat, PositiveInt, model_validator

from sentorder.decoding.decoders import PAIRWISE
from sentorder.support.schema import Name, Parts, Seed, SettingsModel, require_known

FunctionName = Annotated[str, Field(pattern=r"^\w+(\.\w+)*:\w+$")]  # module:function


class DecodeSettings(SettingsModel):
    """Which decoders order the sentences, and how they are run."""

    exact_up_to: NonNegativeInt = 10  # the most sentences that `ensemble` solves exactly
    parts: Parts = 1  # the number of jobs that share a split
    shuffles: PositiveInt = 5  # the number of random numberings of each document
    time_limit: PositiveFloat = 10.0  # in seconds, for one search
    seed: Seed = 42
    built_in: tuple[str, ...] = tuple(PAIRWISE)
    own: dict[Name, FunctionName] = Field(default={})  # a user's decoders

    @model_validator(mode="after")
    def check_decoder_names(self) -> Self:
        """Reject unknown or reserved names, and a list with no decoder for a pair scorer."""
        for name in self.built_in:
            require_known(name, PAIRWISE, "decoder under `built_in`")
        for name in self.own:
            if name in (*PAIRWISE, "given"):
                raise ValueError(f"the name '{name}' under `own` is taken. Choose another")
        if not self.own and set(self.built_in) <= {"joint"}:
            raise ValueError("no decoder reads pair scores. Add one to `built_in`")
        return self


class SelectSettings(SettingsModel):
    """How the decoders of titles and summaries are run and timed."""

    beam_widths: tuple[PositiveInt, ...] = (1, 80, 1345)
    delta: float = Field(default=1e-3, gt=0, lt=1)  # color coding's probability of failure
    time_limit: PositiveFloat = 60.0  # in seconds, for one graph
    # The sweep times each decoder at each of these path lengths, on this many graphs.
    sweep_lengths: tuple[PositiveInt, ...] = Field(default=(2, 4, 6, 8, 10, 12), min_length=1)
    sweep_graphs: PositiveInt = 3
    sweep_time_limit: PositiveFloat = 3.0
    seed: Seed = 42


class ReportSettings(SettingsModel):
    """How the report computes its statistics, and how many examples it shows."""

    long_above: PositiveInt = 10  # a document with more sentences counts as long
    resamples: int = Field(default=2000, ge=100)  # for each interval and paired test
    examples: PositiveInt = 3
    seed: Seed = 42
