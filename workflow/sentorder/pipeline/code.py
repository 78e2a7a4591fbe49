"""The code of a job: what its script imports, found by reading the source."""

import ast
import hashlib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from sentorder.support.errors import InputError

PACKAGE = Path(__file__).parents[1]
SCRIPTS = PACKAGE.with_name("scripts")
# These shape no result. Of settings and of tables of names, a key holds the values that it uses.
PLUMBING = (
    *("pipeline/*", "pipeline/plan/*", "settings.py", "formats.py", "scorers.py", "decoders.py"),
    *("support/errors.py", "support/progress.py", "support/schema.py", "support/workspace.py"),
    *("models/hub.py", "models/devices.py", "models/ready.py", "corpora/download.py"),
)


@dataclass(frozen=True)
class Code:
    files: tuple[Path, ...]

    def __repr__(self) -> str:
        return f"{len(self.files)} files"

    def hashes(self) -> list[tuple[str, str]]:
        return [(file.name, syntax_hash(file)) for file in self.files]


@cache
def code_of(source: Path | str) -> Code:
    """A source is a file, or the name of what a job finds in a table: `module[:function]`."""
    found: set[Path] = set()
    waiting = [entry_of(source)]
    while waiting:
        file, function = waiting.pop()
        found.add(file)
        used = imported_by(file, function) if file.suffix == ".py" else ()
        waiting += [(other, "") for other in used if other not in found and not is_plumbing(other)]
    return Code(tuple(sorted(found)))


def whole_package() -> Code:
    return Code(tuple(sorted(file for file in PACKAGE.rglob("*.py") if not is_plumbing(file))))


def entry_of(source: Path | str) -> tuple[Path, str]:
    if isinstance(source, Path):
        return source, ""
    module, _, function = source.partition(":")
    if not (file := file_of(module)):
        raise InputError(
            f"There is no module {module} in {PACKAGE}. Correct its line in the table."
        )
    return file, function


def file_of(module: str) -> Path | None:
    package, *names = module.split(".")
    path = PACKAGE.joinpath(*names)
    files = (path / "__init__.py", path.with_suffix(".py")) if package == PACKAGE.name else ()
    return next(filter(Path.is_file, files), None)


def is_plumbing(file: Path) -> bool:
    return file == PACKAGE / "__init__.py" or any(map(file.relative_to(PACKAGE).match, PLUMBING))


@cache
def imported_by(file: Path, function: str = "") -> list[Path]:
    """Return the package's modules that a file imports, and the data files that it names.

    With a `function`, other functions count only if something in the file uses them.
    """
    tree, found = tree_of(file), list[Path | None]()
    called = {function, *(node.id for node in ast.walk(tree) if isinstance(node, ast.Name))}
    data = {p.name: p for p in file.parent.glob("*.*") if p.suffix != ".py" and p.is_file()}
    for statement in tree.body:
        if function and isinstance(statement, ast.FunctionDef) and statement.name not in called:
            continue
        for node in ast.walk(statement):
            found += modules_in(node, file)
            if isinstance(node, ast.Constant) and isinstance(node.value, str):
                found.append(data.get(node.value))
    return [path for path in found if path]


def modules_in(node: ast.AST, file: Path) -> Iterator[Path | None]:
    if isinstance(node, ast.Import):
        yield from (file_of(alias.name) for alias in node.names)
    elif isinstance(node, ast.ImportFrom):
        base = file.parents[node.level - 1].relative_to(PACKAGE.parent).parts if node.level else ()
        module = ".".join(filter(None, [*base, node.module]))
        yield from (file_of(f"{module}.{alias.name}") or file_of(module) for alias in node.names)


@cache
def tree_of(file: Path) -> ast.Module:
    try:
        return ast.parse(file.read_bytes(), file)
    except SyntaxError as error:
        raise InputError(f"{file}, line {error.lineno}: {error.msg}. Correct it.") from error


@cache
def syntax_hash(file: Path) -> str:
    """Hash a file without its comments, docstrings, layout and line ends."""
    shape = outline(tree_of(file)) if file.suffix == ".py" else file.read_bytes().splitlines()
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
