"""The code of a job: every file of the package that its script imports, and a hash of each."""

import ast
import hashlib
import sys
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

from sentorder.support.errors import InputError

PACKAGE = Path(__file__).parents[1]
WORKFLOW = PACKAGE.parent
ALL = "*"  # as a function's name, every function; as a module's, the whole package


@cache
def code_hashes(script: str, *modules: str) -> dict[str, str]:
    """Hash what a script imports, and the `module[:function]` that it looks up by name."""
    waiting = [(WORKFLOW / "scripts" / f"{script}.py", ALL)]
    for name in modules:
        module, _, function = name.partition(":")
        if module == ALL:
            waiting += [(file, ALL) for file in PACKAGE.rglob("*.py")]
        elif file_of(module):
            waiting += executed_by(module, function or ALL)
        else:
            raise InputError(f"There is no module {module} in {PACKAGE}. Correct its table.")
    found = set()
    while waiting:
        if (entry := waiting.pop()) not in found:
            found.add(entry)
            waiting += imported_by(*entry)
    files = sorted({file for file, _ in found})
    return {file.relative_to(WORKFLOW).as_posix(): syntax_hash(file) for file in files}


def check_code(hashes: dict[str, str]) -> None:
    """Refuse to run code other than that which the job's record will name."""
    for name, planned in hashes.items():
        if syntax_hash(WORKFLOW / name) != planned:
            raise InputError(f"{name} was edited while the workflow ran. Run it again.")
    for file in filter(None, map(file_of, list(sys.modules))):
        if (name := file.relative_to(WORKFLOW).as_posix()) not in hashes:
            raise InputError(f"No import leads to {name}. Import it, or name it in `code_of`.")


def file_of(module: str) -> Path | None:
    package, *names = module.split(".")
    path = PACKAGE.joinpath(*names)
    files = (path / "__init__.py", path.with_suffix(".py")) if package == PACKAGE.name else ()
    return next(filter(Path.is_file, files), None)


def executed_by(module: str, function: str = ALL) -> Iterator[tuple[Path, str]]:
    """Yield a module's file, and those of its packages, whose functions an import does not call."""
    while module:
        if file := file_of(module):
            yield file, function
        module = module.rpartition(".")[0]
        function = ""


@cache
def imported_by(file: Path, function: str) -> list[tuple[Path, str]]:
    """Return the modules that a file imports, and the data files beside it that it names."""
    if file.suffix != ".py":
        return []
    tree = tree_of(file)
    used = {function, *(node.id for node in ast.walk(tree) if isinstance(node, ast.Name))}
    data = {path.name: path for path in file.parent.glob("*.*") if path.suffix != ".py"}
    found: list[tuple[Path, str]] = []
    for statement in tree.body:
        if isinstance(statement, ast.FunctionDef) and used.isdisjoint({ALL, statement.name}):
            continue
        if isinstance(statement, ast.If) and ast.unparse(statement.test) == "TYPE_CHECKING":
            continue
        for node in ast.walk(statement):
            found += [entry for module in modules_in(node, file) for entry in executed_by(module)]
            if isinstance(node, ast.Constant) and node.value in data:
                found.append((data[str(node.value)], ALL))
    return found


def modules_in(node: ast.AST, file: Path) -> Iterator[str]:
    if isinstance(node, ast.Import):
        yield from (alias.name for alias in node.names)
    elif isinstance(node, ast.ImportFrom):
        base = file.parents[node.level - 1].relative_to(WORKFLOW).parts if node.level else ()
        module = ".".join(filter(None, [*base, node.module]))
        inner = (f"{module}.{alias.name}" for alias in node.names)
        yield from (name if file_of(name) else module for name in inner)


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
    return hashlib.sha256(ascii(shape).encode()).hexdigest()[:12]


def outline(node: Any) -> Any:
    """Return a syntax tree as plain values. Unlike `ast.dump`, it is the same in every Python."""
    if isinstance(node, list):
        return [outline(item) for item in node if not is_docstring(item)]
    if not isinstance(node, ast.AST):
        return node
    fields = ((name, outline(value)) for name, value in ast.iter_fields(node))
    return type(node).__name__, [field for field in fields if field[1] not in (None, [])]


def is_docstring(node: Any) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
