"""Add trainable low-rank adapters to a language model with peft, and read them out again."""

from typing import Any

from peft import LoraConfig, inject_adapter_in_model
from peft.tuners.lora import LoraLayer
from torch import nn
from transformers.pytorch_utils import Conv1D

from sentorder.models.weights import Weights
from sentorder.reranking.language.adapters import LEFT, RIGHT


def add_adapters(network: Any, rank: int, share: float) -> None:
    """Freeze a network, and adapt each linear layer in the top `share` of its blocks."""
    block_count = network.config.get_text_config().num_hidden_layers
    first_block = int((1 - share) * block_count)
    linear_layers = [
        name
        for name, module in network.named_modules()
        if isinstance(module, nn.Linear | Conv1D) and block_index(name) >= first_block
    ]
    is_transposed = isinstance(network.get_submodule(linear_layers[0]), Conv1D)
    config = LoraConfig(
        r=rank,
        lora_alpha=2 * rank,
        target_modules=linear_layers,
        fan_in_fan_out=is_transposed,
    )
    inject_adapter_in_model(config, network)
    for parameter in network.parameters():
        if parameter.requires_grad:  # small updates would be rounded away in bf16
            parameter.data = parameter.data.float()
    for layer in adapted_layers(network).values():
        layer.cast_input_dtype_enabled = False  # autocast would only cast the input back


def block_index(module_name: str) -> int:
    """Return the index of the transformer block that holds a module, or -1 if none does."""
    return next((int(part) for part in module_name.split(".") if part.isdigit()), -1)


def adapted_layers(network: Any) -> dict[str, Any]:
    """Return the layers that have an adapter, by name."""
    return {name: each for name, each in network.named_modules() if isinstance(each, LoraLayer)}


def export_adapters(network: Any) -> Weights:
    """Return a network's adapters, as adapters.py stores them."""
    adapters = {}
    for name, layer in adapted_layers(network).items():
        left = layer.scaling["default"] * layer.lora_B["default"].weight.numpy(force=True)
        right = layer.lora_A["default"].weight.numpy(force=True)
        if layer.fan_in_fan_out:  # as in GPT-2, whose weights are transposed
            left, right = right.T, left.T
        adapters[f"{name}.weight{LEFT}"] = left
        adapters[f"{name}.weight{RIGHT}"] = right
    return adapters
