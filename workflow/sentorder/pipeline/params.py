"""Read and validate `params.yaml`, and explain each error in it in one line."""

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
from sentorder.pipeline.settings import Catalog, Settings
from sentorder.scoring.scorers import SCORERS
from sentorder.support.errors import InputError
from sentorder.support.schema import SettingsModel


@contextmanager
def one_line_errors() -> Iterator[None]:
    """Exit with only the message of an `InputError`, which Snakemake would bury in a traceback."""
    try:
        yield
    except InputError as error:
        sys.exit(f"Error: {error}")


def load_settings(path: Path, overrides: Mapping[str, Any] | None = None) -> Settings:
    """Read a settings file, with the experiments and corpora of the files that it includes.

    `overrides` are the values of Snakemake's --config, which take precedence over the file's.
    """
    params = migrate(read_yaml(path))
    params["mirror"] = params.get("mirror") or os.environ.get("SENTORDER_MIRROR") or None
    include = params.get("include")
    if isinstance(include, list):  # any other value is reported by the validation below
        for name in include:
            included = migrate(read_yaml(path.parent / str(name)))
            validate_section(Catalog, included, name)
            add_included_entries(params, included)
    source = f"{path} with --config" if overrides else path
    return validate_section(Settings, apply_overrides(params, overrides or {}), source)


def add_included_entries(params: dict[str, Any], included: dict[str, Any]) -> None:
    """Add an included file's experiments and corpora to `params` in place. Existing names win."""
    for section in ("experiments", "corpora"):
        entries = params.get(section) or {}
        if isinstance(entries, dict):
            candidates = included.get(section, {})
            new_entries = {name: candidates[name] for name in candidates if name not in entries}
            params[section] = entries | new_entries


def read_yaml(path: Path) -> dict[str, Any]:
    """Return the mapping in a YAML file, or raise an `InputError` that says what is wrong."""
    try:
        content = YAML(typ="safe", pure=True).load(path.read_bytes())
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check the path.") from error
    except (YAMLError, ValueError, RecursionError) as error:
        # Drop ruamel's advice on suppressing the check for duplicate keys, and join the lines.
        message = str(error).partition("To suppress")[0]
        cause = " ".join(message.split())
        raise InputError(f"{path} is not valid YAML: {cause}. Correct that line.") from error
    if not isinstance(content, dict):
        raise InputError(f"{path} holds no settings. Start from the project's own params.yaml.")
    return content


def validate_section(section: type[SettingsModel], values: dict[str, Any], source: object) -> Any:
    """Return `values` as a `section`, or raise an `InputError` with one line for each error.

    Each line starts with `source`, the name of the file that the values came from.
    """
    try:
        return section.model_validate(values)
    except ValidationError as error:
        lines = (f"{source}: {explain_error(details)}" for details in error.errors())
        raise InputError("\n".join(lines)) from error


def apply_overrides(base: Any, overrides: Any) -> Any:
    """Return `base` with `overrides` merged in. Nested mappings are merged key by key."""
    if isinstance(overrides, list):
        return [apply_overrides(None, value) for value in overrides]
    if not isinstance(overrides, Mapping):
        return None if overrides == "null" else overrides  # --config passes null as a string
    if not isinstance(base, Mapping):
        base = {}
    overridden = {key: apply_overrides(base.get(key), value) for key, value in overrides.items()}
    return {**base, **overridden}


def explain_error(details: Mapping[str, Any]) -> str:
    """Return a message for one of pydantic's validation errors, with the setting and the fix."""
    # Pydantic's location includes the tag of a dataset's type, such as <ordering>.
    setting = ".".join(str(part) for part in details["loc"] if not str(part).startswith("<"))
    value = details["input"]
    if details["type"] == "extra_forbidden":
        return f"unknown setting `{setting}`. {hint_for_unknown_setting(details['loc'][-1])}"
    if details["type"] == "missing":
        return f"`{setting}` is missing. Add it: see docs/settings.md."
    if details["type"] == "value_error":
        prefix = f"`{setting}`: " if setting else ""
        return f"{prefix}{details['ctx']['error']}."
    if details["type"] == "kind":
        return explain_missing_kind(setting, value)
    if setting == "version" and isinstance(value, int):
        return f"this release cannot read version {value!r}. Upgrade sentorder."
    if setting.startswith("decode.own.") and not setting.endswith("[key]"):
        return f"`{setting}` is {value!r}. Write it as module:function, with no `.py`."
    return f"`{setting}` is {value!r}. {details['msg']}."


def explain_missing_kind(setting: str, value: Any) -> str:
    """Return the message for a key under `train` that is not a valid scorer's section."""
    if not isinstance(value, dict):
        key = setting.rpartition(".")[2]
        return f"unknown setting `{setting}`. {hint_for_unknown_setting(key)}"
    return f"`{setting}` needs a `kind`. Use one of: {', '.join(SCORERS)}."


def hint_for_unknown_setting(key: int | str) -> str:
    """Return the likeliest fix for an unknown key."""
    closest = difflib.get_close_matches(str(key), setting_names(SettingsModel), n=1)
    if not closest:
        return "Remove it: see docs/settings.md."
    if closest[0] == key:
        return "It belongs in another section: see docs/settings.md."
    return f"Did you mean `{closest[0]}`?"


def setting_names(section: type[SettingsModel]) -> set[str]:
    """Return the field names of a settings class and of all its subclasses."""
    return set(section.model_fields).union(*map(setting_names, section.__subclasses__()))
