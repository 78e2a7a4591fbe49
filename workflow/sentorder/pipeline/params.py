"""Read `params.yaml`, and turn whatever is wrong with it into a message."""

import difflib
import os
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from pydantic import ValidationError
from ruamel.yaml import YAML, YAMLError

from sentorder.pipeline.params_migration import migrate
from sentorder.pipeline.settings import Catalogue, Settings
from sentorder.scoring.scorers import SCORERS
from sentorder.support.errors import InputError
from sentorder.support.schema import SettingsModel


@contextmanager
def one_line_errors() -> Iterator[None]:
    """Exit with the message alone, which Snakemake would bury in a traceback."""
    try:
        yield
    except InputError as error:
        sys.exit(f"Error: {error}")


def load_settings(path: Path, overrides: Mapping[str, Any] | None = None) -> Settings:
    """Read a file of settings, with the experiments and corpora of the files that it includes."""
    written = migrate(read_yaml(path))
    written["mirror"] = written.get("mirror") or os.environ.get("SENTORDER_MIRROR") or None
    names = written.get("include")
    for name in names if isinstance(names, list) else ():
        included = migrate(read_yaml(path.parent / str(name)))
        validated(Catalogue, included, name)
        for section in ("experiments", "corpora"):
            if isinstance(own := written.get(section) or {}, dict):
                theirs = included.get(section, {})
                written[section] = own | {key: theirs[key] for key in theirs if key not in own}
    source = f"{path} with --config" if overrides else path
    return validated(Settings, merge(written, overrides or {}), source)


def read_yaml(path: Path) -> dict[str, Any]:
    try:
        written = YAML(typ="safe", pure=True).load(path.read_bytes())
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check the path.") from error
    except (YAMLError, ValueError, RecursionError) as error:
        cause = " ".join(str(error).partition("To suppress")[0].split())
        raise InputError(f"{path} is not valid YAML: {cause}. Correct that line.") from error
    if not isinstance(written, dict):
        raise InputError(f"{path} holds no settings. Start from the project's own params.yaml.")
    return written


def validated(section: type[SettingsModel], written: dict[str, Any], source: object) -> Any:
    try:
        return section.model_validate(written)
    except ValidationError as error:
        raise InputError("\n".join(f"{source}: {fault}" for fault in explain(error))) from error


def merge(base: Any, overrides: Any) -> Any:
    if not isinstance(overrides, Mapping):
        return None if overrides == "null" else overrides  # --config hands it over as a string
    base = base if isinstance(base, Mapping) else {}
    return {**base, **{key: merge(base.get(key), value) for key, value in overrides.items()}}


def explain(error: ValidationError) -> Iterator[str]:
    for fault in error.errors():
        place = ".".join(str(part) for part in fault["loc"] if not str(part).startswith("<"))
        if fault["type"] == "extra_forbidden":
            close = difflib.get_close_matches(
                str(fault["loc"][-1]), setting_names(SettingsModel), n=1
            )
            cure = f"Did you mean `{close[0]}`?" if close else "Remove it: see docs/settings.md."
            if close == [fault["loc"][-1]]:
                cure = "It belongs in another section: see docs/settings.md."
            if fault["loc"][-2:-1] == ("train",) and isinstance(fault["input"], dict):
                cure = f"Name a scorer of scoring/scorers.py: {', '.join(SCORERS)}."
            yield f"unknown setting `{place}`. {cure}"
        elif fault["type"] == "missing":
            yield f"`{place}` is missing. Add it: see docs/settings.md."
        elif fault["type"] == "value_error":
            yield f"{f'`{place}`: ' if place else ''}{fault['ctx']['error']}."
        elif place == "version" and isinstance(fault["input"], int):
            yield f"this release cannot read version {fault['input']!r}. Upgrade sentorder."
        elif place.startswith("decode.own.") and not place.endswith("[key]"):
            yield f"`{place}` is {fault['input']!r}. Write it as module:function, with no `.py`."
        else:
            yield f"`{place}` is {fault['input']!r}. {fault['msg']}."


def setting_names(section: type[SettingsModel]) -> set[str]:
    return set(section.model_fields).union(*map(setting_names, section.__subclasses__()))
