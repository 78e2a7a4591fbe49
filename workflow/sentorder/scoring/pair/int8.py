"""The pair scorer on a CPU. A test holds it to the torch one."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np

from sentorder.models.card import verified_card
from sentorder.models.devices import cpu_threads
from sentorder.models.int8.configs import config_of
from sentorder.models.int8.encoder import Encoder, Layers
from sentorder.models.int8.files import tokenizer_of
from sentorder.models.int8.graph import GraphBuilder, Value
from sentorder.models.int8.sessions import compiled
from sentorder.models.weights import ENCODER_FILE, encoder_part, read_weights
from sentorder.scoring.pair.pairs import PairReader, Pairs


def pair_network(graph: GraphBuilder, folder: Path) -> list[Value]:
    config, weights = config_of(folder), read_weights(folder / ENCODER_FILE)
    tokens, positions, types = (
        graph.input(name, np.int64, 1) for name in ("tokens", "positions", "types")
    )
    encoder = Encoder(graph, encoder_part(weights), config)
    first = encoder(encoder.words(tokens) + encoder.places(positions, types), first_only=True)
    head, is_bert = Layers(graph, weights | encoder.weights), config["model_type"] == "bert"
    pooled = graph.Tanh(head.linear(first, "pooler.dense" if is_bert else "classifier.dense"))
    return [head.linear(pooled, "classifier" if is_bert else "classifier.out_proj")]


class Int8PairScorer(PairReader):
    def __init__(self, folder: Path) -> None:
        self.max_tokens = verified_card(folder)["settings"]["max_tokens"]
        self.whole, self.cutting = tokenizer_of(folder), tokenizer_of(folder)
        self.cutting.enable_truncation(self.max_tokens)
        self.special_tokens = self.whole.num_special_tokens_to_add(is_pair=True)
        self.session = compiled(partial(pair_network, folder=folder))

    def token_counts(self, sentences: list[str]) -> list[int]:
        return [len(self.whole.encode(text, add_special_tokens=False)) for text in sentences]

    def predict(self, pairs: Pairs) -> np.ndarray:
        def log_odds(first: int, second: int) -> float:
            pair = self.cutting.encode(pairs.sentences[first], pairs.sentences[second])
            inputs = {"tokens": pair.ids, "types": pair.type_ids, "positions": [*range(len(pair))]}
            ((after, before),) = self.session.run(None, inputs)[0]
            return before - after

        with ThreadPoolExecutor(cpu_threads()) as pool:
            return np.fromiter(pool.map(log_odds, pairs.first, pairs.second), np.float32)
