"""A language model of Llama's design, such as SmolLM2, reading a trie a block at a time.

Its hidden state stays rotated throughout, so only rows that no norm has evened out are rotated as
it runs.
"""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError, safe_open

from sentorder.models.devices import documents_at_once
from sentorder.models.int8.configs import config_of
from sentorder.models.int8.files import is_worth_rounding, tokenizer_of
from sentorder.models.int8.graph import GraphBuilder, Value
from sentorder.models.int8.rounding import (
    BLOCK,
    RoundedRows,
    rotated,
    rotated_as_it_runs,
    rotated_product,
)
from sentorder.models.int8.sessions import compiled
from sentorder.models.weights import ENCODER_FILE
from sentorder.reranking.language.model import LanguageModel, Read, state_layers
from sentorder.reranking.language.trie import Trie
from sentorder.support.errors import explaining_memory
from sentorder.support.storage import unreadable

WORDS = "model.embed_tokens.weight"


def suits(folder: Path) -> bool:
    if not is_worth_rounding(folder) or (config := config_of(folder))["model_type"] != "llama":
        return False
    extras = ("attention_bias", "mlp_bias", "quantization_config")
    return (
        config["hidden_act"] == "silu"
        and not any(map(config.get, extras))
        and config["rope_parameters"]["rope_type"] == "default"
        and config["rope_parameters"].get("partial_rotary_factor", 1) == 1
        and not config["hidden_size"] % BLOCK
        and not config["intermediate_size"] % BLOCK
        and config["head_dim"] * config["num_attention_heads"] == config["hidden_size"]
    )


class Int8Llama(LanguageModel):
    def __init__(self, folder: Path) -> None:
        self.config, self.splitter = config_of(folder), tokenizer_of(folder)
        self.threads = documents_at_once()
        file, width = folder / ENCODER_FILE, self.config["head_dim"]
        self.network = compiled(Network(self.config, file), made_of=[self.config, file])
        exponents = np.arange(0, width, 2) / width
        self.frequencies = np.tile(self.config["rope_parameters"]["rope_theta"] ** -exponents, 2)

    def token_ids(self, pieces: list[str]) -> list[list[int]]:
        return [self.splitter.encode(piece, add_special_tokens=False).ids for piece in pieces]

    @explaining_memory()
    def read(self, texts: Sequence[list[int]], with_states: bool = False) -> Iterator[Read]:
        trie = Trie.of(texts)
        each, states = np.empty(len(trie.at), np.float32), []
        # The keys and values of the tokens that are still someone's ancestors.
        kept, config = np.empty(0, int), self.config
        nothing = np.empty((config["num_key_value_heads"], 0, config["head_dim"]), np.float32)
        memories = [nothing] * 2 * config["num_hidden_layers"]
        for rows, seen, allowed in trie.blocks():
            angles = trie.depths[rows, None] * self.frequencies
            here = (rows.start <= trie.at) & (trie.at < rows.stop)
            inputs = {
                "tokens": trie.tokens[rows],
                "cos": np.cos(angles).astype(np.float32),
                "sin": np.sin(angles).astype(np.float32),
                "mask": np.where(allowed, 0, -1e9).astype(np.float32),
                "ancestors": np.searchsorted(kept, seen[seen < rows.start]),
                "asked": np.stack([trie.at[here] - rows.start, trie.targets[here]], axis=1),
            }
            each[here], state, *memories = self.network.run(
                None, inputs | {f"memory{i}": memory for i, memory in enumerate(memories)}
            )
            states += [state] if with_states else []
            kept = seen
        return trie.by_text(each, np.concatenate(states) if with_states else None)


def weighted_mean(shares: Value, values_and_ones: Value) -> Value:
    """Sum in 64 bits, since the other texts decide where a token's ancestors stand in the sum.

    In 32 bits that moves the last bit, which rounding to 8 blows up from layer to layer.
    """
    graph = shares.graph
    sums = (shares.cast(np.float64) @ values_and_ones).cast(np.float32)
    return graph.Slice(sums, [0], [-1], [1]) / graph.Gather(sums, [-1], axis=1)


class Network:
    def __init__(self, config: dict[str, Any], file: Path) -> None:
        self.config, self.file = config, file
        self.heads = config["num_attention_heads"]
        self.groups = config["num_key_value_heads"]
        self.width = config["head_dim"]

    def stored(self, *names: str) -> np.ndarray:
        """Return the first that there is. The file is opened for each, so no more stays mapped."""
        try:
            with safe_open(self.file, "np") as file:
                held = set(file.keys())
                return file.get_tensor(next((name for name in names if name in held), names[0]))
        except (OSError, SafetensorError) as error:
            raise unreadable(self.file, error) from error

    def weight(self, name: str) -> np.ndarray:
        return self.stored(f"{name}.weight").astype(np.float32)

    def reading(self, rows: RoundedRows, name: str, norm: str) -> Value:
        """The norm's own weights go into the product, since they do not survive a rotation."""
        return rows.times(rotated(self.weight(name) * self.weight(norm)))

    def normed(self, hidden: Value) -> Value:
        squares = hidden.graph.ReduceMean(hidden * hidden, [1])
        return hidden / hidden.graph.Sqrt(squares + float(self.config["rms_norm_eps"]))

    def __call__(self, graph: GraphBuilder) -> list[Value]:
        words = graph.Gather(self.stored(WORDS), graph.input("tokens", np.int64, 1))
        self.cos, self.sin, self.mask = (
            graph.input(name, np.float32, 2) for name in ("cos", "sin", "mask")
        )
        self.ancestors = graph.input("ancestors", np.int64, 1)
        self.memories: list[Value] = []
        width, layers = self.config["hidden_size"], self.config["num_hidden_layers"]
        hidden, entering = rotated_as_it_runs(words.cast(np.float32), width), []
        for at in (f"model.layers.{i}" for i in range(layers)):
            entering.append(self.normed(hidden))
            hidden += self.attention(RoundedRows(entering[-1]), at)
            hidden += self.feed_forward(RoundedRows(self.normed(hidden)), at)
        # The rotation is its own inverse.
        states = (rotated_as_it_runs(entering[i], width) for i in state_layers(layers))
        return [self.output(self.normed(hidden)), graph.Concat(*states, axis=1), *self.memories]

    def attention(self, rows: RoundedRows, at: str) -> Value:
        graph, norm, attended = rows.graph, f"{at}.input_layernorm", []
        queries, keys, values = (
            self.reading(rows, f"{at}.self_attn.{part}_proj", norm).reshape(0, -1, self.width)
            for part in "qkv"
        )
        queries, keys = (self.placed(each.permute(1, 0, 2)) for each in (queries, keys))
        keys, values = self.remembered(keys), self.remembered(values.permute(1, 0, 2))
        keys_of, values_of = (
            [graph.Gather(each, i) for i in range(self.groups)] for each in (keys, values)
        )
        values_of = [graph.Pad(each, [0, 0, 0, 1], 1.0).cast(np.float64) for each in values_of]
        for head in range(self.heads):
            group = head * self.groups // self.heads
            scores = graph.Gemm(
                graph.Gather(queries, head),
                keys_of[group],
                self.mask,
                alpha=self.width**-0.5,
                transB=1,
            )
            # A share that is nearly zero is a subnormal number, and many times slower.
            shares = graph.Exp(graph.Clip(scores - graph.ReduceMax(scores, [1]), -60.0))
            attended.append(weighted_mean(shares, values_of[group]))
        weight = rotated(self.weight(f"{at}.self_attn.o_proj").T).T
        return rotated_product(graph.Concat(*attended, axis=1), weight)

    def placed(self, heads: Value) -> Value:
        """Rotary position embedding."""
        graph, half = heads.graph, self.width // 2
        low, high = (graph.Slice(heads, [start], [start + half], [2]) for start in (0, half))
        return heads * self.cos + graph.Concat(graph.Neg(high), low, axis=2) * self.sin

    def remembered(self, new: Value) -> Value:
        graph = new.graph
        old = graph.input(f"memory{len(self.memories)}", np.float32, 3)
        self.memories.append(graph.Concat(graph.Gather(old, self.ancestors, axis=1), new, axis=1))
        return self.memories[-1]

    def feed_forward(self, rows: RoundedRows, at: str) -> Value:
        norm = f"{at}.post_attention_layernorm"
        gate, up = (self.reading(rows, f"{at}.mlp.{part}_proj", norm) for part in ("gate", "up"))
        weight = rotated(self.weight(f"{at}.mlp.down_proj").T).T
        return rotated_product(gate * rows.graph.Sigmoid(gate) * up, weight)

    def output(self, hidden: Value) -> Value:
        graph, weight = hidden.graph, self.stored("lm_head.weight", WORDS).astype(np.float32)
        weight *= self.weight("model.norm")
        # What all words share changes no probability, and would only use up the scale.
        weight -= weight.mean(0)
        weight = rotated(weight)
        logits = RoundedRows(hidden).times(weight)
        return graph.GatherND(graph.LogSoftmax(logits), graph.input("asked", np.int64, 2))
