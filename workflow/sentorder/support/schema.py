"""The pydantic base class and the field types that all settings share."""

from typing import Annotated, Any, Self

from pydantic import BaseModel, ConfigDict, Field

# Names become parts of paths, so they are limited to letters, digits, "_" and "-".
Name = Annotated[str, Field(pattern=r"^[A-Za-z0-9][A-Za-z0-9_-]*$")]
Share = Annotated[float, Field(ge=0, lt=1)]
Parts = Annotated[int, Field(ge=1, le=1000)]  # the number of jobs that a stage is divided into
Seed = Annotated[int, Field(ge=0, lt=2**31)]


class SettingsModel(BaseModel):
    """An immutable group of settings, in which an unknown key is an error."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    @classmethod
    def extract_from(cls, settings: "SettingsModel") -> Self:
        """Build this group from the matching fields of a larger group of settings.

        This keeps settings that a job does not use out of its record.
        """
        return cls(**settings.model_dump(include=set(cls.model_fields)))


def require_known(name: str, valid_names: Any, description: str) -> None:
    """Raise `ValueError`, listing the valid names, if `name` is not one of them.

    `description` says what kind of name it is, such as "format" or "corpus".
    """
    if name not in valid_names:
        raise ValueError(f"unknown {description} '{name}'. Use one of: {', '.join(valid_names)}")
