"""The set scorer in torch."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save_file
from transformers import AutoModel, AutoTokenizer

from sentorder.models.batching import token_batches
from sentorder.models.card import verified_card
from sentorder.models.runtime import (
    Runtime,
    load_network,
    load_pretrained,
    save_pretrained,
    tokenized,
)
from sentorder.scoring.set.calibration import Calibration
from sentorder.scoring.set.design import (
    HEAD_FILE,
    NO_LOGITS,
    Logits,
    SetReader,
    Tokens,
)
from sentorder.scoring.set.difference import base_of, encoder_weights, hub_needs
from sentorder.scoring.set.network import SetNetwork
from sentorder.support.errors import explaining_memory
from sentorder.support.storage import unreadable, writing

BATCH_TOKENS = {"cpu": 1024, "mps": 4096, "cuda": 16384}
LENGTH_STEP = 8


@dataclass
class SetScorer(SetReader):
    network: SetNetwork
    tokenizer: Any
    max_sentence_tokens: int
    max_document_tokens: int
    runtime: Runtime
    calibration: Calibration = field(default_factory=Calibration)

    def __post_init__(self) -> None:
        self.is_truer_alone = self.runtime.device.type == "cpu"

    @classmethod
    @explaining_memory()
    def load(cls, folder: Path, precision: str = "auto", device: str = "auto") -> "SetScorer":
        card = verified_card(folder)
        runtime, source = Runtime.choose(precision, device), str(base_of(folder).resolve())
        # A model folder must hold no pickle. The base of a difference is as it was published.
        own = {} if hub_needs(card) else {"use_safetensors": True}
        network = SetNetwork(load_network(AutoModel, source, dtype=torch.float32, **own))
        load_trained(network, folder)
        return cls(
            network.to(runtime.device).eval(),
            load_pretrained(AutoTokenizer, source),
            card["settings"]["max_sentence_tokens"],
            card["settings"]["max_document_tokens"],
            runtime,
            Calibration(**card["calibration"]),
        )

    def save(self, folder: Path) -> None:
        save_pretrained(self.network.encoder, self.tokenizer, folder)
        with writing(folder / HEAD_FILE):
            save_file(self.network.head.state_dict(), folder / HEAD_FILE)

    def token_ids(self, sentences: list[str]) -> Tokens:
        return tokenized(self.tokenizer, sentences, split_special_tokens=True)["input_ids"]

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

    def predict(self, documents: Sequence[Tokens]) -> list[Logits]:
        logits = [NO_LOGITS] * len(documents)

        @torch.inference_mode()
        def fill(batch: np.ndarray) -> None:
            outputs = [
                part for pair in self.forward([documents[i] for i in batch]) for part in pair
            ]
            # One copy for the batch, since each makes a GPU wait.
            flat = torch.cat([part.flatten() for part in outputs]).cpu()
            pieces = zip(flat.split([part.numel() for part in outputs]), outputs, strict=True)
            parts = (piece.view(part.shape).numpy() for piece, part in pieces)
            for i in batch:
                logits[i] = next(parts), next(parts)

        self.runtime.map(fill, self.batches(documents))
        return logits


def load_trained(network: SetNetwork, folder: Path) -> None:
    """Complete a network whose encoder came from `base_of(folder)`."""
    load_head(network, folder)
    if base_of(folder) != folder:
        weights = {name: torch.from_numpy(array) for name, array in encoder_weights(folder).items()}
        network.encoder.load_state_dict(weights, strict=False)


def load_head(network: SetNetwork, folder: Path) -> None:
    try:
        network.head.load_state_dict(load_file(folder / HEAD_FILE))
    except (OSError, SafetensorError) as error:
        raise unreadable(folder / HEAD_FILE, error) from error


def lengths_of(documents: Sequence[Tokens]) -> np.ndarray:
    return np.array([sum(map(len, document)) for document in documents], int)
