"""The key that names a result: a hash of its rule's settings, code and inputs."""

import ast
import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from sentorder.errors import InputError
from sentorder.pipeline.inputs import Input

PACKAGE = Path(__file__).parents[1]
SCRIPTS = PACKAGE.with_name("scripts")
# These shape no result. Of settings and of tables of names, a key holds the values that it uses.
PLUMBING = (
    *("pipeline/*", "errors.py", "progress.py", "schema.py", "workspace.py"),
    *("settings.py", "__init__.py", "formats.py", "scorers.py", "decoders.py"),
    *("scoring/hub.py", "scoring/devices.py", "scoring/ready.py"),
)


def key(rule: str, wildcards: Mapping, inputs: Mapping, params: Mapping) -> str:
    """The inputs are other results, whose paths hold their keys. `after` only delays a job."""
    wildcards = {name: value for name, value in wildcards.items() if name != "key"}
    inputs = {name: paths(value) for name, value in inputs.items() if name != "after"}
    content = [Code((SCRIPTS / f"{rule}.py",)), wildcards, inputs, dict(params.items())]
    text = json.dumps(content, sort_keys=True, default=identity)
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def paths(value: Any) -> list[str]:
    return [str(value)] if isinstance(value, str | Path) else list(map(str, value))


def identity(value: Any) -> Any:
    if isinstance(value, Input):
        return value.identity
    if isinstance(value, Code):
        return [(file.name, meaning(file)) for file in value.files]
    if isinstance(value, BaseModel):
        return value.model_dump(mode="json", exclude_none=True, exclude={"checkpoint_steps"})
    return value.as_posix()


@dataclass(frozen=True)
class Code:
    files: tuple[Path, ...]

    def __repr__(self) -> str:
        return f"{len(self.files)} files"


@cache
def code(*patterns: str) -> Code:
    """Return the package's files that match a pattern, and no later one that starts with `!`."""
    files: set[Path] = set()
    for pattern in ("storage.py", *patterns):
        found = set(PACKAGE.glob(pattern.removeprefix("!")))
        files = files - found if pattern.startswith("!") else files | found
    return Code(tuple(sorted(file for file in files if not is_plumbing(file))))


def is_plumbing(file: Path) -> bool:
    return any(map(file.relative_to(PACKAGE).match, PLUMBING))


@cache
def meaning(file: Path) -> str:
    """Hash a file without its comments, docstrings, layout and line ends."""
    content = file.read_bytes()
    try:
        shape = outline(ast.parse(content, file)) if file.suffix == ".py" else content.splitlines()
    except SyntaxError as error:
        raise InputError(f"{file}, line {error.lineno}: {error.msg}. Correct it.") from error
    return hashlib.sha256(ascii(shape).encode()).hexdigest()


def outline(node: Any) -> Any:
    """Unlike `ast.dump`, this is the same in every Python, so that results can be shared."""
    if isinstance(node, list):
        return [outline(item) for item in node if not is_docstring(item)]
    if not isinstance(node, ast.AST):
        return node
    fields = ((name, outline(value)) for name, value in ast.iter_fields(node))
    return type(node).__name__, [field for field in fields if field[1] not in (None, [])]


def is_docstring(node: Any) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
