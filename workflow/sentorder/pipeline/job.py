"""A job: one call of a stage, with a key that hashes all that its result depends on."""

import hashlib
import json
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from sentorder.pipeline.inputs import Input
from sentorder.pipeline.sources import PACKAGE, source_files


@dataclass(frozen=True)
class Output:
    """A file that another job writes, or by default its whole folder."""

    job: "Job"
    name: str = ""


@dataclass(frozen=True, eq=False)
class Job:
    stage: str
    name: str
    function: str  # "module:name"; its first argument is the folder to write to
    arguments: dict[str, Any]
    folder: Path
    files: tuple[str, ...]  # the job runs again if one of these is missing
    modules: tuple[str, ...] = ()  # those that it imports by name
    hash_source: bool = True
    keep: bool = False  # costly: its result is kept under its key and never made twice
    neural: bool = False  # it can use a GPU, or several cores
    timed: bool = False  # it measures time, so it runs alone
    key_folder: Path | None = None  # if not `folder`

    @cached_property
    def sources(self) -> list[Path]:
        modules = [self.function.partition(":")[0], *self.modules]
        return source_files(modules) if self.hash_source else []

    @cached_property
    def key(self) -> str:
        source = {p.relative_to(PACKAGE).as_posix(): p.read_text("utf-8") for p in self.sources}
        content = [self.function, map_leaves(self.arguments, identity), source]
        return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()[:16]

    @property
    def key_file(self) -> Path:
        return (self.key_folder or self.folder) / f"{self.key}.key"

    @property
    def outputs(self) -> list[Path]:
        return [self.key_file, *(self.folder / name for name in self.files)]

    @property
    def is_done(self) -> bool:
        return all(path.exists() for path in self.outputs)

    @property
    def needs(self) -> list["Job"]:
        leaves: list[Any] = []
        map_leaves(self.arguments, leaves.append)
        return list(dict.fromkeys(leaf.job for leaf in leaves if isinstance(leaf, Output)))

    @property
    def values(self) -> dict[str, Any]:
        return map_leaves(self.arguments, value)


def map_leaves(tree: Any, function: Callable[[Any], Any]) -> Any:
    if isinstance(tree, dict):
        return {name: map_leaves(branch, function) for name, branch in tree.items()}
    if isinstance(tree, list):
        return [map_leaves(branch, function) for branch in tree]
    return function(tree)


def identity(argument: Any) -> Any:
    if isinstance(argument, Output):
        return [argument.job.key, argument.name]
    if isinstance(argument, BaseModel):
        return argument.model_dump(mode="json", exclude_none=True)
    return argument.identity if isinstance(argument, Input) else argument


def value(argument: Any) -> Any:
    if isinstance(argument, Output):
        return argument.job.folder / argument.name
    return argument.value if isinstance(argument, Input) else argument
