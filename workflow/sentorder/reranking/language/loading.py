"""A language model, on the fastest engine that suits it and the machine."""

from sentorder.models.devices import usable_device
from sentorder.models.hub import fetched
from sentorder.reranking.language import llama
from sentorder.reranking.language.model import LanguageModel
from sentorder.support.errors import explaining_memory


@explaining_memory()
def load_language_model(
    source: str, precision: str = "auto", device: str = "auto"
) -> LanguageModel:
    """`source` is a folder, or a hub name with an optional `@revision`."""
    folder = fetched(source)
    if precision == "auto" and usable_device(device) == "cpu" and llama.suits(folder):
        return llama.Int8Llama(folder)
    from sentorder.reranking.language.in_torch import TorchLanguageModel

    return TorchLanguageModel(folder, device)
