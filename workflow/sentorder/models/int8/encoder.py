"""Build the ONNX graph of a BERT or RoBERTa encoder.

The graph takes one sequence at a time, so its tensors have no batch axis and need no padding.
"""

from pathlib import Path
from typing import Any

import numpy as np

from sentorder.models.devices import resolve_device
from sentorder.models.int8.graph import GraphBuilder, Value
from sentorder.models.int8.pretrained import ENCODER_TYPES, is_quantizable, read_config
from sentorder.models.int8.quantization import QuantizedActivations, rotate_array, rotate_in_graph
from sentorder.models.weights import Weights


def should_run_in_int8(folder: Path, precision: str, device: str) -> bool:
    """Return whether the encoder in `folder` should run on ONNX Runtime instead of torch.

    That needs the precision `auto`, the CPU, and a BERT or RoBERTa encoder that `is_quantizable`.
    """
    if precision != "auto" or resolve_device(device) != "cpu" or not is_quantizable(folder):
        return False
    config = read_config(folder)
    is_bert_like = config["model_type"] in ENCODER_TYPES and config["hidden_act"] == "gelu"
    return is_bert_like and not config.get("is_decoder")


class LayerBuilder:
    """A builder of float32 layers, each named as in the torch model's state dict."""

    def __init__(self, graph: GraphBuilder, weights: Weights) -> None:
        self.graph = graph
        self.weights = weights

    def weight_and_bias(self, name: str) -> tuple[np.ndarray, np.ndarray]:
        return self.weights[f"{name}.weight"], self.weights[f"{name}.bias"]

    def linear(self, inputs: Value, name: str, chunk: int = 0, chunks: int = 1) -> Value:
        """Apply a linear layer, computing only one of `chunks` equal parts of its output."""
        weight, bias = self.weight_and_bias(name)
        weight = np.split(weight, chunks)[chunk]
        bias = np.split(bias, chunks)[chunk]
        return inputs @ weight.T + bias

    def layer_norm(self, inputs: Value, name: str, epsilon: float = 1e-5) -> Value:
        """Apply a LayerNorm over the last axis."""
        return self.graph.LayerNormalization(inputs, *self.weight_and_bias(name), epsilon=epsilon)


class EncoderBuilder(LayerBuilder):
    """A builder of the encoder's embeddings and layers. Without `is_quantized`, all is float32."""

    def __init__(
        self,
        graph: GraphBuilder,
        weights: Weights,
        config: dict[str, Any],
        is_quantized: bool = True,
    ) -> None:
        super().__init__(graph, weights)
        self.config = config
        self.is_quantized = is_quantized
        # The query, key and value projections have the same input, which is quantized only once.
        self.quantized_inputs: dict[Value, QuantizedActivations] = {}

    def word_embeddings(self, input_ids: Value) -> Value:
        return self.graph.Gather(self.weights["embeddings.word_embeddings.weight"], input_ids)

    def position_and_type_embeddings(
        self, position_ids: Value, token_type_ids: Value | None = None
    ) -> Value:
        """Return the sum of the position and token type embeddings. Positions count from 0."""
        graph = self.graph
        # RoBERTa's positions start after its padding index.
        offset = 0 if self.config["model_type"] == "bert" else self.config["pad_token_id"] + 1
        position_table = self.weights["embeddings.position_embeddings.weight"][offset:]
        type_table = self.weights["embeddings.token_type_embeddings.weight"]
        # RoBERTa has only one token type, whatever its tokenizer returns.
        type_ids = 0 if token_type_ids is None else graph.Min(token_type_ids, len(type_table) - 1)
        type_embeddings = graph.Gather(type_table, type_ids)
        return graph.Gather(position_table, position_ids) + type_embeddings

    def encode(self, embeddings: Value, first_token_only: bool = False) -> Value:
        """Return the last hidden states, of shape (tokens, hidden_size).

        With `first_token_only`, the last layer computes only the first token's row.
        """
        hidden_states = self.layer_norm(
            embeddings, "embeddings.LayerNorm", self.config["layer_norm_eps"]
        )
        layer_count = self.config["num_hidden_layers"]
        for index in range(layer_count):
            query_states = hidden_states
            if first_token_only and index == layer_count - 1:
                query_states = self.graph.Gather(hidden_states, [0])
            hidden_states = self.layer(query_states, hidden_states, f"encoder.layer.{index}")
        return hidden_states

    def layer(self, query_states: Value, hidden_states: Value, prefix: str) -> Value:
        """Apply one transformer layer to `query_states`, which attend to all `hidden_states`."""
        query = self.project_to_heads(query_states, f"{prefix}.attention.self.query")
        key = self.project_to_heads(hidden_states, f"{prefix}.attention.self.key")
        value = self.project_to_heads(hidden_states, f"{prefix}.attention.self.value")
        head_dim = self.config["hidden_size"] // self.config["num_attention_heads"]
        context = self.attention(query * head_dim**-0.5, key, value)
        attention_output = self.add_and_norm(context, query_states, f"{prefix}.attention.output")
        intermediate = self.graph.Gelu(self.dense(attention_output, f"{prefix}.intermediate.dense"))
        return self.add_and_norm(intermediate, attention_output, f"{prefix}.output")

    def project_to_heads(self, hidden_states: Value, name: str) -> Value:
        """Apply a query, key or value projection. The result is (heads, tokens, head_dim)."""
        head_count = self.config["num_attention_heads"]
        return self.dense(hidden_states, name).reshape(0, head_count, -1).permute(1, 0, 2)

    def attention(self, query: Value, key: Value, value: Value) -> Value:
        """Apply dot-product attention, and concatenate the heads to (tokens, hidden_size).

        The caller has already divided `query` by sqrt(head_dim).
        """
        attention_weights = self.graph.Softmax(query @ key.permute(0, 2, 1))
        return (attention_weights @ value).permute(1, 0, 2).reshape(0, -1)

    def dense(self, inputs: Value, name: str) -> Value:
        """Apply a linear layer, in int8 if the encoder is quantized."""
        if not self.is_quantized:
            return self.linear(inputs, name)
        weight, bias = self.weight_and_bias(name)
        if inputs not in self.quantized_inputs:
            rotated_inputs = rotate_in_graph(inputs, weight.shape[1])
            self.quantized_inputs[inputs] = QuantizedActivations(rotated_inputs)
        return self.quantized_inputs[inputs].linear(rotate_array(weight)) + bias

    def add_and_norm(self, inputs: Value, residual: Value, prefix: str) -> Value:
        """Apply BERT's output block: a dense layer, the residual connection and a LayerNorm."""
        hidden_states = self.dense(inputs, f"{prefix}.dense") + residual
        return self.layer_norm(hidden_states, f"{prefix}.LayerNorm", self.config["layer_norm_eps"])
