"""The set scorer: precedence, adjacency, first and last scores from one pass over a document."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save_file
from transformers import AutoModel, AutoTokenizer

from sentorder.corpora.documents import canonical_order
from sentorder.scoring.batching import token_batches
from sentorder.scoring.calibration import Calibration
from sentorder.scoring.card import verified_card
from sentorder.scoring.frozen import FrozenLayers
from sentorder.scoring.runtime import Runtime, check_weights, load_pretrained, tokenized
from sentorder.scoring.set_network import SetNetwork
from sentorder.storage import unreadable

HEAD_FILE = "head.safetensors"
BATCH_TOKENS = {"cpu": 1024, "mps": 4096, "cuda": 16384}
LENGTH_STEP = 8
FEWEST_SENTENCE_TOKENS = 8

Tokens = list[list[int]]  # a document, sentence by sentence


@dataclass
class SetScorer:
    network: SetNetwork
    tokenizer: Any
    max_sentence_tokens: int
    max_document_tokens: int
    runtime: Runtime
    calibration: Calibration = field(default_factory=Calibration)

    @classmethod
    def load(cls, folder: Path, precision: str = "auto", device: str = "auto") -> "SetScorer":
        card = verified_card(folder)
        runtime, source = Runtime.choose(precision, device), str(folder.resolve())
        network = SetNetwork(load_pretrained(AutoModel, source, use_safetensors=True))
        load_head(network, folder)
        check_weights(network, folder)
        network.frozen = FrozenLayers.if_faster(network.encoder, runtime)
        return cls(
            network.to(runtime.device).eval(),
            load_pretrained(AutoTokenizer, source),
            card["settings"]["max_sentence_tokens"],
            card["settings"]["max_document_tokens"],
            runtime,
            Calibration(**card["calibration"]),
        )

    def save(self, folder: Path) -> None:
        self.network.encoder.save_pretrained(folder)
        self.tokenizer.save_pretrained(folder)
        save_file(self.network.head.state_dict(), folder / HEAD_FILE)

    def score(self, documents: Sequence[Sequence[str]]) -> list[dict[str, np.ndarray]]:
        """Return each document's terms. Shuffling its sentences permutes them and moves no bit."""
        # Sums round differently in another order, so the network sees one order only.
        orders = [canonical_order(document) for document in documents]
        shown = [[d[i] for i in order] for d, order in zip(documents, orders, strict=True)]
        scores = []
        for order, (precedence, steps) in zip(
            orders, self.predict(self.tokenize(shown)), strict=True
        ):
            back = np.argsort([*order, len(order)])
            restored = precedence[np.ix_(back[:-1], back[:-1])], steps[np.ix_(back, back)]
            scores.append(self.calibration.terms(*restored))
        return scores

    def truncated(self, document: Sequence[str]) -> list[int]:
        """Return the sentences that are cut short."""
        whole = tokenized(self.tokenizer, list(document), split_special_tokens=True)["input_ids"]
        return [i for i, kept in enumerate(self.shorten(whole)) if len(kept) < len(whole[i])]

    def tokenize(self, documents: Sequence[Sequence[str]]) -> list[Tokens]:
        sentences = [sentence for document in documents for sentence in document]
        options = {"truncation": True, "max_length": self.max_sentence_tokens}
        encoded = (
            ids
            for start in range(0, len(sentences), 4096)
            for ids in tokenized(
                self.tokenizer,
                sentences[start : start + 4096],
                split_special_tokens=True,
                **options,
            )["input_ids"]
        )
        return [self.shorten([next(encoded) for _ in document]) for document in documents]

    def shorten(self, document: Tokens) -> Tokens:
        """Cut the longest sentences alike until the document fits, to bound attention's memory."""
        cap = self.max_sentence_tokens
        while (
            cap > FEWEST_SENTENCE_TOKENS
            and sum(min(len(s), cap) for s in document) > self.max_document_tokens
        ):
            cap -= 1
        return [s if len(s) <= cap else [*s[: cap - 1], s[-1]] for s in document]

    def forward(self, documents: Sequence[Tokens]) -> list[tuple[torch.Tensor, torch.Tensor]]:
        longest = int(lengths_of(documents).max())
        inputs = np.zeros((3, len(documents), longest + -longest % LENGTH_STEP), np.int64)
        inputs[0], inputs[2] = self.tokenizer.pad_token_id, -1
        for row, document in enumerate(documents):
            cells = [
                (t, i, n) for n, sentence in enumerate(document) for i, t in enumerate(sentence)
            ]
            inputs[:, row, : len(cells)] = np.transpose(cells)
        with self.runtime.autocast():
            return self.network(*torch.from_numpy(inputs).to(self.runtime.device))

    def batches(self, documents: Sequence[Tokens]) -> list[np.ndarray]:
        filled = np.flatnonzero(lengths_of(documents))
        tokens = BATCH_TOKENS[self.runtime.device.type]
        return [filled[batch] for batch in token_batches(lengths_of(documents)[filled], tokens)]

    def predict(self, documents: Sequence[Tokens]) -> list[tuple[np.ndarray, np.ndarray]]:
        logits = [(np.zeros((0, 0), np.float32), np.zeros((1, 1), np.float32))] * len(documents)

        @torch.inference_mode()
        def fill(batch: np.ndarray) -> None:
            outputs = self.forward([documents[i] for i in batch])
            for i, (precedence, steps) in zip(batch, outputs, strict=True):
                logits[i] = precedence.cpu().numpy(), steps.cpu().numpy()

        self.runtime.map(fill, self.batches(documents))
        return logits


def load_head(network: SetNetwork, folder: Path) -> None:
    try:
        network.head.load_state_dict(load_file(folder / HEAD_FILE))
    except (OSError, SafetensorError) as error:
        raise unreadable(folder / HEAD_FILE, error) from error


def lengths_of(documents: Sequence[Tokens]) -> np.ndarray:
    return np.array([sum(map(len, document)) for document in documents], int)
