"""The pair scorer in torch."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from sentorder.models.batching import token_batches
from sentorder.models.card import read_verified_card
from sentorder.models.runtime import Runtime, load_network, load_pretrained, tokenize_with_lock
from sentorder.scoring.pair.base import BasePairScorer, Pairs
from sentorder.support.errors import explain_out_of_memory

# A CPU is fastest while a batch's activations stay in its cache.
BATCH_TOKENS = {"cpu": 1536, "mps": 8192, "cuda": 32768}
# The CPU backend compiles and keeps a kernel for every shape, so padding limits the shapes.
PAD_TO_MULTIPLE_OF = 4
SENTENCES_PER_TOKENIZER_CALL = 4096


def recompute_in_fp32(layer: Any, inputs: tuple[torch.Tensor], _: torch.Tensor) -> torch.Tensor:
    """Recompute a linear layer's output in fp32. This is a forward hook."""
    with torch.autocast(inputs[0].device.type, enabled=False):
        return torch.nn.functional.linear(inputs[0].float(), layer.weight, layer.bias)


@dataclass
class PairScorer(BasePairScorer):
    """A pair scorer on a sequence classifier of transformers, with the labels after and before."""

    model: Any
    tokenizer: Any
    max_tokens: int
    runtime: Runtime

    def __post_init__(self) -> None:
        self.special_token_count = self.tokenizer.num_special_tokens_to_add(pair=True)
        self.is_more_accurate_unbatched = self.runtime.device.type == "cpu"
        if self.runtime.bf16:
            # Logits in bf16 often tie, so the last layer runs in fp32.
            linear_layers = [m for m in self.model.modules() if isinstance(m, torch.nn.Linear)]
            linear_layers[-1].register_forward_hook(recompute_in_fp32)

    @classmethod
    @explain_out_of_memory()
    def load(cls, folder: Path, precision: str = "auto", device: str = "auto") -> "PairScorer":
        """Load a trained pair scorer from its model folder."""
        card = read_verified_card(folder)
        runtime = Runtime.choose(precision, device)
        source = str(folder.resolve())
        model = load_network(AutoModelForSequenceClassification, source, use_safetensors=True)
        tokenizer = load_pretrained(AutoTokenizer, source)
        return cls(model.to(runtime.device), tokenizer, card["settings"]["max_tokens"], runtime)

    def token_counts(self, sentences: list[str]) -> list[int]:
        """Return each sentence's length in tokens, without special tokens."""
        counts: list[int] = []
        for start in range(0, len(sentences), SENTENCES_PER_TOKENIZER_CALL):
            chunk = sentences[start : start + SENTENCES_PER_TOKENIZER_CALL]
            encoded = tokenize_with_lock(self.tokenizer, chunk, add_special_tokens=False)
            counts.extend(map(len, encoded["input_ids"]))
        return counts

    def forward(self, pairs: Pairs) -> torch.Tensor:
        """Run one batch of pairs through the model, and return their log odds as a tensor."""
        encoded = tokenize_with_lock(
            self.tokenizer,
            [pairs.sentences[i] for i in pairs.first],
            [pairs.sentences[i] for i in pairs.second],
            truncation=True,
            max_length=self.max_tokens,
            padding=True,
            split_special_tokens=True,
        )
        length = len(encoded["input_ids"][0])
        padding = -length % PAD_TO_MULTIPLE_OF
        padded_length = min(length + padding, self.max_tokens)
        arrays = self.tokenizer.pad(
            encoded, padding="max_length", max_length=padded_length, return_tensors="np"
        )
        inputs = {
            name: torch.from_numpy(array).to(self.runtime.device) for name, array in arrays.items()
        }
        with self.runtime.autocast():
            logits = self.model(**inputs).logits.float()
        return logits[:, 1] - logits[:, 0]

    def predict(self, pairs: Pairs) -> np.ndarray:
        """Return the log odds that each pair's first sentence comes before its second."""
        lengths = np.minimum(self.pair_lengths(pairs), self.max_tokens)
        logits = np.empty(len(pairs), np.float32)
        # With one autocast block around all batches, each weight is converted only once.
        with torch.no_grad(), self.runtime.autocast():
            for batch in token_batches(lengths, BATCH_TOKENS[self.runtime.device.type]):
                logits[batch] = self.forward(pairs.take(batch)).cpu().numpy()
        return logits
