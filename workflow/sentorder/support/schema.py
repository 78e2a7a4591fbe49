"""The base of every group of settings."""

from typing import Annotated, Any, Self

from pydantic import BaseModel, ConfigDict, Field

# Names become parts of paths.
Name = Annotated[str, Field(pattern=r"^[A-Za-z0-9][A-Za-z0-9_-]*$")]
Share = Annotated[float, Field(ge=0, lt=1)]
Parts = Annotated[int, Field(ge=1, le=1000)]
Seed = Annotated[int, Field(ge=0, lt=2**31)]


class SettingsModel(BaseModel):
    """Settings that cannot be changed once checked, and among which an unknown key is an error."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    @classmethod
    def part_of(cls, wider: "SettingsModel") -> Self:
        """Return the settings of this group alone, so that the others stay out of a record."""
        return cls(**wider.model_dump(include=set(cls.model_fields)))


def require_known(name: str, known: Any, what: str) -> None:
    if name not in known:
        raise ValueError(f"unknown {what} '{name}'. Use one of: {', '.join(known)}")
