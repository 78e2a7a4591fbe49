"""The pair scorer: a classifier that says whether one sentence comes anywhere before another."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from sentorder.errors import explaining_memory
from sentorder.scoring.batching import token_batches
from sentorder.scoring.card import verified_card
from sentorder.scoring.frozen import FrozenLayers
from sentorder.scoring.runtime import Runtime, check_weights, load_pretrained, tokenized

# A CPU is fastest while a batch's activations stay in its cache.
BATCH_TOKENS = {"cpu": 1536, "mps": 8192, "cuda": 32768}
# The CPU back end compiles, and keeps, a kernel for every shape that it meets.
LENGTH_STEP = 4


@dataclass(frozen=True)
class Pairs:
    """Ordered pairs of sentences, as indices into one list."""

    sentences: list[str]
    first: np.ndarray
    second: np.ndarray

    @classmethod
    def within(cls, documents: Sequence[Sequence[str]]) -> "Pairs":
        """Return both directions of every pair, by document and then row by row."""
        sizes = [len(document) for document in documents]
        starts = np.cumsum([0, *sizes])
        blocks = [
            np.argwhere(~np.eye(size, dtype=bool)) + start
            for size, start in zip(sizes, starts, strict=False)
        ]
        first, second = np.concatenate([np.empty((0, 2), int), *blocks]).T
        return cls([sentence for document in documents for sentence in document], first, second)

    def __len__(self) -> int:
        return len(self.first)

    def take(self, selection: np.ndarray) -> "Pairs":
        return Pairs(self.sentences, self.first[selection], self.second[selection])


def in_full_precision(layer: Any, inputs: tuple[torch.Tensor], _: torch.Tensor) -> torch.Tensor:
    """Redo the last layer, since logits in bf16 often tie."""
    with torch.autocast(inputs[0].device.type, enabled=False):
        return torch.nn.functional.linear(inputs[0].float(), layer.weight, layer.bias)


@dataclass
class PairScorer:
    model: Any
    tokenizer: Any
    max_tokens: int
    runtime: Runtime
    frozen: FrozenLayers | None = None

    def __post_init__(self) -> None:
        if self.runtime.bf16:
            *_, last = (m for m in self.model.modules() if isinstance(m, torch.nn.Linear))
            last.register_forward_hook(in_full_precision)

    @classmethod
    @explaining_memory()
    def load(cls, folder: Path, precision: str = "auto", device: str = "auto") -> "PairScorer":
        card = verified_card(folder)
        runtime = Runtime.choose(precision, device)
        source = str(folder.resolve())
        model = load_pretrained(AutoModelForSequenceClassification, source, use_safetensors=True)
        check_weights(model, folder)
        tokenizer = load_pretrained(AutoTokenizer, source)
        frozen = FrozenLayers.if_faster(model.base_model, runtime)
        return cls(
            model.to(runtime.device), tokenizer, card["settings"]["max_tokens"], runtime, frozen
        )

    @explaining_memory()
    def score(self, documents: Sequence[Sequence[str]]) -> list[dict[str, np.ndarray]]:
        """Return, for each document, `precedence[i, j]`: the log odds that i comes before j."""
        logits = self.predict(Pairs.within(documents))
        scores, start = [], 0
        for size in map(len, documents):
            matrix = np.zeros((size, size), np.float32)
            matrix[~np.eye(size, dtype=bool)] = logits[start : start + size * (size - 1)]
            start += size * (size - 1)
            scores.append({"precedence": matrix})
        return scores

    def truncated(self, document: Sequence[str]) -> list[int]:
        """Return the sentences that are cut short in some pair. The longer of two is cut first."""
        pairs = Pairs.within([document])
        alone = self.lengths(Pairs(pairs.sentences, pairs.first, pairs.first))
        cut = (self.lengths(pairs) > self.max_tokens) & (alone > self.max_tokens)
        return np.unique(pairs.first[cut]).tolist()

    def lengths(self, pairs: Pairs) -> np.ndarray:
        """Return each pair's length in tokens, before truncation."""
        counts: list[int] = []
        for start in range(0, len(pairs.sentences), 4096):
            chunk = pairs.sentences[start : start + 4096]
            encoded = tokenized(self.tokenizer, chunk, add_special_tokens=False)
            counts += map(len, encoded["input_ids"])
        tokens = np.array(counts, int)
        special = self.tokenizer.num_special_tokens_to_add(pair=True)
        return tokens[pairs.first] + tokens[pairs.second] + special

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
        if torch.is_grad_enabled():
            self.frozen = None  # the weights are about to change
        with self.runtime.autocast():
            logits = self.classify(tensors).float()
        return logits[:, 1] - logits[:, 0]

    def classify(self, inputs: dict[str, torch.Tensor]) -> torch.Tensor:
        if not self.frozen:
            return self.model(**inputs).logits
        encoder = self.model.base_model
        hidden = encoder.embeddings(inputs["input_ids"], inputs.get("token_type_ids"))
        first = self.frozen(hidden, inputs["attention_mask"][:, None, None].log(), first_only=True)
        with torch.autocast("cpu", enabled=False):
            return self.model.classifier(encoder.pooler(first) if encoder.pooler else first)

    def predict(self, pairs: Pairs) -> np.ndarray:
        lengths = np.minimum(self.lengths(pairs), self.max_tokens)
        logits = np.empty(len(pairs), np.float32)
        # One autocast block around all batches converts each weight once.
        with torch.no_grad(), self.runtime.autocast():
            for batch in token_batches(lengths, BATCH_TOKENS[self.runtime.device.type]):
                logits[batch] = self.forward(pairs.take(batch)).cpu().numpy()
        return logits
