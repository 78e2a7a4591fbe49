"""Build the int8 ONNX graph of a Llama, for one block of a trie's tokens.

The residual stream stays in the Hadamard-rotated basis of quantization.py throughout. RMSNorm
without its weight commutes with the rotation, so that weight is folded into the next projection.
Within a layer, only the input of `down_proj` must be rotated at run time.

The keys are the block's cached ancestors, and then its own tokens. The inputs are:

    input_ids            (tokens,)
    position_ids         (1, tokens)
    attention_mask       (1, 1, tokens, keys)               additive
    past_key_values.N    (1, kv_heads, cached, head_dim)    the keys, then the values, of each layer
    cache_indices        (ancestors,)                       the cached entries that are still needed
    logit_indices        (predictions, 2)                   a token's row, and the id of its target
"""

from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError, safe_open

from sentorder.models.int8.graph import GraphBuilder, Value
from sentorder.models.int8.quantization import QuantizedActivations, rotate_array, rotate_in_graph
from sentorder.models.weights import read_weights
from sentorder.reranking.language.adapters import weight_update
from sentorder.reranking.language.model import MAX_TEXT_TOKENS, hidden_state_layers
from sentorder.support.progress import track_progress
from sentorder.support.storage import unreadable_file_error

EMBED_TOKENS = "model.embed_tokens.weight"


class LlamaBuilder:
    """A builder of the graph, which reads the model's weights one tensor at a time."""

    def __init__(
        self, config: dict[str, Any], weight_file: Path, adapter_file: Path | None = None
    ) -> None:
        self.config = config
        self.weight_file = weight_file
        self.adapter_file = adapter_file
        self.num_heads = config["num_attention_heads"]
        self.num_key_value_heads = config["num_key_value_heads"]
        self.head_dim = config["head_dim"]

    def build(self, graph: GraphBuilder) -> list[Value]:
        """Add the whole model to `graph`, and return its outputs.

        They are the targets' log probabilities, the judge's hidden states and the new KV cache.
        """
        self.adapters = read_weights(self.adapter_file) if self.adapter_file else {}
        input_ids = graph.input("input_ids", np.int64, 1)
        embeddings = graph.Gather(self.read_tensor(EMBED_TOKENS), input_ids)
        self.position_ids = graph.input("position_ids", np.int64, 2)
        self.attention_mask = graph.input("attention_mask", np.float32, 4)
        self.cache_indices = graph.input("cache_indices", np.int64, 1)
        self.key_count = graph.Shape(self.attention_mask, start=3).cast(np.int32)
        self.last_key = self.key_count - np.int32(1)
        self.rotary_tables = [graph.constant(table) for table in self.cosines_and_sines()]
        self.new_kv_cache: list[Value] = []
        hidden_size = self.config["hidden_size"]
        layer_count = self.config["num_hidden_layers"]
        hidden_states = rotate_in_graph(embeddings.cast(np.float32), hidden_size)
        layer_inputs = []
        for index in track_progress(range(layer_count), "Quantizing", layer_count, "layers", False):
            prefix = f"model.layers.{index}"
            layer_inputs.append(hidden_states)
            hidden_states += self.attention(self.normalize_and_quantize(hidden_states), prefix)
            hidden_states += self.mlp(self.normalize_and_quantize(hidden_states), prefix)
        final_states = self.normalize_and_quantize(hidden_states)
        log_probabilities = self.target_log_probabilities(final_states)
        judge_states = []
        for index in hidden_state_layers(layer_count):
            normalized = layer_inputs[index] / self.root_mean_square(layer_inputs[index])
            # The rotation is its own inverse, so this restores the model's own basis.
            judge_states.append(rotate_in_graph(normalized, hidden_size))
        return [log_probabilities, graph.Concat(*judge_states, axis=1), *self.new_kv_cache]

    def cosines_and_sines(self) -> list[np.ndarray]:
        """Return the rotary embedding's two tables, of shape (positions, head_dim / 2)."""
        exponents = np.arange(0, self.head_dim, 2) / self.head_dim
        frequencies = self.config["rope_parameters"]["rope_theta"] ** -exponents
        angles = np.outer(np.arange(MAX_TEXT_TOKENS), frequencies)
        return [np.cos(angles).astype(np.float32), np.sin(angles).astype(np.float32)]

    def root_mean_square(self, hidden_states: Value) -> Value:
        """Return the divisor of RMSNorm for each token."""
        graph = hidden_states.graph
        variance = graph.ReduceMean(hidden_states * hidden_states, [1])
        return graph.Sqrt(variance + float(self.config["rms_norm_eps"]))

    def normalize_and_quantize(self, hidden_states: Value) -> QuantizedActivations:
        """Apply RMSNorm without its weight, and quantize the result.

        Each token is quantized with its own scale, so only that scale needs to be normalized.
        """
        quantized = QuantizedActivations(hidden_states)
        quantized.scales /= self.root_mean_square(hidden_states)
        return quantized

    def input_weight(self, name: str, norm_name: str) -> np.ndarray:
        """Return the weight of a layer that reads the residual stream, with the norm's folded in.

        Its inputs are in the rotated basis, and its outputs are not.
        """
        return rotate_array(self.read_weight(name) * self.read_weight(norm_name))

    def output_weight(self, name: str, input_width: int | None = None) -> np.ndarray:
        """Return the weight of a layer whose inputs and outputs are both in the rotated basis.

        `input_width` is the `width` with which the inputs were rotated, as in `rotate_array`.
        """
        return rotate_array(rotate_outputs(self.read_weight(name)), input_width)

    def attention(self, inputs: QuantizedActivations, prefix: str) -> Value:
        """Return the output of a layer's grouped-query attention."""
        graph = inputs.graph
        query_weight, key_weight, value_weight = (
            self.input_weight(f"{prefix}.self_attn.{name}", f"{prefix}.input_layernorm")
            for name in ("q_proj", "k_proj", "v_proj")
        )
        query = self.apply_rotary_embedding(inputs.linear(query_weight).unsqueeze(0))
        key = self.apply_rotary_embedding(inputs.linear(key_weight).unsqueeze(0))
        # Attention only averages each head's values, so rotating them also rotates its output.
        value = inputs.linear(rotate_outputs(value_weight, self.head_dim)).unsqueeze(0)
        past_key = self.cached_states(len(self.new_kv_cache))
        past_value = self.cached_states(len(self.new_kv_cache) + 1)
        output, *present = graph.add_node_with_outputs(
            "GroupQueryAttention",
            3,
            *(query, key, value, past_key, past_value, self.last_key, self.key_count),
            *(None, None, None),  # the rotary embedding has been applied already
            self.attention_mask,
            num_heads=self.num_heads,
            kv_num_heads=self.num_key_value_heads,
        )
        self.new_kv_cache += [states.cast(np.float16) for states in present]
        quantized = QuantizedActivations(graph.Squeeze(output, [0]))
        return quantized.linear(self.output_weight(f"{prefix}.self_attn.o_proj", self.head_dim))

    def cached_states(self, index: int) -> Value:
        """Add the input `past_key_values.<index>`, and return its entries for the ancestors.

        The cache is kept in float16, since it takes most of the memory that the weights leave.
        """
        graph = self.cache_indices.graph
        states = graph.input(f"past_key_values.{index}", np.float16, 4)
        return graph.Gather(states, self.cache_indices, axis=2).cast(np.float32)

    def apply_rotary_embedding(self, states: Value) -> Value:
        """Apply the rotary position embedding to queries or keys of shape (1, tokens, features)."""
        return states.graph.RotaryEmbedding(states, self.position_ids, *self.rotary_tables)

    def mlp(self, inputs: QuantizedActivations, prefix: str) -> Value:
        """Return the output of a layer's gated feed-forward network (SwiGLU)."""
        norm_name = f"{prefix}.post_attention_layernorm"
        gate = inputs.linear(self.input_weight(f"{prefix}.mlp.gate_proj", norm_name))
        up = inputs.unscaled_linear(self.input_weight(f"{prefix}.mlp.up_proj", norm_name))
        silu_gate = inputs.graph.QuickGelu(gate, alpha=1.0)  # with this alpha, it is SiLU
        rotated = rotate_in_graph(silu_gate * up, self.config["intermediate_size"])
        quantized = QuantizedActivations(rotated)
        quantized.scales *= inputs.scales  # the factor that `up` lacks
        return quantized.linear(self.output_weight(f"{prefix}.mlp.down_proj"))

    def target_log_probabilities(self, inputs: QuantizedActivations) -> Value:
        """Apply the LM head, and return the log probabilities that `logit_indices` selects."""
        graph = inputs.graph
        # A model with tied embeddings stores no `lm_head`.
        weight = self.read_tensor("lm_head.weight", EMBED_TOKENS).astype(np.float32)
        weight *= self.read_weight("model.norm")
        # The vocabulary's mean row changes no probability, and would only use up the int8 range.
        weight -= weight.mean(0)
        weight = rotate_array(weight)
        logits = inputs.linear(weight)
        return graph.GatherND(graph.LogSoftmax(logits), graph.input("logit_indices", np.int64, 2))

    def read_weight(self, module_name: str) -> np.ndarray:
        """Return a module's weight, as float32 and with its adapter merged."""
        name = f"{module_name}.weight"
        weight = self.read_tensor(name).astype(np.float32)
        weight += weight_update(self.adapters, name)
        return weight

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


def rotate_outputs(weight: np.ndarray, width: int | None = None) -> np.ndarray:
    """Return a linear layer's weight, changed so that its outputs are in the rotated basis."""
    return rotate_array(weight.T, width).T
