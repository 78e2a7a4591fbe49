"""Build the int8 ONNX graph of a Llama, for one block of a trie's tokens.

The residual stream stays in the Hadamard-rotated basis of quantization.py throughout. RMSNorm
without its weight commutes with the rotation, so that weight is folded into the next projection.
Within a layer, only the inputs of `o_proj` and `down_proj` must be rotated at run time.

Tensors have no batch axis. The keys are the block's cached ancestors, and then its own tokens.
The inputs are:

    input_ids            (tokens,)
    cos, sin             (tokens, head_dim)              the rotary embedding
    attention_mask       (tokens, keys)                  additive
    past_key_values.N    (kv_heads, cached, head_dim)    the keys, then the values, of each layer
    cache_indices        (ancestors,)                    the cached entries that are still needed
    logit_indices        (predictions, 2)                a token's row, and the id of its target
"""

from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError, safe_open

from sentorder.models.int8.graph import GraphBuilder, Value
from sentorder.models.int8.quantization import (
    QuantizedActivations,
    rotate_array,
    rotate_in_graph,
    rotated_int8_linear,
)
from sentorder.reranking.language.model import hidden_state_layers
from sentorder.support.storage import unreadable_file_error

EMBED_TOKENS = "model.embed_tokens.weight"


class LlamaBuilder:
    """A builder of the graph, which reads the model's weights one tensor at a time."""

    def __init__(self, config: dict[str, Any], weight_file: Path) -> None:
        self.config = config
        self.weight_file = weight_file
        self.num_heads = config["num_attention_heads"]
        self.num_key_value_heads = config["num_key_value_heads"]
        self.head_dim = config["head_dim"]

    def build(self, graph: GraphBuilder) -> list[Value]:
        """Add the whole model to `graph`, and return its outputs.

        They are the targets' log probabilities, the judge's hidden states and the new KV cache.
        """
        input_ids = graph.input("input_ids", np.int64, 1)
        embeddings = graph.Gather(self.read_tensor(EMBED_TOKENS), input_ids)
        self.cos = graph.input("cos", np.float32, 2)
        self.sin = graph.input("sin", np.float32, 2)
        self.attention_mask = graph.input("attention_mask", np.float32, 2)
        self.cache_indices = graph.input("cache_indices", np.int64, 1)
        self.new_kv_cache: list[Value] = []
        hidden_size = self.config["hidden_size"]
        layer_count = self.config["num_hidden_layers"]
        hidden_states = rotate_in_graph(embeddings.cast(np.float32), hidden_size)
        layer_inputs = []  # normalized
        for index in range(layer_count):
            prefix = f"model.layers.{index}"
            normalized = self.rms_norm(hidden_states)
            layer_inputs.append(normalized)
            hidden_states += self.attention(QuantizedActivations(normalized), prefix)
            normalized = self.rms_norm(hidden_states)
            hidden_states += self.mlp(QuantizedActivations(normalized), prefix)
        log_probabilities = self.target_log_probabilities(self.rms_norm(hidden_states))
        # The rotation is its own inverse, so this restores the model's own basis.
        judge_states = [
            rotate_in_graph(layer_inputs[index], hidden_size)
            for index in hidden_state_layers(layer_count)
        ]
        return [log_probabilities, graph.Concat(*judge_states, axis=1), *self.new_kv_cache]

    def rms_norm(self, hidden_states: Value) -> Value:
        """Apply RMSNorm without its weight."""
        graph = hidden_states.graph
        variance = graph.ReduceMean(hidden_states * hidden_states, [1])
        return hidden_states / graph.Sqrt(variance + float(self.config["rms_norm_eps"]))

    def input_projection(self, inputs: QuantizedActivations, name: str, norm_name: str) -> Value:
        """Apply a linear layer to the normalized residual stream, with the norm's weight folded in.

        The inputs are in the rotated basis, and the outputs are not.
        """
        weight = rotate_array(self.read_weight(name) * self.read_weight(norm_name))
        return inputs.linear(weight)

    def output_projection(self, inputs: Value, name: str) -> Value:
        """Apply a linear layer whose outputs are rotated, so they can join the residual stream."""
        weight = rotate_array(self.read_weight(name).T).T
        return rotated_int8_linear(inputs, weight)

    def attention(self, inputs: QuantizedActivations, prefix: str) -> Value:
        """Return the output of a layer's grouped-query attention, computed one head at a time."""
        graph = inputs.graph

        def project_to_heads(name: str) -> Value:
            projected = self.input_projection(
                inputs, f"{prefix}.self_attn.{name}", f"{prefix}.input_layernorm"
            )
            return projected.reshape(0, -1, self.head_dim)

        query = project_to_heads("q_proj")
        key = project_to_heads("k_proj")
        value = project_to_heads("v_proj")
        # From here on, the axes are (heads, tokens, head_dim).
        query = self.apply_rotary_embedding(query.permute(1, 0, 2))
        key = self.apply_rotary_embedding(key.permute(1, 0, 2))
        key = self.update_kv_cache(key)
        value = self.update_kv_cache(value.permute(1, 0, 2))
        keys = [graph.Gather(key, kv_head) for kv_head in range(self.num_key_value_heads)]
        values = [graph.Gather(value, kv_head) for kv_head in range(self.num_key_value_heads)]
        # `weighted_mean` needs float64 values, with an extra column of ones.
        values = [graph.Pad(matrix, [0, 0, 0, 1], 1.0).cast(np.float64) for matrix in values]
        head_outputs = []
        for head in range(self.num_heads):
            kv_head = head * self.num_key_value_heads // self.num_heads
            scores = graph.Gemm(
                graph.Gather(query, head),
                keys[kv_head],
                self.attention_mask,
                alpha=self.head_dim**-0.5,
                transB=1,
            )
            # The clip keeps the weights above the subnormal numbers, which are many times slower.
            shifted_scores = graph.Clip(scores - graph.ReduceMax(scores, [1]), -60.0)
            head_outputs.append(weighted_mean(graph.Exp(shifted_scores), values[kv_head]))
        attention_output = graph.Concat(*head_outputs, axis=1)
        return self.output_projection(attention_output, f"{prefix}.self_attn.o_proj")

    def apply_rotary_embedding(self, states: Value) -> Value:
        """Apply the rotary position embedding to queries or keys of (heads, tokens, head_dim)."""
        graph = states.graph
        half = self.head_dim // 2
        first_half = graph.Slice(states, [0], [half], [2])
        second_half = graph.Slice(states, [half], [2 * half], [2])
        cos_term = states * self.cos
        rotated_half = graph.Concat(graph.Neg(second_half), first_half, axis=2)
        return cos_term + rotated_half * self.sin

    def update_kv_cache(self, new_states: Value) -> Value:
        """Return the ancestors' cached keys or values, followed by the block's own.

        Each call adds the next `past_key_values` input, and makes its result an output.
        """
        graph = new_states.graph
        past_states = graph.input(f"past_key_values.{len(self.new_kv_cache)}", np.float32, 3)
        ancestor_states = graph.Gather(past_states, self.cache_indices, axis=1)
        states = graph.Concat(ancestor_states, new_states, axis=1)
        self.new_kv_cache.append(states)
        return states

    def mlp(self, inputs: QuantizedActivations, prefix: str) -> Value:
        """Return the output of a layer's gated feed-forward network (SwiGLU)."""
        norm_name = f"{prefix}.post_attention_layernorm"
        gate = self.input_projection(inputs, f"{prefix}.mlp.gate_proj", norm_name)
        up = self.input_projection(inputs, f"{prefix}.mlp.up_proj", norm_name)
        silu_gate = gate * inputs.graph.Sigmoid(gate)
        return self.output_projection(silu_gate * up, f"{prefix}.mlp.down_proj")

    def target_log_probabilities(self, normalized_states: Value) -> Value:
        """Apply the LM head, and return the log probabilities that `logit_indices` selects."""
        graph = normalized_states.graph
        # A model with tied embeddings stores no `lm_head`.
        weight = self.read_tensor("lm_head.weight", EMBED_TOKENS).astype(np.float32)
        weight *= self.read_weight("model.norm")
        # The vocabulary's mean row changes no probability, and would only use up the int8 range.
        weight -= weight.mean(0)
        weight = rotate_array(weight)
        logits = QuantizedActivations(normalized_states).linear(weight)
        return graph.GatherND(graph.LogSoftmax(logits), graph.input("logit_indices", np.int64, 2))

    def read_weight(self, module_name: str) -> np.ndarray:
        """Return a module's weight, as float32."""
        return self.read_tensor(f"{module_name}.weight").astype(np.float32)

    def read_tensor(self, *names: str) -> np.ndarray:
        """Return the first of these tensors that the weight file has, in its stored dtype.

        The file is opened anew for each tensor, so that the others do not stay mapped in memory.
        """
        try:
            with safe_open(self.weight_file, "np") as file:
                stored_names = set(file.keys())
                name = next((name for name in names if name in stored_names), names[0])
                return file.get_tensor(name)
        except (OSError, SafetensorError) as error:
            raise unreadable_file_error(self.weight_file, error) from error


def weighted_mean(attention_weights: Value, values_and_ones: Value) -> Value:
    """Return the mean of the values under unnormalized attention weights, summed in float64.

    The values' last column is all ones, so the same product gives the softmax's denominator.
    The other texts in the trie decide where a token's ancestors come in the sum. In float32 that
    changes the last bit, and quantization amplifies the change from layer to layer.
    """
    graph = attention_weights.graph
    sums = (attention_weights.cast(np.float64) @ values_and_ones).cast(np.float32)
    weighted_sums = graph.Slice(sums, [0], [-1], [1])
    total_weights = graph.Gather(sums, [-1], axis=1)
    return weighted_sums / total_weights
