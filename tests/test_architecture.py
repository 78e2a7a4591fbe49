import ast

from project import ROOT

PACKAGE = ROOT / "workflow/sentorder"
# Each may import only what stands before it.
LAYERS = ["errors", "limits", "progress", "schema", "storage", "workspace", "parts"]
LAYERS += [
    "decoding",
    "text",
    "inputs",
    "corpora",
    "scoring",
    "reranking",
    "mending",
    "generation",
    "ordered",
]
LAYERS += ["orderer", "evaluation", "report"]
LAYERS += ["settings", "pipeline", "own_models", "commands", "__main__", "__init__"]


def test_imports_go_one_way():
    for file in PACKAGE.rglob("*.py"):
        layer = file.relative_to(PACKAGE).parts[0].removesuffix(".py")
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.ImportFrom) and (node.module or "").startswith("sentorder."):
                assert LAYERS.index(node.module.split(".")[1]) <= LAYERS.index(layer), file
