"""Settings for where a corpus comes from, and how it is split and mixed."""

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

MANIFEST_FOLDER = Path(__file__).with_name("manifests")


class File(SettingsModel):
    """A file or folder of a corpus: either a local one, or one from the mirror or upstream."""

    name: str = ""  # its path in the mirror
    url: Annotated[str, Field(pattern=r"^https?://")] | None = None
    package: str | None = None  # the requirement of a wheel, for pip to download
    local: str | None = None  # a path inside `local_folder`
    sha256: Annotated[str, Field(pattern=r"^[0-9a-f]{64}$")] | None = None
    git_blob: Annotated[str, Field(pattern=r"^[0-9a-f]{40}$")] | None = None  # Git's hash of it
    stand_in: "File | None" = None  # another file in the mirror that gives the same documents
    manifest: Name | None = None  # for a folder: the CSV file in manifests/ that lists its files

    @model_validator(mode="after")
    def check_single_source(self) -> Self:
        """Require either `local` with no other key, or a `name`."""
        keys_set = self.model_fields_set & set(File.model_fields)
        if self.local and keys_set != {"local"}:
            raise ValueError("a `local` file takes no other key. Remove the others")
        if not self.local and not self.stored_name.strip("."):
            raise ValueError("give either `local`, or `name` with `url` or `package`")
        return self

    @property
    def stored_name(self) -> str:
        """The file's path in the download folder: `name` without any ".." or leading "/"."""
        return "/".join(part for part in PurePosixPath(self.name).parts if part not in {"..", "/"})


def expand_manifest(file: File) -> list[File]:
    """Return the files that a folder's manifest lists, or the file itself if it has no manifest."""
    if not file.manifest:
        return [file]
    manifest = MANIFEST_FOLDER / f"{file.manifest}.csv"
    if not manifest.is_file():
        raise InputError(f"params.yaml: {manifest} does not exist. Correct `manifest`.")
    rows = list(csv.reader(manifest.read_text("utf-8").splitlines()))
    members = []
    for name, sha256 in rows[1:]:  # after the header
        url = f"{file.url}/{name}" if file.url else None
        members.append(File(name=f"{file.name}/{name}", url=url, sha256=sha256))
    return members


class Corpus(SettingsModel):
    """A corpus: its files, its format, and the options of that format's reader."""

    format: str = "documents"
    files: dict[Name, File] = Field(min_length=1)  # by role, such as "train" or "archive"
    options: Any = Field({}, validate_default=True)
    # The number of documents that the corpus must have, before any are dropped.
    documents: dict[Literal["train", "dev", "test", "all"], PositiveInt] = Field(default={})
    documents_tolerance: Share = 0.0  # for a count that depends on how sentences are split
    note: str = ""  # printed under every table
    label: str = ""  # the corpus's name in figures and in the papers' tables

    @field_validator("format")
    @classmethod
    def check_format(cls, name: str) -> str:
        """Require a format that has a reader."""
        require_known(name, READERS, "format")
        return name

    @field_validator("options")
    @classmethod
    def parse_reader_options(cls, options: Any, info: ValidationInfo) -> Any:
        """Convert the options to the `Options` model of the format's reader."""
        if "format" not in info.data:  # the format is invalid, which is reported separately
            return options
        reader = importlib.import_module(READERS[info.data["format"]])
        return reader.Options.model_validate(options)


class Caps(SettingsModel):
    """The maximum number of documents in each split. A split without one is not limited."""

    train: PositiveInt | None = None
    dev: PositiveInt | None = None
    test: PositiveInt | None = None


class SplitSettings(SettingsModel):
    """Settings for filtering, splitting and sampling the documents of an ordering corpus."""

    max_documents: Caps = Caps()
    min_sentences: int = Field(default=2, ge=2, le=200)
    max_sentences: int = Field(40, ge=2, le=200)
    # The shares of the training documents that fill a split which the corpus lacks.
    dev_share: Share = 0.1
    test_share: Share = 0.1
    seed: Seed = 42

    @model_validator(mode="after")
    def check_sentence_range(self) -> Self:
        """Require that `min_sentences` is not above `max_sentences`."""
        if self.min_sentences > self.max_sentences:
            raise ValueError(
                f"`min_sentences` is above `max_sentences`, {self.max_sentences}. "
                "Raise `max_sentences`"
            )
        return self


class Mixture(SettingsModel):
    """Settings for a training set that is drawn from several datasets."""

    documents: dict[Name, PositiveInt] = Field(min_length=1)  # how many to draw from each dataset
    dev_documents: PositiveInt = 100  # from each dataset
    lower_case_share: float = Field(0.0, ge=0, le=1)  # the share of documents to lowercase


class SectionSplitSettings(SettingsModel):
    """Settings for filtering, splitting and sampling the sections of a corpus of titles."""

    min_words: int = Field(100, ge=10)
    test_share: float = Field(default=0.3, gt=0, lt=1)  # of the files
    max_train: PositiveInt | None = None
    max_test: PositiveInt | None = None
    seed: Seed = 42
