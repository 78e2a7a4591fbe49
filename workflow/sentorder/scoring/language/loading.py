"""A language model, on the fastest engine that suits it and the machine."""

from sentorder.errors import explaining_memory
from sentorder.scoring.devices import usable_device
from sentorder.scoring.hub import fetched
from sentorder.scoring.int8 import llama
from sentorder.scoring.language.model import LanguageModel


@explaining_memory()
def load_language_model(
    source: str, precision: str = "auto", device: str = "auto"
) -> LanguageModel:
    """`source` is a folder, or a hub name with an optional `@revision`."""
    folder = fetched(source)
    if precision == "auto" and usable_device(device) == "cpu" and llama.suits(folder):
        return llama.Int8Llama(folder)
    from sentorder.scoring.language.in_torch import TorchLanguageModel

    return TorchLanguageModel(folder, device)
