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
from sentorder.reranking.language.memory import Memory
from sentorder.reranking.language.model import LanguageModel
from sentorder.reranking.language.output import LanguageModelOutput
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

    def score_tokens(
        self, texts: Sequence[list[int]], with_hidden_states: bool = False
    ) -> Iterator[LanguageModelOutput]:
        """Run the model on the trie of all texts, and return an iterator over their outputs."""
        return self.score_with_memory(texts, with_hidden_states, Memory(), is_only_call=True)

    @explain_out_of_memory()
    def score_with_memory(
        self,
        texts: Sequence[list[int]],
        with_hidden_states: bool,
        memory: Memory,
        is_only_call: bool = False,
    ) -> Iterator[LanguageModelOutput]:
        """Run the model on the nodes of the texts' trie whose predictions are not in `memory`.

        If this `is_only_call` with that memory, its KV cache keeps only what the next block needs.
        """
        trie = Trie.from_texts(texts)
        node_ids, prediction_ids = memory.identify(trie)
        is_new = np.array([each not in memory.log_probabilities for each in prediction_ids])
        if not memory.kv_cache:
            empty_shape = (1, self.config["num_key_value_heads"], 0, self.config["head_dim"])
            layer_count = self.config["num_hidden_layers"]
            memory.kv_cache = [np.empty(empty_shape, np.float16)] * 2 * layer_count
        for queries, keys, mask in trie.attention_blocks(np.unique(trie.prediction_nodes[is_new])):
            ancestor_rows = [memory.kv_rows[each] for each in node_ids[keys[: -len(queries)]]]
            in_block = is_new & np.isin(trie.prediction_nodes, queries)
            logit_rows = np.searchsorted(queries, trie.prediction_nodes[in_block])
            inputs = {
                "input_ids": trie.tokens[queries],
                "position_ids": trie.depths[None, queries],
                "attention_mask": np.where(mask[None, None], 0, -1e9).astype(np.float32),
                "cache_indices": np.array(ancestor_rows, np.int64),
                "logit_indices": np.stack([logit_rows, trie.prediction_targets[in_block]], axis=1),
            }
            inputs |= {f"past_key_values.{i}": past for i, past in enumerate(memory.kv_cache)}
            log_probabilities, hidden_states, *kv_cache = self.session.run(None, inputs)
            memory.log_probabilities.update(
                zip(prediction_ids[in_block], log_probabilities, strict=True)
            )
            if with_hidden_states:
                memory.hidden_states.update(zip(node_ids[queries], hidden_states, strict=True))
            if is_only_call:
                memory.replace_kv_cache(node_ids[keys], kv_cache)
            else:
                memory.extend_kv_cache(node_ids[queries], kv_cache)
        all_log_probabilities = [memory.log_probabilities[each] for each in prediction_ids]
        all_states = None
        if with_hidden_states:
            all_states = np.stack([memory.hidden_states[each] for each in node_ids])
        return trie.outputs_by_text(np.array(all_log_probabilities), all_states)
