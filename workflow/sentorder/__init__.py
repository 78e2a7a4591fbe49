"""Put sentences in order.

Each public name is imported on first use, so `import sentorder` loads no heavy library.
"""

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from sentorder.decoding.batch import best_order_batch as best_order_batch
    from sentorder.decoding.best_order import best_order as best_order
    from sentorder.decoding.best_orders import best_orders as best_orders
    from sentorder.decoding.best_selections import best_selections as best_selections
    from sentorder.decoding.confidence import confidence as confidence
    from sentorder.decoding.decode import decode as decode
    from sentorder.decoding.result import Result as Result
    from sentorder.decoding.select import select as select
    from sentorder.evaluation.metrics import evaluate as evaluate
    from sentorder.generation.titles.writing import title as title
    from sentorder.mending.constraints import Constraints as Constraints
    from sentorder.orderer.ordered import Ordered as Ordered
    from sentorder.orderer.orderer import Orderer as Orderer
    from sentorder.orderer.summarize import summarize as summarize
    from sentorder.support.errors import InputError as InputError
    from sentorder.text.prose import split as split

# The module that defines each public name.
_MODULES = {
    "Constraints": "mending.constraints",
    "InputError": "support.errors",
    "Ordered": "orderer.ordered",
    "Orderer": "orderer.orderer",
    "Result": "decoding.result",
    "best_order": "decoding.best_order",
    "best_order_batch": "decoding.batch",
    "best_orders": "decoding.best_orders",
    "best_selections": "decoding.best_selections",
    "confidence": "decoding.confidence",
    "decode": "decoding.decode",
    "evaluate": "evaluation.metrics",
    "select": "decoding.select",
    "split": "text.prose",
    "summarize": "orderer.summarize",
    "title": "generation.titles.writing",
}
__all__ = list(_MODULES)

# Turn off the telemetry of ONNX Runtime and huggingface_hub. Both read these variables when they
# are imported, and child processes inherit them.
os.environ.update(ORT_DISABLE_TELEMETRY="1", HF_HUB_DISABLE_TELEMETRY="1")


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'sentorder' has no attribute {name!r}")
    module = import_module(f"sentorder.{_MODULES[name]}")
    globals()[name] = getattr(module, name)
    return globals()[name]


def __dir__() -> list[str]:
    return __all__
