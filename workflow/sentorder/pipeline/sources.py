"""The source files that a job's result depends on: its modules, their imports and data."""

import ast
from collections.abc import Iterable
from functools import cache
from pathlib import Path

PACKAGE = Path(__file__).parents[1]

# These shape no result: a job's key holds the values of its settings, not their definitions.
IGNORED = {"sentorder", *(f"sentorder.{m}" for m in ("errors", "progress", "schema", "settings"))}
DATA = ("*.csv", "*.html")


def source_files(modules: Iterable[str]) -> list[Path]:
    found: set[Path] = set()
    waiting = set(modules)
    while waiting:
        module = waiting.pop()
        path = PACKAGE.parent / f"{module.replace('.', '/')}.py"
        if module not in IGNORED and path not in found and path.is_file():
            found.add(path)
            waiting |= imports_of(path)
    found |= {data for path in found for kind in DATA for data in path.parent.glob(kind)}
    return sorted(found)


@cache
def imports_of(path: Path) -> frozenset[str]:
    names: set[str] = set()
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            names.update(alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module:
            names.update([node.module, *(f"{node.module}.{alias.name}" for alias in node.names)])
    return frozenset(name for name in names if name.startswith("sentorder."))
