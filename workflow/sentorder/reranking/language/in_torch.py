"""Any causal language model of transformers, on any device."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch.nn.functional import scaled_dot_product_attention
from transformers import AttentionInterface, AutoModelForCausalLM, AutoTokenizer

from sentorder.models.runtime import Runtime, load_pretrained, tokenized
from sentorder.reranking.language.model import LanguageModel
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


class TorchLanguageModel(LanguageModel):
    def __init__(self, folder: Path, device: str = "auto") -> None:
        source, self.runtime = str(folder.resolve()), Runtime.choose("fp32", device)
        self.model = load_pretrained(AutoModelForCausalLM, source, dtype=torch.float32)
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
        expected, own = self._one_by_one(PROBE), self.model.config._attn_implementation
        try:
            self.model.set_attn_implementation("sentorder_tree")
            if np.allclose(self._in_one_pass(PROBE), expected, rtol=1e-4, atol=1e-3):
                return True
        except (TypeError, ValueError, RuntimeError, AttributeError):
            pass
        self.model.set_attn_implementation(own)
        return False

    def token_ids(self, pieces: list[str]) -> list[list[int]]:
        options = {"add_special_tokens": False, "split_special_tokens": True}
        return tokenized(self.tokenizer, pieces, **options)["input_ids"]

    @explaining_memory()
    def log_probabilities(self, texts: Sequence[list[int]]) -> list[np.ndarray]:
        return self._in_one_pass(texts) if self.reads_tries else self._one_by_one(texts)

    @torch.inference_mode()
    def _in_one_pass(self, texts: Sequence[list[int]]) -> list[np.ndarray]:
        trie, tensor = Trie.of(texts), partial(torch.tensor, device=self.runtime.device)
        hidden = self.model.base_model(
            input_ids=tensor(trie.tokens)[None],
            position_ids=tensor(trie.depths)[None],
            use_cache=False,
            blocks=[(rows, tensor(seen), tensor(allowed)) for rows, seen, allowed in trie.blocks()],
        ).last_hidden_state[0]
        output, pieces = self.model.get_output_embeddings(), []
        for at, targets in zip(
            tensor(trie.at).split(LOGIT_ROWS), tensor(trie.targets).split(LOGIT_ROWS), strict=True
        ):
            pieces.append(output(hidden[at]).log_softmax(1).gather(1, targets[:, None])[:, 0])
        each = torch.cat(pieces).cpu().numpy()
        return trie.by_text(each)

    @torch.inference_mode()
    def _one_by_one(self, texts: Sequence[list[int]]) -> list[np.ndarray]:
        each = []
        for tokens in (torch.tensor(text, device=self.runtime.device) for text in texts):
            logits = self.model(tokens[None, :-1]).logits[0]
            each.append(logits.log_softmax(1).gather(1, tokens[1:, None])[:, 0])
        return [found.cpu().numpy().astype(float) for found in each]
