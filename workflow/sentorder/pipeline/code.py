"""Find and hash the code of a job: its script, and every file of the package that it imports.

Snakemake tracks only the script, so without these hashes an edit of the package would rerun no job.
"""

import ast
import hashlib
import sys
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

from sentorder.support.errors import InputError

PACKAGE_DIR = Path(__file__).parents[1]
WORKFLOW_DIR = PACKAGE_DIR.parent
ALL = "*"  # as a function name, every function; as a module name, the whole package

# A file, and which of its top-level functions may be called: one name, ALL, or "" for none.
Dependency = tuple[Path, str]


@cache
def code_hashes(script: str, *modules: str) -> dict[str, str]:
    """Return the hash of each file that a script depends on, by its path under workflow/.

    `modules` are those that the script loads by name, which no import statement reveals. Each is
    `module`, ALL, or `module:function` to ignore the imports of the functions that are not called.
    """
    pending = [(WORKFLOW_DIR / "scripts" / f"{script}.py", ALL)]
    for name in modules:
        module, _, function = name.partition(":")
        if module == ALL:
            pending += [(file, ALL) for file in PACKAGE_DIR.rglob("*.py")]
        elif module_file(module):
            pending += files_run_by_import(module, function or ALL)
        else:
            raise InputError(
                f"There is no module {module} in {PACKAGE_DIR}. Correct its name in the table of "
                "scorers, decoders or corpus formats."
            )
    visited = set()
    while pending:
        dependency = pending.pop()
        if dependency not in visited:
            visited.add(dependency)
            pending += direct_dependencies(*dependency)
    files = sorted({file for file, _ in visited})
    return {file.relative_to(WORKFLOW_DIR).as_posix(): syntax_hash(file) for file in files}


def check_code(hashes: dict[str, str]) -> None:
    """Raise an error if a file differs from its hash, or if a loaded module has no hash.

    In both cases the job's record would describe code other than the code that ran.
    """
    for name, planned_hash in hashes.items():
        if syntax_hash(WORKFLOW_DIR / name) != planned_hash:
            raise InputError(f"{name} was edited while the workflow ran. Run it again.")
    for module in list(sys.modules):
        file = module_file(module)
        if not file:
            continue
        name = file.relative_to(WORKFLOW_DIR).as_posix()
        if name not in hashes:
            raise InputError(
                f"{name} was loaded by name, so its code is not tracked. Import it, or pass it to "
                "`code_of`."
            )


def module_file(module: str) -> Path | None:
    """Return the source file of a module, or None if it is not a module of this package."""
    package, *names = module.split(".")
    if package != PACKAGE_DIR.name:
        return None
    path = PACKAGE_DIR.joinpath(*names)
    for file in (path / "__init__.py", path.with_suffix(".py")):
        if file.is_file():
            return file
    return None


def files_run_by_import(module: str, function: str = ALL) -> Iterator[Dependency]:
    """Yield a module's file, and then the `__init__.py` of each package that contains it."""
    while module:
        if file := module_file(module):
            yield file, function
        module = module.rpartition(".")[0]
        function = ""  # importing a submodule calls none of its package's functions


@cache
def direct_dependencies(file: Path, function: str) -> list[Dependency]:
    """Return the modules that a file imports, and the data files in its folder that it names.

    Unless `function` is ALL, a top-level function counts only if it is `function` or if the file
    refers to it. Imports under `if TYPE_CHECKING` never count.
    """
    if file.suffix != ".py":
        return []
    tree = parse_file(file)
    used_names = {function, *(node.id for node in ast.walk(tree) if isinstance(node, ast.Name))}
    data_files = {path.name: path for path in file.parent.glob("*.*") if path.suffix != ".py"}
    dependencies: list[Dependency] = []
    for statement in tree.body:
        if isinstance(statement, ast.FunctionDef) and used_names.isdisjoint({ALL, statement.name}):
            continue
        if isinstance(statement, ast.If) and ast.unparse(statement.test) == "TYPE_CHECKING":
            continue
        for node in ast.walk(statement):
            for module in imported_modules(node, file):
                dependencies += files_run_by_import(module)
            if isinstance(node, ast.Constant) and node.value in data_files:
                dependencies.append((data_files[str(node.value)], ALL))
    return dependencies


def imported_modules(node: ast.AST, file: Path) -> Iterator[str]:
    """Yield the full name of each module that a node of `file` imports, if it is an import."""
    if isinstance(node, ast.Import):
        yield from (alias.name for alias in node.names)
    elif isinstance(node, ast.ImportFrom):
        parts: list[str] = []
        if node.level:  # a relative import
            parts += file.parents[node.level - 1].relative_to(WORKFLOW_DIR).parts
        if node.module:
            parts.append(node.module)
        module = ".".join(parts)
        for alias in node.names:
            submodule = f"{module}.{alias.name}"
            yield submodule if module_file(submodule) else module


@cache
def parse_file(file: Path) -> ast.Module:
    """Return the syntax tree of a Python file, and report a syntax error in one line."""
    try:
        return ast.parse(file.read_bytes(), file)
    except SyntaxError as error:
        raise InputError(f"{file}, line {error.lineno}: {error.msg}. Correct it.") from error


@cache
def syntax_hash(file: Path) -> str:
    """Hash a file, ignoring line endings and, in Python, comments, docstrings and formatting."""
    is_python = file.suffix == ".py"
    content = to_plain_values(parse_file(file)) if is_python else file.read_bytes().splitlines()
    return hashlib.sha256(ascii(content).encode()).hexdigest()[:12]


def to_plain_values(node: Any) -> Any:
    """Return a syntax tree as nested lists and tuples, without docstrings and empty fields.

    Unlike the output of `ast.dump`, the result is the same in every version of Python.
    """
    if isinstance(node, list):
        return [to_plain_values(item) for item in node if not is_docstring(item)]
    if not isinstance(node, ast.AST):
        return node
    fields = ((name, to_plain_values(value)) for name, value in ast.iter_fields(node))
    non_empty_fields = [(name, value) for name, value in fields if value not in (None, [])]
    return type(node).__name__, non_empty_fields


def is_docstring(node: Any) -> bool:
    """Return whether a node is a statement that is only a constant, as a docstring is."""
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
