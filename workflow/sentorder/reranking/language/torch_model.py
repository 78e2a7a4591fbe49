"""Run any causal language model of transformers, in fp32 on any torch device."""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch.nn.functional import rms_norm, scaled_dot_product_attention
from transformers import AttentionInterface, AutoModelForCausalLM, AutoTokenizer

from sentorder.models.runtime import Runtime, load_network, load_pretrained, tokenize_with_lock
from sentorder.models.weights import Weights, read_weights
from sentorder.reranking.language.adapters import adapted_names, weight_update
from sentorder.reranking.language.model import LanguageModel, hidden_state_layers
from sentorder.reranking.language.output import LanguageModelOutput
from sentorder.reranking.language.trie import Trie
from sentorder.support.errors import InputError, explain_out_of_memory

MAX_LOGIT_ROWS = 128  # computed at once, since each row is as long as the vocabulary
# Texts with shared prefixes, for testing a model when it is loaded.
PROBE_TEXTS = ([1, 2, 3, 4, 5, 6], [1, 2, 5, 6, 3, 4], [1, 5, 6, 2, 3, 4])


def tree_attention(
    module: Any,
    query: Any,
    key: Any,
    value: Any,
    attention_mask: Any,
    *,
    blocks: list,
    **options: Any,
) -> tuple[torch.Tensor, None]:
    """Attend over a trie, as an attention function of transformers.

    `blocks` are those of `Trie.attention_blocks`, and replace `attention_mask`. A token attends
    only to its ancestors, so its cost grows with the trie's depth and not with its size.
    """
    attend = partial(scaled_dot_product_attention, scale=options.get("scaling"), enable_gqa=True)
    outputs = []
    # A CPU runs attention over such small blocks faster in fp32 than in bf16.
    with torch.autocast(query.device.type, enabled=False):
        query32, key32, value32 = query.float(), key.float(), value.float()
        for queries, keys, mask in blocks:
            block_keys = key32.index_select(2, keys)
            block_values = value32.index_select(2, keys)
            output = attend(query32[:, :, queries], block_keys, block_values, mask)
            outputs.append(output.transpose(1, 2))
    return torch.cat(outputs, dim=1).to(query.dtype), None


AttentionInterface.register("sentorder_tree", tree_attention)


def select_hidden_states(output: Any) -> torch.Tensor:
    """Return the judge's hidden states from a model's output, or an empty tensor if it has none."""
    if not output.hidden_states:
        return torch.empty(0)
    layer_count = len(output.hidden_states) - 1
    selected = [output.hidden_states[layer][0] for layer in hidden_state_layers(layer_count)]
    normalized = [rms_norm(states.float(), states.shape[1:]) for states in selected]
    return torch.cat(normalized, dim=1)


def array_or_none(tensor: torch.Tensor) -> np.ndarray | None:
    """Return a tensor as a NumPy array, or None if it is empty."""
    return tensor.cpu().numpy() if tensor.numel() else None


class TorchLanguageModel(LanguageModel):
    """A language model that scores all texts as one trie if it can, and otherwise one by one."""

    def __init__(self, folder: Path, device: str = "auto", adapters: Path | None = None) -> None:
        source = str(folder.resolve())
        self.runtime = Runtime.choose("fp32", device)
        self.model = load_network(AutoModelForCausalLM, source, dtype=torch.float32)
        if adapters:
            self.merge_adapters(read_weights(adapters))
        self.model.to(self.runtime.device).eval()
        self.tokenizer = load_pretrained(AutoTokenizer, source)
        self.config = self.model.config.get_text_config().to_dict()
        if self.sees_future_tokens():
            raise InputError(
                f"{folder} is not a causal language model. Name one, such as openai-community/gpt2."
            )
        self.uses_tree_attention = self.try_tree_attention()

    @torch.no_grad()
    def merge_adapters(self, adapters: Weights) -> None:
        """Add each adapter's update to the weight that it adapts."""
        for name in adapted_names(adapters):
            self.model.get_parameter(name).add_(torch.tensor(weight_update(adapters, name)))

    def use_precision(self, precision: str) -> None:
        """Convert the weights to bf16, if the precision is "auto" and the device supports bf16."""
        self.runtime = Runtime.choose(precision, self.runtime.device.type)
        if self.runtime.bf16:
            # Buffers stay as they are, since the rotary embedding's frequencies need fp32.
            for parameter in self.model.parameters():
                parameter.data = parameter.data.bfloat16()

    @torch.inference_mode()
    def sees_future_tokens(self) -> bool:
        """Return whether the first token's logits depend on later tokens.

        transformers also loads a bidirectional encoder as a causal model, but it would give noise.
        """
        input_ids = torch.tensor(PROBE_TEXTS[:2], device=self.runtime.device)
        first, second = self.model(input_ids).logits[:, 0]
        return bool((first - second).abs().max() > 1e-4 * first.abs().max())

    def try_tree_attention(self) -> bool:
        """Switch the model to `tree_attention` if that gives the same results on `PROBE_TEXTS`.

        Return whether it was switched. Some architectures, such as recurrent ones, cannot process a
        trie.
        """
        expected = [output.log_probabilities for output in self._score_one_by_one(PROBE_TEXTS)]
        original_attention = self.model.config._attn_implementation
        try:
            self.model.set_attn_implementation("sentorder_tree")
            actual = [output.log_probabilities for output in self._score_as_trie(PROBE_TEXTS)]
            if np.allclose(actual, expected, rtol=1e-4, atol=1e-3):
                return True
        except (TypeError, ValueError, RuntimeError, AttributeError):
            pass
        self.model.set_attn_implementation(original_attention)
        return False

    def token_ids(self, strings: list[str]) -> list[list[int]]:
        """Tokenize each string. No special token is added, or recognized in the string."""
        options = {"add_special_tokens": False, "split_special_tokens": True}
        return tokenize_with_lock(self.tokenizer, strings, **options)["input_ids"]

    @explain_out_of_memory()
    def score_tokens(
        self, texts: Sequence[list[int]], with_hidden_states: bool = False
    ) -> Iterator[LanguageModelOutput]:
        """Run the model on all texts, and return an iterator over their outputs."""
        if self.uses_tree_attention:
            return self._score_as_trie(texts, with_hidden_states)
        return self._score_one_by_one(texts, with_hidden_states)

    @torch.inference_mode()
    def _score_as_trie(
        self, texts: Sequence[list[int]], with_hidden_states: bool = False
    ) -> Iterator[LanguageModelOutput]:
        """Score all texts in one forward pass over their trie."""
        trie = Trie.from_texts(texts)
        final_states, hidden_states = self.forward_trie(trie, with_hidden_states)
        lm_head = self.model.get_output_embeddings()
        to_tensor = partial(torch.tensor, device=self.runtime.device)
        node_chunks = to_tensor(trie.prediction_nodes).split(MAX_LOGIT_ROWS)
        target_chunks = to_tensor(trie.prediction_targets).split(MAX_LOGIT_ROWS)
        chunks = [
            target_log_probabilities(lm_head(final_states[nodes]), targets)
            for nodes, targets in zip(node_chunks, target_chunks, strict=True)
        ]
        return trie.outputs_by_text(torch.cat(chunks).cpu().numpy(), array_or_none(hidden_states))

    def forward_trie(
        self, trie: Trie, with_hidden_states: bool
    ) -> tuple[torch.Tensor, torch.Tensor]:
        """Return each node's final hidden state, and the states that the judge reads."""
        to_tensor = partial(torch.tensor, device=self.runtime.device)
        blocks = [
            (slice(queries[0], queries[-1] + 1), to_tensor(keys), to_tensor(mask))
            for queries, keys, mask in trie.attention_blocks(np.arange(len(trie.tokens)))
        ]
        output = self.model.base_model(
            input_ids=to_tensor(trie.tokens)[None],
            position_ids=to_tensor(trie.depths)[None],
            use_cache=False,
            output_hidden_states=with_hidden_states,
            blocks=blocks,
        )
        return output.last_hidden_state[0], select_hidden_states(output)

    @torch.inference_mode()
    def _score_one_by_one(
        self, texts: Sequence[list[int]], with_hidden_states: bool = False
    ) -> Iterator[LanguageModelOutput]:
        """Score each text in a forward pass of its own."""
        outputs = []
        for text in texts:
            input_ids = torch.tensor(text, device=self.runtime.device)
            output = self.model(input_ids[None, :-1], output_hidden_states=with_hidden_states)
            on_device = target_log_probabilities(output.logits[0], input_ids[1:])
            log_probabilities = on_device.cpu().numpy().astype(float)
            hidden_states = array_or_none(select_hidden_states(output))
            outputs.append(LanguageModelOutput(log_probabilities, hidden_states))
        return iter(outputs)


def target_log_probabilities(logits: torch.Tensor, targets: torch.Tensor) -> torch.Tensor:
    """Return the log probability of each row's target token, from (rows, vocabulary) logits."""
    return logits.log_softmax(1, torch.float32).gather(1, targets[:, None])[:, 0]
