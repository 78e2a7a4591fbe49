"""Modules that an earlier release had under another name, by which they can still be imported."""

import sys
from importlib import import_module
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from types import ModuleType

MOVED = {
    "sentorder.corpora.own.documents": "sentorder.corpora.own.reading",
    "sentorder.corpora.readers.documents": "sentorder.corpora.readers.own_files",
    "sentorder.evaluation.indexing": "sentorder.evaluation.ordering",
    "sentorder.evaluation.rouge": "sentorder.generation.rouge",
}


class FormerNames(MetaPathFinder, Loader):
    def find_spec(self, name: str, path: object, target: object = None) -> ModuleSpec | None:
        return ModuleSpec(name, self) if name in MOVED else None

    def exec_module(self, module: ModuleType) -> None:
        sys.modules[module.__name__] = import_module(MOVED[module.__name__])
