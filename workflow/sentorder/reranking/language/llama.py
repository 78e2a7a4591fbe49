"""Run a language model with Llama's architecture, such as SmolLM2, in int8 on ONNX Runtime."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from sentorder.models.devices import cpu_threads, parallel_documents
from sentorder.models.int8.pretrained import is_quantizable, read_config, read_tokenizer
from sentorder.models.int8.quantization import HADAMARD_BLOCK_SIZE
from sentorder.models.int8.sessions import create_session
from sentorder.models.weights import MODEL_FILE
from sentorder.reranking.language.llama_graph import LlamaBuilder
from sentorder.reranking.language.model import LanguageModel, LanguageModelOutput
from sentorder.reranking.language.trie import Trie
from sentorder.support.errors import explain_out_of_memory

UNSUPPORTED_OPTIONS = ("attention_bias", "mlp_bias", "quantization_config")


def is_supported_llama(folder: Path) -> bool:
    """Return whether a model is a Llama whose config uses only what `LlamaBuilder` implements."""
    if not is_quantizable(folder):
        return False
    config = read_config(folder)
    return (
        config["model_type"] == "llama"
        and config["hidden_act"] == "silu"
        and not any(config.get(option) for option in UNSUPPORTED_OPTIONS)
        and config["rope_parameters"]["rope_type"] == "default"
        and config["rope_parameters"].get("partial_rotary_factor", 1) == 1
        and config["hidden_size"] % HADAMARD_BLOCK_SIZE == 0
        and config["intermediate_size"] % HADAMARD_BLOCK_SIZE == 0
        and config["head_dim"] % 8 == 0  # ONNX Runtime's attention requires it
        and config["head_dim"] * config["num_attention_heads"] == config["hidden_size"]
    )


class Int8Llama(LanguageModel):
    """A Llama that runs on the CPU, and scores a trie one block at a time with a KV cache.

    By default each document gets one core, which is the best use of the cores. A model that
    `is_large` gives them all to one document instead, since each document has its own KV cache.
    """

    def __init__(self, folder: Path, is_large: bool = False, adapters: Path | None = None) -> None:
        self.config = read_config(folder)
        self.tokenizer = read_tokenizer(folder)
        self.threads = 1 if is_large else parallel_documents()
        weight_file = folder / MODEL_FILE
        builder = LlamaBuilder(self.config, weight_file, adapters)
        threads_per_document = cpu_threads() if is_large else 1
        cache_key = [self.config, weight_file, adapters]
        self.session = create_session(builder.build, cache_key, threads_per_document)

    def token_ids(self, strings: list[str]) -> list[list[int]]:
        """Tokenize each string. No special token is added, or recognized in the string."""
        return [self.tokenizer.encode(string, add_special_tokens=False).ids for string in strings]

    @explain_out_of_memory()
    def score_tokens(
        self, texts: Sequence[list[int]], with_hidden_states: bool = False
    ) -> Iterator[LanguageModelOutput]:
        """Run the model on the trie of all texts, and return an iterator over their outputs."""
        trie = Trie.from_texts(texts)
        log_probabilities = np.empty(len(trie.prediction_nodes), np.float32)
        block_states = []
        # The KV cache holds only the last block's nodes and their ancestors.
        cached_nodes = np.empty(0, int)
        empty_shape = (1, self.config["num_key_value_heads"], 0, self.config["head_dim"])
        kv_cache = [np.empty(empty_shape, np.float16)] * 2 * self.config["num_hidden_layers"]
        for queries, keys, mask in trie.attention_blocks():
            ancestors = keys[keys < queries.start]
            nodes = trie.prediction_nodes
            in_block = (queries.start <= nodes) & (nodes < queries.stop)
            logit_rows = nodes[in_block] - queries.start
            inputs = {
                "input_ids": trie.tokens[queries],
                "position_ids": trie.depths[None, queries],
                "attention_mask": np.where(mask[None, None], 0, -1e9).astype(np.float32),
                "cache_indices": np.searchsorted(cached_nodes, ancestors),
                "logit_indices": np.stack([logit_rows, trie.prediction_targets[in_block]], axis=1),
            }
            inputs |= {f"past_key_values.{i}": past for i, past in enumerate(kv_cache)}
            log_probabilities[in_block], hidden_states, *kv_cache = self.session.run(None, inputs)
            if with_hidden_states:
                block_states.append(hidden_states)
            cached_nodes = keys
        all_states = np.concatenate(block_states) if with_hidden_states else None
        return trie.outputs_by_text(log_probabilities, all_states)
