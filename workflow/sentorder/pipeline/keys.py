"""The key that names a result: a hash of its rule's settings, code and inputs."""

import hashlib
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from sentorder.pipeline.code import SCRIPTS, Code, code_of
from sentorder.pipeline.inputs import Input


def script_code(rule: str) -> Code:
    return code_of(SCRIPTS / f"{rule}.py")


def key(rule: str, wildcards: Mapping, inputs: Mapping, params: Mapping) -> str:
    """The inputs are other results, whose paths hold their keys. `after` only delays a job."""
    wildcards = {name: value for name, value in wildcards.items() if name != "key"}
    inputs = {name: paths(value) for name, value in inputs.items() if name != "after"}
    content = [script_code(rule), wildcards, inputs, dict(params.items())]
    text = json.dumps(content, sort_keys=True, default=identity)
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def paths(value: Any) -> list[str]:
    return [str(value)] if isinstance(value, str | Path) else list(map(str, value))


def identity(value: Any) -> Any:
    if isinstance(value, Input):
        return value.identity
    if isinstance(value, Code):
        return value.hashes()
    if isinstance(value, BaseModel):
        return value.model_dump(mode="json", exclude_none=True, exclude={"checkpoint_steps"})
    return value.as_posix()
