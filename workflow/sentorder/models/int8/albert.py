"""Run a pretrained ALBERT on pairs of texts, on ONNX Runtime."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from sentorder.models.devices import cpu_threads
from sentorder.models.int8.encoder import EncoderBuilder, pair_inputs
from sentorder.models.int8.graph import GraphBuilder, Value
from sentorder.models.int8.pretrained import is_quantizable, read_config, read_tokenizer
from sentorder.models.int8.sessions import create_session
from sentorder.models.weights import MODEL_FILE, Weights, extract_encoder_weights, read_weights
from sentorder.support.errors import InputError

MAX_TEXT_TOKENS = 56  # of each text in a pair
SHARED_LAYER = "encoder.albert_layer_groups.0.albert_layers.0"
# The modules of ALBERT's one layer, by the names that they have in each of BERT's layers.
MODULES_BY_BERT_NAME = {
    "attention.self.query": "attention.query",
    "attention.self.key": "attention.key",
    "attention.self.value": "attention.value",
    "attention.output.dense": "attention.dense",
    "attention.output.LayerNorm": "attention.LayerNorm",
    "intermediate.dense": "ffn",
    "output.dense": "ffn_output",
    "output.LayerNorm": "full_layer_layer_norm",
}
SUPPORTED_CONFIG = {
    "model_type": "albert",
    "hidden_act": "gelu_new",
    "num_hidden_groups": 1,
    "inner_group_num": 1,
}


class AlbertBuilder(EncoderBuilder):
    """A builder of ALBERT: a BERT with narrow embeddings, and one layer applied repeatedly."""

    gelu_approximation = "tanh"

    def input_states(self, embeddings: Value) -> Value:
        """Normalize the embeddings, and project them to the hidden size."""
        return self.linear(super().input_states(embeddings), "encoder.embedding_hidden_mapping_in")


def with_bert_names(weights: Weights, layer_count: int) -> Weights:
    """Return ALBERT's weights, with its shared layer also under the name of each of BERT's."""
    return weights | {
        f"encoder.layer.{index}.{bert_name}.{kind}": weights[f"{SHARED_LAYER}.{name}.{kind}"]
        for index in range(layer_count)
        for bert_name, name in MODULES_BY_BERT_NAME.items()
        for kind in ("weight", "bias")
    }


def build_albert_graph(
    graph: GraphBuilder, config: dict[str, Any], weight_file: Path, is_quantized: bool
) -> list[Value]:
    """Build the graph for one pair. Its output is the pooled state, of shape (1, hidden_size)."""
    weights = extract_encoder_weights(read_weights(weight_file))
    weights = with_bert_names(weights, config["num_hidden_layers"])
    encoder = AlbertBuilder(graph, weights, config, is_quantized)
    return [graph.Tanh(encoder.linear(encoder.encode_pair(), "pooler"))]


class Albert:
    """A frozen ALBERT that runs on the CPU, in int8 unless the precision is "fp32"."""

    def __init__(self, folder: Path, precision: str = "auto") -> None:
        config = read_config(folder)
        if any(config.get(name) != value for name, value in SUPPORTED_CONFIG.items()):
            raise InputError(f"{folder} is not an ALBERT v2. Name one, like albert/albert-base-v2.")
        self.tokenizer = read_tokenizer(folder)
        arguments: dict[str, Any] = {
            "config": config,
            "weight_file": folder / MODEL_FILE,
            "is_quantized": precision == "auto" and is_quantizable(folder),
        }
        self.session = create_session(partial(build_albert_graph, **arguments), [arguments])

    def pooled_states(self, pairs: list[tuple[str, str]]) -> np.ndarray:
        """Return a row for each pair of texts, with one pair on each thread."""
        with ThreadPoolExecutor(cpu_threads()) as pool:
            return np.concatenate(list(pool.map(self.pooled_state, pairs)))

    def pooled_state(self, pair: tuple[str, str]) -> np.ndarray:
        """Return the pooled state for the end of one text, followed by the start of another."""
        first, second = (self.tokenizer.encode(text, add_special_tokens=False) for text in pair)
        first.truncate(MAX_TEXT_TOKENS, direction="left")
        second.truncate(MAX_TEXT_TOKENS)
        (state,) = self.session.run(None, pair_inputs(self.tokenizer.post_process(first, second)))
        return state
