"""Imports go down the list of docs/architecture.md, and never round."""

import ast
import re
import shutil
from graphlib import CycleError, TopologicalSorter

import pytest

from project import ROOT

PACKAGE = ROOT / "workflow/sentorder"
TABLE = (
    (ROOT / "docs/architecture.md").read_text().partition("## The package")[2].partition("\n## ")[0]
)
LAYERS = re.findall(r"^\| `(\w+)", TABLE, re.MULTILINE)


def imports_in(package):
    """Return what each module imports, be it inside a function or only for its types."""
    files = {
        ".".join(file.relative_to(package.parent).with_suffix("").parts).removesuffix(
            ".__init__"
        ): file
        for file in package.rglob("*.py")
    }
    graph = {}
    for module, file in files.items():
        nodes = list(ast.walk(ast.parse(file.read_bytes())))
        named = {a.name for node in nodes if isinstance(node, ast.Import) for a in node.names}
        for node in (node for node in nodes if isinstance(node, ast.ImportFrom)):
            assert not node.level, f"{module} has a relative import"
            inner = (f"{node.module}.{alias.name}" for alias in node.names)
            named |= {name if name in files else node.module for name in inner}
        graph[module] = named & set(files)
    return graph


def check(package):
    graph = imports_in(package)
    for module in set(graph) - {"sentorder", "sentorder.__main__"}:
        for other in graph[module]:
            ours, theirs = (LAYERS.index(f"{m}.".split(".")[1]) for m in (module, other))
            assert ours <= theirs, f"{module} imports {other}, which is above it"
    TopologicalSorter(graph).prepare()


def test_imports_go_down_and_never_round():
    check(PACKAGE)
    assert {file.stem for file in PACKAGE.glob("*.py")} == {"__init__", "__main__"}


@pytest.mark.parametrize(
    ("line", "fault"),
    [
        ("from sentorder.inputs import file", AssertionError),
        ("import sentorder.orderer.orderer", AssertionError),
        ("from sentorder.text.prose import split", CycleError),
    ],
)
def test_a_faulty_import_is_found(tmp_path, line, fault):
    copy = shutil.copytree(PACKAGE, tmp_path / "sentorder", ignore=shutil.ignore_patterns("ready"))
    with (copy / "text/labels.py").open("a") as file:
        file.write(f"def late():\n    {line}\n")
    with pytest.raises(fault):
        check(copy)
