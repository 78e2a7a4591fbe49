"""An encoder's layers, laid out once for scoring on a CPU with bf16.

Autocast converts between precisions around every product, and oneDNN rearranges a plain weight
at every call. Here the weights are packed once, and the activations stay in bf16.
"""

from typing import Any

import torch
from torch import nn
from torch.nn.functional import layer_norm

from sentorder.scoring.runtime import Runtime

# These share one design of layer.
BERT_TYPES = ("bert", "roberta", "xlm-roberta")


class PackedLinear:
    """Linear layers that read the same input, as one product."""

    def __init__(self, *linears: nn.Linear, then_gelu: bool = False) -> None:
        weight = torch.cat([linear.weight.detach() for linear in linears]).bfloat16()
        self.weight = torch.ops.mkldnn._reorder_linear_weight(weight)
        self.bias = torch.cat([linear.bias.detach() for linear in linears]).bfloat16()
        self.activation: tuple = ("gelu", [], "none") if then_gelu else ("none", [], "")

    def __call__(self, hidden: torch.Tensor) -> torch.Tensor:
        return torch.ops.mkldnn._linear_pointwise(hidden, self.weight, self.bias, *self.activation)


class ResidualOutput:
    def __init__(self, output: Any) -> None:
        norm = output.LayerNorm
        self.dense = PackedLinear(output.dense)
        self.norm = norm.normalized_shape, norm.weight.detach(), norm.bias.detach(), norm.eps

    def __call__(self, update: torch.Tensor, hidden: torch.Tensor) -> torch.Tensor:
        return layer_norm(self.dense(update).add_(hidden), *self.norm)


class FrozenLayer:
    def __init__(self, layer: Any) -> None:
        attention = layer.attention.self
        self.heads = attention.num_attention_heads
        self.query = PackedLinear(attention.query)
        self.key_and_value = PackedLinear(attention.key, attention.value)
        self.attended = ResidualOutput(layer.attention.output)
        self.widen = PackedLinear(layer.intermediate.dense, then_gelu=True)
        self.narrow = ResidualOutput(layer.output)

    def __call__(
        self, wanted: torch.Tensor, hidden: torch.Tensor, bias: torch.Tensor
    ) -> torch.Tensor:
        """Return the next state of `wanted`, which is `hidden` or its first token."""
        queries = self.by_head(self.query(wanted))
        keys, values = map(self.by_head, self.key_and_value(hidden).chunk(2, dim=-1))
        # At these lengths three plain steps beat the fused attention kernel.
        scores = torch.baddbmm(bias, queries, keys.mT, alpha=keys.shape[-1] ** -0.5)
        mixed = (scores.softmax(-1) @ values).unflatten(0, (-1, self.heads))
        wanted = self.attended(mixed.transpose(1, 2).flatten(2), wanted)
        return self.narrow(self.widen(wanted), wanted)

    def by_head(self, states: torch.Tensor) -> torch.Tensor:
        return states.unflatten(-1, (self.heads, -1)).transpose(1, 2).flatten(0, 1)


class FrozenLayers:
    """A copy of the weights as they are now. It takes no gradients."""

    def __init__(self, encoder: Any) -> None:
        self.layers = [FrozenLayer(layer) for layer in encoder.encoder.layer]

    @classmethod
    def if_faster(cls, encoder: Any, runtime: Runtime) -> "FrozenLayers | None":
        config = encoder.config
        is_bert = config.model_type in BERT_TYPES and config.hidden_act == "gelu"
        is_bf16_cpu = runtime.device.type == "cpu" and runtime.bf16
        if is_bert and not config.is_decoder and is_bf16_cpu and packs_bf16():
            return cls(encoder)
        return None

    def __call__(
        self, hidden: torch.Tensor, bias: torch.Tensor, first_only: bool = False
    ) -> torch.Tensor:
        """`bias` is added to attention. `first_only` spares the last layer all other tokens."""
        hidden = hidden.bfloat16()
        bias = bias.bfloat16().expand(-1, self.layers[0].heads, -1, -1).flatten(0, 1)
        for layer in self.layers:
            is_cut = first_only and layer is self.layers[-1]
            hidden = layer(hidden[:, :1].contiguous() if is_cut else hidden, hidden, bias)
        return hidden.float()


def packs_bf16() -> bool:
    return torch.backends.mkldnn.is_available() and torch.ops.mkldnn._is_mkldnn_bf16_supported()
