"""Imports follow the layer order in docs/architecture.md, and have no cycles."""

import ast
import re
import shutil
from graphlib import CycleError, TopologicalSorter

import pytest

from project import ROOT

PACKAGE = ROOT / "workflow/sentorder"
ARCHITECTURE = (ROOT / "docs/architecture.md").read_text()
PACKAGE_SECTION = ARCHITECTURE.partition("## The package")[2].partition("\n## ")[0]
LAYERS = re.findall(r"^\| `(\w+)", PACKAGE_SECTION, re.MULTILINE)  # the highest first


def module_name(file, package):
    parts = file.relative_to(package.parent).with_suffix("").parts
    return ".".join(parts).removesuffix(".__init__")


def import_graph(package):
    """Return the package's modules that each imports, also inside functions or only for types."""
    files = {module_name(file, package): file for file in package.rglob("*.py")}
    graph = {}
    for module, file in files.items():
        imported = set()
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.Import):
                imported.update(alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                assert not node.level, f"{module} has a relative import"
                for alias in node.names:
                    submodule = f"{node.module}.{alias.name}"
                    imported.add(submodule if submodule in files else node.module)
        graph[module] = imported & set(files)
    return graph


def layer_of(module):
    """Return the index of a module's layer. `sentorder` itself has none, and raises an error."""
    subpackage = module.partition(".")[2].partition(".")[0]
    return LAYERS.index(subpackage)


def check_imports(package):
    graph = import_graph(package)
    for module in set(graph) - {"sentorder", "sentorder.__main__"}:
        for other in graph[module]:
            message = f"{module} imports {other}, which is in a higher layer"
            assert layer_of(module) <= layer_of(other), message
    TopologicalSorter(graph).prepare()  # raises CycleError


def test_imports_follow_the_layer_order_and_have_no_cycles():
    check_imports(PACKAGE)
    assert {file.stem for file in PACKAGE.glob("*.py")} == {"__init__", "__main__"}


@pytest.mark.parametrize(
    ("line", "error"),
    [
        ("from sentorder.inputs import file", AssertionError),
        ("import sentorder.orderer.orderer", AssertionError),
        ("from sentorder.text.prose import split", CycleError),
    ],
)
def test_an_upward_or_circular_import_is_detected(tmp_path, line, error):
    copy = shutil.copytree(PACKAGE, tmp_path / "sentorder", ignore=shutil.ignore_patterns("ready"))
    with (copy / "text/labels.py").open("a") as file:
        file.write(f"def late():\n    {line}\n")
    with pytest.raises(error):
        check_imports(copy)
