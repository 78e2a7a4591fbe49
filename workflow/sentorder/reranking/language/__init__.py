"""Causal language models, which give the likelihood of several orders of one document."""

from pathlib import Path

from sentorder.reranking.language.model import LanguageModel
from sentorder.support.errors import explain_out_of_memory


@explain_out_of_memory()
def load_language_model(
    source: str,
    precision: str = "auto",
    device: str = "auto",
    is_large: bool = False,
    adapters: Path | None = None,
) -> LanguageModel:
    """Load a language model in int8 on ONNX Runtime if possible, and otherwise in fp32 in torch.

    `source` is a folder, or a hub name with an optional `@revision`. int8 needs a supported Llama,
    a CPU and the precision "auto". A model that `is_large` reads one document at a time.
    `adapters` is a safetensors file, whose adapters are merged into the weights.
    """
    # These are imported here, so that the package's other modules can be used without them.
    from sentorder.models.devices import resolve_device
    from sentorder.models.hub import fetch_model
    from sentorder.reranking.language.llama import Int8Llama, is_supported_llama

    folder = fetch_model(source)
    if precision == "auto" and resolve_device(device) == "cpu" and is_supported_llama(folder):
        return Int8Llama(folder, is_large, adapters)
    from sentorder.reranking.language.torch_model import TorchLanguageModel

    return TorchLanguageModel(folder, device, adapters)
