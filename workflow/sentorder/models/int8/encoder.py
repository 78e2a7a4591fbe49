"""An encoder of BERT's design as a graph, for one text at a time."""

from pathlib import Path
from typing import Any

import numpy as np

from sentorder.models.devices import usable_device
from sentorder.models.int8.configs import ENCODER_TYPES, config_of
from sentorder.models.int8.files import is_worth_rounding
from sentorder.models.int8.graph import GraphBuilder, Value
from sentorder.models.int8.rounding import RoundedRows, rotated, rotated_as_it_runs
from sentorder.models.weights import Weights


def runs_in_8_bits(folder: Path, precision: str, device: str) -> bool:
    if precision != "auto" or usable_device(device) != "cpu" or not is_worth_rounding(folder):
        return False
    config = config_of(folder)
    is_bert = config["model_type"] in ENCODER_TYPES and config["hidden_act"] == "gelu"
    return is_bert and not config.get("is_decoder")


class Layers:
    def __init__(self, graph: GraphBuilder, weights: Weights) -> None:
        self.graph, self.weights = graph, weights

    def of(self, name: str) -> tuple[np.ndarray, np.ndarray]:
        return self.weights[f"{name}.weight"], self.weights[f"{name}.bias"]

    def linear(self, rows: Value, name: str, part: int = 0, parts: int = 1) -> Value:
        weight, bias = (np.split(array, parts)[part] for array in self.of(name))
        return rows @ weight.T + bias

    def norm(self, rows: Value, name: str, epsilon: float = 1e-5) -> Value:
        return self.graph.LayerNormalization(rows, *self.of(name), epsilon=epsilon)


class Encoder(Layers):
    def __init__(
        self, graph: GraphBuilder, weights: Weights, config: dict[str, Any], is_rounded: bool = True
    ) -> None:
        super().__init__(graph, weights)
        self.config, self.is_rounded = config, is_rounded
        self.rounded: dict[Value, RoundedRows] = {}  # queries, keys and values share theirs

    def words(self, tokens: Value) -> Value:
        return self.graph.Gather(self.weights["embeddings.word_embeddings.weight"], tokens)

    def places(self, positions: Value, types: Value | None = None) -> Value:
        """RoBERTa has one type, whatever its tokenizer says."""
        graph, config = self.graph, self.config
        first = 0 if config["model_type"] == "bert" else config["pad_token_id"] + 1
        by_position = self.weights["embeddings.position_embeddings.weight"][first:]
        by_type = self.weights["embeddings.token_type_embeddings.weight"]
        typed = graph.Gather(by_type, graph.Min(types, len(by_type) - 1) if types else 0)
        return graph.Gather(by_position, positions) + typed

    def __call__(self, embedded: Value, first_only: bool = False) -> Value:
        """`first_only` spares the last layer all tokens but the first."""
        graph, layers = self.graph, self.config["num_hidden_layers"]
        hidden = self.norm(embedded, "embeddings.LayerNorm", self.config["layer_norm_eps"])
        for layer in range(layers):
            at = f"encoder.layer.{layer}"
            wanted = graph.Gather(hidden, [0]) if first_only and layer == layers - 1 else hidden
            queries = self.by_head(wanted, f"{at}.attention.self.query")
            keys = self.by_head(hidden, f"{at}.attention.self.key")
            values = self.by_head(hidden, f"{at}.attention.self.value")
            width = self.config["hidden_size"] // self.config["num_attention_heads"]
            attended = self.attention(queries * width**-0.5, keys, values)
            hidden = self.output(attended, wanted, f"{at}.attention.output")
            wide = graph.Gelu(self.product(hidden, f"{at}.intermediate.dense"))
            hidden = self.output(wide, hidden, f"{at}.output")
        return hidden

    def by_head(self, rows: Value, name: str) -> Value:
        heads = self.config["num_attention_heads"]
        return self.product(rows, name).reshape(0, heads, -1).permute(1, 0, 2)

    def attention(self, queries: Value, keys: Value, values: Value) -> Value:
        shares = self.graph.Softmax(queries @ keys.permute(0, 2, 1))
        return (shares @ values).permute(1, 0, 2).reshape(0, -1)

    def product(self, rows: Value, name: str) -> Value:
        if not self.is_rounded:
            return self.linear(rows, name)
        weight, bias = self.of(name)
        if rows not in self.rounded:
            self.rounded[rows] = RoundedRows(rotated_as_it_runs(rows, weight.shape[1]))
        return self.rounded[rows].times(rotated(weight)) + bias

    def output(self, update: Value, hidden: Value, name: str) -> Value:
        total = self.product(update, f"{name}.dense") + hidden
        return self.norm(total, f"{name}.LayerNorm", self.config["layer_norm_eps"])
