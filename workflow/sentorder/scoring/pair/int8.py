"""The pair scorer in int8, on ONNX Runtime. A test compares it with the torch version."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np

from sentorder.models.card import read_verified_card
from sentorder.models.devices import cpu_threads
from sentorder.models.int8.encoder import EncoderBuilder, LayerBuilder
from sentorder.models.int8.graph import GraphBuilder, Value
from sentorder.models.int8.pretrained import read_config, read_tokenizer
from sentorder.models.int8.sessions import create_session
from sentorder.models.weights import MODEL_FILE, extract_encoder_weights, read_weights
from sentorder.scoring.pair.base import BasePairScorer, Pairs


def build_pair_graph(graph: GraphBuilder, folder: Path) -> list[Value]:
    """Build the graph of a sequence classifier for one pair. Its output is (1, 2) logits."""
    config = read_config(folder)
    weights = read_weights(folder / MODEL_FILE)
    input_ids = graph.input("input_ids", np.int64, 1)
    position_ids = graph.input("position_ids", np.int64, 1)
    token_type_ids = graph.input("token_type_ids", np.int64, 1)
    encoder = EncoderBuilder(graph, extract_encoder_weights(weights), config)
    embeddings = encoder.word_embeddings(input_ids)
    embeddings += encoder.position_and_type_embeddings(position_ids, token_type_ids)
    cls_state = encoder.encode(embeddings, first_token_only=True)
    head = LayerBuilder(graph, weights | encoder.weights)
    is_bert = config["model_type"] == "bert"  # RoBERTa has the same head under other names
    pooled = graph.Tanh(head.linear(cls_state, "pooler.dense" if is_bert else "classifier.dense"))
    return [head.linear(pooled, "classifier" if is_bert else "classifier.out_proj")]


class Int8PairScorer(BasePairScorer):
    """A pair scorer that runs on the CPU, with one pair per thread."""

    def __init__(self, folder: Path) -> None:
        self.max_tokens = read_verified_card(folder)["settings"]["max_tokens"]
        self.tokenizer = read_tokenizer(folder)
        self.truncating_tokenizer = read_tokenizer(folder)
        self.truncating_tokenizer.enable_truncation(self.max_tokens)
        self.special_token_count = self.tokenizer.num_special_tokens_to_add(is_pair=True)
        self.session = create_session(partial(build_pair_graph, folder=folder))

    def token_counts(self, sentences: list[str]) -> list[int]:
        """Return each sentence's length in tokens, without special tokens."""
        return [len(self.tokenizer.encode(text, add_special_tokens=False)) for text in sentences]

    def predict(self, pairs: Pairs) -> np.ndarray:
        """Return the log odds that each pair's first sentence comes before its second."""

        def log_odds(first: int, second: int) -> float:
            encoding = self.truncating_tokenizer.encode(
                pairs.sentences[first], pairs.sentences[second]
            )
            inputs = {
                "input_ids": encoding.ids,
                "token_type_ids": encoding.type_ids,
                "position_ids": list(range(len(encoding))),
            }
            (logits,) = self.session.run(None, inputs)
            after, before = logits[0]
            return before - after

        with ThreadPoolExecutor(cpu_threads()) as pool:
            return np.fromiter(pool.map(log_odds, pairs.first, pairs.second), np.float32)
