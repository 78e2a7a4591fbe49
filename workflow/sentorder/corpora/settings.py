"""Where a corpus comes from, and how it is split."""

import csv
import importlib
from pathlib import Path, PurePosixPath
from typing import Annotated, Any, Literal, Self

from pydantic import (
    Field,
    PositiveInt,
    ValidationInfo,
    field_validator,
    model_validator,
)

from sentorder.corpora.formats import READERS
from sentorder.support.errors import InputError
from sentorder.support.schema import Name, Seed, SettingsModel, Share, require_known

MANIFESTS = Path(__file__).with_name("manifests")


class File(SettingsModel):
    name: str = ""
    url: Annotated[str, Field(pattern=r"^https?://")] | None = None
    package: str | None = None
    local: str | None = None
    sha256: Annotated[str, Field(pattern=r"^[0-9a-f]{64}$")] | None = None
    git_blob: Annotated[str, Field(pattern=r"^[0-9a-f]{40}$")] | None = None
    stand_in: "File | None" = None
    manifest: Name | None = None

    @model_validator(mode="after")
    def has_one_source(self) -> Self:
        if self.local and self.model_fields_set & set(File.model_fields) != {"local"}:
            raise ValueError("a `local` file takes no other key. Remove the others")
        if not self.local and not self.stored_name.strip("."):
            raise ValueError("give either `local`, or `name` with `url` or `package`")
        return self

    @property
    def stored_name(self) -> str:
        """The name, without any part that would lead out of the download folder."""
        return "/".join(p for p in PurePosixPath(self.name).parts if p not in {"..", "/"})


def members(file: File) -> list[File]:
    """Return the file itself or, if it is a folder with a manifest, the files in it."""
    if not file.manifest:
        return [file]
    if not (manifest := MANIFESTS / f"{file.manifest}.csv").is_file():
        raise InputError(f"params.yaml: {manifest} does not exist. Correct `manifest`.")
    return [
        File(name=f"{file.name}/{name}", url=file.url and f"{file.url}/{name}", sha256=sha256)
        for name, sha256 in list(csv.reader(manifest.read_text("utf-8").splitlines()))[1:]
    ]


class Corpus(SettingsModel):
    format: str = "documents"
    files: dict[Name, File] = Field(min_length=1)
    options: Any = Field({}, validate_default=True)
    documents: dict[Literal["train", "dev", "test", "all"], PositiveInt] = Field(default={})
    documents_tolerance: Share = 0.0  # for a count that depends on how sentences are split
    note: str = ""
    label: str = ""

    @field_validator("format")
    @classmethod
    def is_known(cls, name: str) -> str:
        require_known(name, READERS, "format")
        return name

    @field_validator("options")
    @classmethod
    def suit_the_format(cls, options: Any, info: ValidationInfo) -> Any:
        if "format" not in info.data:
            return options
        return importlib.import_module(READERS[info.data["format"]]).Options.model_validate(options)


class Caps(SettingsModel):
    train: PositiveInt | None = None
    dev: PositiveInt | None = None
    test: PositiveInt | None = None


class SplitSettings(SettingsModel):
    max_documents: Caps = Caps()
    min_sentences: int = Field(default=2, ge=2, le=200)
    max_sentences: int = Field(40, ge=2, le=200)
    dev_share: Share = 0.1
    test_share: Share = 0.1
    seed: Seed = 42

    @model_validator(mode="after")
    def some_length_is_left(self) -> Self:
        if self.min_sentences > self.max_sentences:
            raise ValueError(
                f"`min_sentences` is above `max_sentences`, {self.max_sentences}. Raise that"
            )
        return self


class Mixture(SettingsModel):
    documents: dict[Name, PositiveInt] = Field(min_length=1)
    dev_documents: PositiveInt = 100
    lower_case_share: float = Field(0.0, ge=0, le=1)


class SectionSplitSettings(SettingsModel):
    min_words: int = Field(100, ge=10)
    test_share: float = Field(default=0.3, gt=0, lt=1)
    max_train: PositiveInt | None = None
    max_test: PositiveInt | None = None
    seed: Seed = 42
