"""Any causal language model of transformers, on any device."""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch.nn.functional import rms_norm, scaled_dot_product_attention
from transformers import AttentionInterface, AutoModelForCausalLM, AutoTokenizer

from sentorder.models.runtime import Runtime, load_network, load_pretrained, tokenized
from sentorder.reranking.language.model import LanguageModel, Read, state_layers
from sentorder.reranking.language.trie import Trie
from sentorder.support.errors import InputError, explaining_memory

LOGIT_ROWS = 128
PROBE = ([1, 2, 3, 4, 5, 6], [1, 2, 5, 6, 3, 4], [1, 5, 6, 2, 3, 4])


def tree_attention(
    module: Any, query: Any, key: Any, value: Any, mask: Any, *, blocks: list, **options: Any
) -> tuple[torch.Tensor, None]:
    """A token sees only its ancestors, so the work grows with the depth and not with the trie."""
    attend = partial(scaled_dot_product_attention, scale=options.get("scaling"), enable_gqa=True)
    attended = [
        attend(query[:, :, rows], key.index_select(2, seen), value.index_select(2, seen), allowed)
        for rows, seen, allowed in blocks
    ]
    return torch.cat([part.transpose(1, 2) for part in attended], dim=1), None


AttentionInterface.register("sentorder_tree", tree_attention)


def states_of(output: Any) -> np.ndarray | None:
    if not (hidden := output.hidden_states):
        return None
    chosen = (hidden[layer][0] for layer in state_layers(len(hidden) - 1))
    return torch.cat([rms_norm(rows, rows.shape[1:]) for rows in chosen], dim=1).cpu().numpy()


class TorchLanguageModel(LanguageModel):
    def __init__(self, folder: Path, device: str = "auto") -> None:
        source, self.runtime = str(folder.resolve()), Runtime.choose("fp32", device)
        self.model = load_network(AutoModelForCausalLM, source, dtype=torch.float32)
        self.model.to(self.runtime.device).eval()
        self.tokenizer = load_pretrained(AutoTokenizer, source)
        self.config = self.model.config.get_text_config().to_dict()
        if self.reads_ahead():
            raise InputError(
                f"{folder} is no causal language model. Name one, such as openai-community/gpt2."
            )
        self.reads_tries = self.try_tries()

    @torch.inference_mode()
    def reads_ahead(self) -> bool:
        """transformers loads an encoder as a causal model too, which would judge by noise."""
        first, second = self.model(torch.tensor(PROBE[:2], device=self.runtime.device)).logits[:, 0]
        return bool((first - second).abs().max() > 1e-4 * first.abs().max())

    def try_tries(self) -> bool:
        """Some designs, such as recurrent ones, cannot. They read one order after another."""
        expected = [each.log_probabilities for each in self._one_by_one(PROBE)]
        own = self.model.config._attn_implementation
        try:
            self.model.set_attn_implementation("sentorder_tree")
            found = [each.log_probabilities for each in self._in_one_pass(PROBE)]
            if np.allclose(found, expected, rtol=1e-4, atol=1e-3):
                return True
        except (TypeError, ValueError, RuntimeError, AttributeError):
            pass
        self.model.set_attn_implementation(own)
        return False

    def token_ids(self, pieces: list[str]) -> list[list[int]]:
        options = {"add_special_tokens": False, "split_special_tokens": True}
        return tokenized(self.tokenizer, pieces, **options)["input_ids"]

    @explaining_memory()
    def read(self, texts: Sequence[list[int]], with_states: bool = False) -> Iterator[Read]:
        return (self._in_one_pass if self.reads_tries else self._one_by_one)(texts, with_states)

    @torch.inference_mode()
    def _in_one_pass(self, texts: Sequence[list[int]], with_states: bool = False) -> Iterator[Read]:
        trie, tensor = Trie.of(texts), partial(torch.tensor, device=self.runtime.device)
        found = self.model.base_model(
            input_ids=tensor(trie.tokens)[None],
            position_ids=tensor(trie.depths)[None],
            use_cache=False,
            output_hidden_states=with_states,
            blocks=[(rows, tensor(seen), tensor(allowed)) for rows, seen, allowed in trie.blocks()],
        )
        hidden, output, pieces = found.last_hidden_state[0], self.model.get_output_embeddings(), []
        for at, targets in zip(
            tensor(trie.at).split(LOGIT_ROWS), tensor(trie.targets).split(LOGIT_ROWS), strict=True
        ):
            pieces.append(output(hidden[at]).log_softmax(1).gather(1, targets[:, None])[:, 0])
        return trie.by_text(torch.cat(pieces).cpu().numpy(), states_of(found))

    @torch.inference_mode()
    def _one_by_one(self, texts: Sequence[list[int]], with_states: bool = False) -> Iterator[Read]:
        each = []
        for tokens in (torch.tensor(text, device=self.runtime.device) for text in texts):
            found = self.model(tokens[None, :-1], output_hidden_states=with_states)
            chances = found.logits[0].log_softmax(1).gather(1, tokens[1:, None])[:, 0]
            each.append(Read(chances.cpu().numpy().astype(float), states_of(found)))
        return iter(each)
