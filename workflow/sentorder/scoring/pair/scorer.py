"""The pair scorer in torch."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from sentorder.models.batching import token_batches
from sentorder.models.card import verified_card
from sentorder.models.runtime import (
    Runtime,
    load_network,
    load_pretrained,
    tokenized,
)
from sentorder.scoring.pair.pairs import PairReader, Pairs
from sentorder.support.errors import explaining_memory

# A CPU is fastest while a batch's activations stay in its cache.
BATCH_TOKENS = {"cpu": 1536, "mps": 8192, "cuda": 32768}
# The CPU back end compiles, and keeps, a kernel for every shape that it meets.
LENGTH_STEP = 4


def in_full_precision(layer: Any, inputs: tuple[torch.Tensor], _: torch.Tensor) -> torch.Tensor:
    """Redo the last layer, since logits in bf16 often tie."""
    with torch.autocast(inputs[0].device.type, enabled=False):
        return torch.nn.functional.linear(inputs[0].float(), layer.weight, layer.bias)


@dataclass
class PairScorer(PairReader):
    model: Any
    tokenizer: Any
    max_tokens: int
    runtime: Runtime

    def __post_init__(self) -> None:
        self.special_tokens = self.tokenizer.num_special_tokens_to_add(pair=True)
        self.is_truer_alone = self.runtime.device.type == "cpu"
        if self.runtime.bf16:
            *_, last = (m for m in self.model.modules() if isinstance(m, torch.nn.Linear))
            last.register_forward_hook(in_full_precision)

    @classmethod
    @explaining_memory()
    def load(cls, folder: Path, precision: str = "auto", device: str = "auto") -> "PairScorer":
        card = verified_card(folder)
        runtime = Runtime.choose(precision, device)
        source = str(folder.resolve())
        model = load_network(AutoModelForSequenceClassification, source, use_safetensors=True)
        tokenizer = load_pretrained(AutoTokenizer, source)
        return cls(model.to(runtime.device), tokenizer, card["settings"]["max_tokens"], runtime)

    def token_counts(self, sentences: list[str]) -> list[int]:
        chunks = (sentences[start : start + 4096] for start in range(0, len(sentences), 4096))
        encoded = (tokenized(self.tokenizer, chunk, add_special_tokens=False) for chunk in chunks)
        return [len(ids) for chunk in encoded for ids in chunk["input_ids"]]

    def forward(self, pairs: Pairs) -> torch.Tensor:
        encoded = tokenized(
            self.tokenizer,
            [pairs.sentences[i] for i in pairs.first],
            [pairs.sentences[i] for i in pairs.second],
            truncation=True,
            max_length=self.max_tokens,
            padding=True,
            split_special_tokens=True,
        )
        longest = len(encoded["input_ids"][0])
        length = min(longest + -longest % LENGTH_STEP, self.max_tokens)
        inputs = self.tokenizer.pad(
            encoded, padding="max_length", max_length=length, return_tensors="np"
        )
        tensors = {k: torch.from_numpy(v).to(self.runtime.device) for k, v in inputs.items()}
        with self.runtime.autocast():
            logits = self.model(**tensors).logits.float()
        return logits[:, 1] - logits[:, 0]

    def predict(self, pairs: Pairs) -> np.ndarray:
        lengths = np.minimum(self.lengths(pairs), self.max_tokens)
        logits = np.empty(len(pairs), np.float32)
        # One autocast block around all batches converts each weight once.
        with torch.no_grad(), self.runtime.autocast():
            for batch in token_batches(lengths, BATCH_TOKENS[self.runtime.device.type]):
                logits[batch] = self.forward(pairs.take(batch)).cpu().numpy()
        return logits
