"""The base of every group of settings."""

from typing import Self

from pydantic import BaseModel, ConfigDict


class Section(BaseModel):
    """Settings that cannot be changed once checked, and among which an unknown key is an error."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    @classmethod
    def part_of(cls, wider: "Section") -> Self:
        """Return the settings of this group alone, so that the others stay out of a job's key."""
        return cls(**wider.model_dump(include=set(cls.model_fields)))
